import { realpath, stat } from 'node:fs/promises'
import { homedir } from 'node:os'
import { dirname, isAbsolute, relative, resolve } from 'node:path'
import picomatch from 'picomatch'
import { z } from 'zod'
import { coded, word } from '#shared/language/coded'
import { textBlock } from '#shared/transcript'
import { isWithin, shownPath, withSlashes } from '../../../platform/paths'
import { expandHome } from '../calls/paths'
import { visualForm, notFoundError, withEscapedForm } from './files/similar-names'
import { foldersOf, globMatcher, splitGlobs } from './search/glob-matcher'
import { nearMisses, ripgrep, searchRoot, type NearMissSearch } from './search/ripgrep'
import type { Tool, ToolContext } from './tool'

const MAX_SHOWN = 200
const MAX_FOUND = 50_000
/** Small enough that other sessions' file work does not queue behind a search. */
const STAT_BATCH = 64

const input = z.object({
  pattern: z
    .string()
    .min(1)
    .max(1000)
    .describe('Such as **/*.test.ts or src/**/*.{js,jsx}, relative to path.'),
  path: z.string().optional().describe("The folder to search. Default: the shell's folder."),
})

export const globTool: Tool<z.infer<typeof input>> = {
  name: 'Glob',
  description: `Finds files by name, and lists up to ${MAX_SHOWN}, the most recently changed first.

- * and ? stay within one folder, and ** crosses folders: *.ts matches only at the top, **/*.ts everywhere.
- Brackets, braces and parentheses also match themselves, so app/[id]/** needs no escapes.
- Dotfiles are included. Folders, symbolic links, .git and what git ignores are not. To look inside an ignored folder, name it: node_modules/zod/**/*.d.ts.
- To find files by their content, use Grep.`,
  input,
  concurrent: true,

  async run(request, context) {
    const startedAt = Date.now()
    const folder = resolve(context.cwd, request.path ?? '.')
    const written = expandHome(request.pattern, context.env.HOME ?? homedir())
    const pattern = isAbsolute(written) ? withSlashes(relative(folder, written)) || '*' : written
    const { found, notes } = await find(pattern, folder, context)

    const newest = (await newestFirst(found, context.signal)).slice(0, MAX_SHOWN)
    const filenames = newest.map((file) => shownPath(file, context.shellFolder))
    const countIsComplete = found.length < MAX_FOUND
    const truncated = found.length > MAX_SHOWN
    const count = coded(countIsComplete ? 'summary.files' : 'summary.atLeastFiles', { count: found.length })
    if (truncated) notes.push(`[${MAX_SHOWN} of ${word(count)}. Narrow the pattern or the path.]`)
    return {
      content: [textBlock([filenames.join('\n') || 'No files match.', ...notes].join('\n\n'))],
      summary: found.length === 0 ? coded('summary.noFiles') : count,
      response: {
        filenames,
        numFiles: filenames.length,
        totalMatches: found.length,
        truncated,
        countIsComplete,
        durationMs: Date.now() - startedAt,
      },
    }
  },
}

async function find(
  pattern: string,
  folder: string,
  context: ToolContext,
): Promise<{ found: string[]; notes: string[] }> {
  const top = await searchRoot(folder, context)
  if (!top) throw await notFoundError(folder)
  if (!top.isFolder) throw new Error(`There is no folder at ${folder}.`)

  // The gate has judged only `path`, so the pattern must not lead out of it.
  const { base } = picomatch.scan(pattern.replace(/\\?\{.*/s, '*'), { unescape: true, nonegate: true })
  const start = resolve(folder, base)
  const outside = new Error(`The pattern leads outside ${folder}. Give the folder to search as path.`)
  if (!isWithin(start, folder)) throw outside
  const root = await searchRoot(start, context)
  if (root && !isWithin(await realpath(start), await realpath(folder))) throw outside

  const matches = globMatcher(pattern)
  const found: string[] = []
  const onRecord = (file: string): boolean => {
    if (matches(relative(folder, file)) && root?.shows(file)) found.push(file)
    return found.length < MAX_FOUND
  }
  const notes = root
    ? await ripgrep({ args: ['--files'], root: start, separator: '\0', onRecord }, context)
    : []
  if (found.length > 0) return { found, notes }
  if (splitGlobs(pattern).length > 1) notes.push('[This was read as one pattern. Write several as {a,b}.]')
  const nearMissSearch = {
    args: ['--files', '--follow'],
    root: root ? start : folder,
    describe: whyUnlisted(pattern, folder, context),
    mayShow: (file: string) => isAllowed(file, folder, context).catch(() => false),
  }
  return { found, notes: [...notes, ...(await nearMisses(nearMissSearch, context))] }
}

/** Says why a file that the pattern may have meant did not match. */
function whyUnlisted(
  pattern: string,
  folder: string,
  { shellFolder }: ToolContext,
): NearMissSearch['describe'] {
  const loosely = (name: string): string => visualForm(name).toLowerCase()
  const matches = globMatcher(pattern.replace(/(?<=.)\/+$/, ''))
  const matchesDeeper = globMatcher(`**/${pattern}`)
  const resembles = globMatcher(loosely(pattern) || pattern)
  const shown = (name: string): string => withEscapedForm(shownPath(resolve(folder, name), shellFolder))

  return (file) => {
    const name = relative(folder, file)
    if (matches(name)) return `${shown(name)}: git ignores it, or it is reached by a symbolic link`
    const subfolder = foldersOf(name).find(matches)
    if (subfolder !== undefined) return `${shown(subfolder)}/: a folder`
    if (resembles(loosely(name))) return `${shown(name)}: spelled differently`
    return matchesDeeper(name) ? `${shown(name)}: in a deeper folder, which takes **/` : undefined
  }
}

/** The search for near misses follows links, which may lead out of the folder that the gate has judged. */
async function isAllowed(file: string, folder: string, { isHidden }: ToolContext): Promise<boolean> {
  const isInside = isWithin(await realpath(dirname(file)), await realpath(folder))
  return isInside && !isHidden(file) && !isHidden(await realpath(file))
}

async function newestFirst(paths: readonly string[], signal: AbortSignal): Promise<string[]> {
  const files: { path: string; modified: number }[] = []
  for (let start = 0; start < paths.length; start += STAT_BATCH) {
    signal.throwIfAborted()
    const batch = paths.slice(start, start + STAT_BATCH).map(async (path) => {
      const stats = await stat(path).catch(() => undefined)
      return { path, modified: stats?.mtimeMs ?? 0 }
    })
    files.push(...(await Promise.all(batch)))
  }
  return files.sort((a, b) => b.modified - a.modified || (a.path < b.path ? -1 : 1)).map(({ path }) => path)
}
