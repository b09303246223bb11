import { basename, dirname } from 'node:path'
import picomatch from 'picomatch'

const MAX_VARIANTS = 64

export type Matcher = (path: string) => boolean

/**
 * Matches relative paths. ripgrep's own globs are not used, since one such as `*` overrides .gitignore.
 * Names are compared in one Unicode form, because macOS and its users spell accents differently.
 */
export function globMatcher(pattern: string): Matcher {
  const glob = pattern.normalize()
  // Real folders have names like `[...slug]`, `(auth)` and `{{name}}`, so each part is also tried literally.
  const variants = glob
    .split('/')
    .reduce<string[][]>(
      (starts, part) =>
        starts.flatMap((start) => variantsOf(part).map((each) => [...start, each])).slice(0, MAX_VARIANTS),
      [[]],
    )
  const globs = new Set([...variants.map((parts) => parts.join('/')), withLiteralParentheses(glob)])
  const matches = picomatch([...globs], { dot: true, nonegate: true, posix: true })
  return (path) => matches(path.normalize())
}

function variantsOf(part: string): string[] {
  if (part.includes('\\')) return [part]
  const escaped = [/[()[\]{}|"+@!]/g, /[()[\]]/g].map((signs) => part.replace(signs, '\\$&'))
  return [...new Set([...escaped, withLiteralParentheses(part), withTightBraces(part)])]
}

/** People write `*.{ts, tsx}`. */
function withTightBraces(glob: string): string {
  return withLiteralParentheses(glob.replace(/,\s+(?=[^{]*\})/g, ','))
}

/** picomatch would read bare parentheses as a group. */
function withLiteralParentheses(glob: string): string {
  return /[?*+@!]\(|\\/.test(glob) ? glob : glob.replace(/[()]/g, '[$&]')
}

/** The globs in a list such as `*.ts,*.tsx` or `*.{js,jsx} !*.min.js`. A name may hold a comma or a space too. */
export function splitGlobs(list: string): string[] {
  const globs = (list.match(/(?:\{[^}]*\}|\[[^\]]*\]|[^,])+/g) ?? []).flatMap((item) => {
    const words = item.match(/(?:\{[^}]*\}|\S)+/g) ?? []
    return words.every((word) => /^!|[*.]/.test(word)) ? words : [item.trim()]
  })
  const mayBeOneName = globs.length > 1 && !globs.some((glob) => glob.startsWith('!'))
  return mayBeOneName ? [...globs, list.trim()] : globs
}

/** As in .gitignore, a glob with no slash matches a name at any depth, and a folder stands for all in it. */
export function filterMatcher(glob: string): Matcher {
  const name = glob.replace(/\/+$/, '') || '*'
  const matches = globMatcher(name)
  const matchesPath: Matcher = (path) =>
    name.includes('/') ? matches(path) || matches(`/${path}`) : matches(basename(path))
  // `src/*` and `*.js` mean files, even beside a folder called next.js.
  const mayBeFolder = name !== glob || !basename(name).includes('*')
  return (path) => matchesPath(path) || (mayBeFolder && foldersOf(path).some(matchesPath))
}

/** The folders in a relative path, outermost first. */
export function foldersOf(path: string): string[] {
  const folder = dirname(path)
  return folder === '.' || folder === path ? [] : [...foldersOf(folder), folder]
}
