import { basename, isAbsolute, relative, resolve } from 'node:path'
import { z } from 'zod'
import { coded } from '#shared/language/coded'
import { plural } from '#shared/text'
import { textBlock } from '#shared/transcript'
import { shownPath } from '../../../platform/paths'
import { withoutEscapes } from '../../../platform/processes/bounded-output'
import { notFoundError } from './files/similar-names'
import { PAGE_CHARS } from './output-limits'
import { filterMatcher, splitGlobs } from './search/glob-matcher'
import { nearMisses, ripgrep, searchRoot, type SearchRoot } from './search/ripgrep'
import type { Tool, ToolContext, ToolOutput } from './tool'

const DEFAULT_LIMIT = 250
const MAX_LINE_CHARS = 500
const BINARY_NOTICE =
  /: (?:binary file matches|WARNING: stopped searching binary file after match) \(found "\\0" byte around offset \d+\)\r?$/

/** An escape, a character class, a line feed, a repeated dot, or a letter with its accents. */
const PATTERN_TOKEN = /\\.|\[\^?\]?(?:\\.|\[:\^?\w+:\]|[^\]\\])*\]|\n|\.(?=[*+])|\p{L}\p{M}*/gu

const count = z.int().min(0).optional()
const flag = z.boolean().optional()

const input = z.object({
  pattern: z.string().min(1).describe('A ripgrep regular expression.'),
  path: z.string().optional().describe("The file or folder to search. Default: the shell's folder."),
  glob: z
    .string()
    .max(1000)
    .optional()
    .describe('Only files that match, such as *.ts,*.tsx (at any depth) or src/**. A leading ! excludes.'),
  type: z.string().optional().describe('Only files of this ripgrep type, such as js, py, rust or go.'),
  output_mode: z
    .enum(['files_with_matches', 'content', 'count'])
    .optional()
    .describe('File names (the default), the matching lines, or the number of them in each file.'),
  '-A': count.describe('Lines to show after each match, in content mode.'),
  '-B': count.describe('Lines to show before each match, in content mode.'),
  '-C': count.describe('Lines to show on both sides of each match, in content mode.'),
  context: count.describe('The same as -C.'),
  '-n': flag.describe('Number the lines, in content mode. Default true.'),
  '-i': flag.describe('Ignore letter case.'),
  '-o': flag.describe('Show only the part of a line that matches, in content mode.'),
  multiline: flag.describe('Let a match span lines, with . matching line breaks too.'),
  head_limit: count.describe(`The most lines to return. Default ${DEFAULT_LIMIT}; 0 is as many as fit.`),
  offset: count.describe('How many lines of the result to skip.'),
})
type Input = z.infer<typeof input>
type Mode = NonNullable<Input['output_mode']>

export const grepTool: Tool<Input> = {
  name: 'Grep',
  description: `Searches the content of files with ripgrep. Results are in path order.

- The pattern is a regular expression in Rust's syntax, with no look-around or backreferences. Escape ( ) [ ] { } . to match them as they are.
- By default it lists the files that match. Set output_mode to content for the lines, with -C for the code around them.
- Dotfiles are searched. .git, symbolic links and what git ignores are not; to search one of those, give it as path. The lines of a binary file are shown only if it is the path.
- Lines over ${MAX_LINE_CHARS} characters are cut. Use -o to pick matches out of a long line.`,
  input,
  concurrent: true,

  async run(given, context) {
    const request = { ...given, '-C': given['-C'] ?? given.context }
    const path = resolve(context.cwd, request.path ?? '.')
    const root = await searchRoot(path, context)
    if (!root) throw await notFoundError(path)

    const mode = request.output_mode ?? 'files_with_matches'
    const page = new ResultPage(request.offset ?? 0, (request.head_limit ?? DEFAULT_LIMIT) || Infinity)
    const isWanted = fileFilter(request.glob, root, context.shellFolder)
    const addLine = lineFormatter(request, page)
    const onResult = (file: string, rest: string | undefined): boolean => {
      if (!isWanted(file)) return true
      const name = shownPath(file, context.shellFolder)
      if (rest === undefined)
        return page.add(`${name}: a binary file that matches. Give it as path for its lines.`)
      if (mode === 'content') return addLine(name, rest)
      return page.add(mode === 'count' ? `${name}:${rest}` : name)
    }
    const output =
      mode === 'files_with_matches'
        ? { separator: '\0' as const, onRecord: (file: string) => onResult(file, '') }
        : { separator: '\n' as const, onRecord: recordParser(onResult) }
    // Sorted, so that a later page continues an earlier one.
    const sorted = ['--sort=path', ...argumentsOf(request, root)]
    const notes = await ripgrep({ args: sorted, root: path, ...output }, context)

    if (page.offered === 0 && root.isFolder) {
      const args = argumentsOf({ ...request, output_mode: 'files_with_matches' }, root)
      const describe = (file: string): string | undefined =>
        isWanted(file) ? `${shownPath(file, context.shellFolder)}: it matches, but git ignores it` : undefined
      notes.push(...(await nearMisses({ args, root: path, describe }, context)))
    }
    if (
      page.offered === 0 &&
      notes.length === 0 &&
      request.glob &&
      !(await selectsAny(path, isWanted, context))
    )
      notes.push('[No file was searched, since the glob fits none.]')
    return outputOf(page, mode, notes)
  },
}

function argumentsOf(request: Input, root: SearchRoot): string[] {
  const args = [`--regexp=${tolerantPattern(request)}`, '--with-filename', '--crlf']
  // One NUL makes a source file binary to ripgrep, which would skip it in silence.
  args.push(root.isFolder ? '--binary' : '--text')
  if (request['-i']) args.push('--ignore-case')
  if (request.multiline) args.push('--multiline', '--multiline-dotall')
  // A type, unlike a glob, leaves .gitignore in force. It spares ripgrep the files that would be filtered out.
  const extensions = splitGlobs(request.glob ?? '')
    .filter((glob) => !glob.startsWith('!'))
    .map((glob) => /\*\.(\w+|\{\w+(,\w+)*\})$/.exec(glob)?.[0])
  if (request.type) args.push(`--type=${request.type}`)
  else if (extensions.length > 0 && extensions.every((each) => each !== undefined))
    args.push(...extensions.map((each) => `--type-add=wanted:${each}`), '--type=wanted')
  if (request.output_mode === 'count') return [...args, '--count']
  if (request.output_mode !== 'content') return [...args, '--files-with-matches']

  if (request['-o']) args.push('--only-matching')
  return [
    ...args,
    `--before-context=${request['-B'] ?? request['-C'] ?? 0}`,
    `--after-context=${request['-A'] ?? request['-C'] ?? 0}`,
    `--max-columns=${MAX_LINE_CHARS}`,
    '--max-columns-preview',
    '--line-number',
    '--no-context-separator',
  ]
}

/** Makes the pattern match whatever a file's line endings and Unicode form. Character classes stay as they are. */
function tolerantPattern({ pattern, multiline }: Input): string {
  return pattern.replace(PATTERN_TOKEN, (token) => {
    // `^` never matches inside a CRLF.
    if (token === '\\n' || token === '\n') return multiline ? '(?:\\r?\\n|\\r^)' : token
    // Otherwise `.*` stops at a byte that is not UTF-8.
    if (token === '.') return '(?-u:.)'
    const [composed, decomposed] = [token.normalize('NFC'), token.normalize('NFD')]
    return /^[\\[]/.test(token) || composed === decomposed ? token : `(?:${token}|${composed}|${decomposed})`
  })
}

/** "No matches" would mislead if the glob left nothing to search. */
async function selectsAny(
  root: string,
  isWanted: (file: string) => boolean,
  context: ToolContext,
): Promise<boolean> {
  let isFound = false
  const onRecord = (file: string): boolean => !(isFound ||= isWanted(file))
  await ripgrep({ args: ['--files'], root, separator: '\0', onRecord }, context)
  return isFound
}

function fileFilter(list: string | undefined, root: SearchRoot, cwd: string): (file: string) => boolean {
  const globs = splitGlobs(list ?? '')
  const matcherOf = (glob: string): ((file: string) => boolean) => {
    const matches = filterMatcher(glob)
    // A path may be written from the root, from the shell's folder, or in full.
    return (file) =>
      matches(relative(root.path, file) || basename(file)) ||
      (/\/./.test(glob) && matches(isAbsolute(glob) ? file : relative(cwd, file)))
  }
  const included = globs.filter((glob) => !glob.startsWith('!')).map(matcherOf)
  const excluded = globs.filter((glob) => /^!./.test(glob)).map((glob) => matcherOf(glob.slice(1)))
  const passes = (file: string): boolean =>
    (included.length === 0 || included.some((matches) => matches(file))) &&
    !excluded.some((matches) => matches(file))
  let last = { file: '', isWanted: false }
  // A file's lines come together, so each file is judged once.
  return (file) => {
    if (file !== last.file) last = { file, isWanted: passes(file) && root.shows(file) }
    return last.isWanted
  }
}

/** A result is a path, a NUL, then the rest of the line. The path may hold line breaks. A binary file has no rest. */
function recordParser(
  onResult: (file: string, rest: string | undefined) => boolean,
): (line: string) => boolean {
  let pathStart = ''
  return (line) => {
    const hasRest = line.includes('\0')
    const end = hasRest ? line.indexOf('\0') : line.search(BINARY_NOTICE)
    if (end === -1) {
      pathStart += `${line}\n`
      return true
    }
    const file = pathStart + line.slice(0, end)
    pathStart = ''
    return onResult(file, hasRest ? withoutEscapes(line.slice(end + 1)).replace(/\r$/, '') : undefined)
  }
}

/** Writes lines as grep does: `:` marks a match, `-` its context, and `--` a gap. */
function lineFormatter(request: Input, page: ResultPage): (name: string, rest: string) => boolean {
  const hasContext = [request['-A'], request['-B'], request['-C']].some(Boolean)
  let previous = { name: '', number: 0 }
  return (name, rest) => {
    const number = Number.parseInt(rest)
    const unnumbered = rest.slice(String(number).length)
    const follows = name === previous.name && number <= previous.number + 1
    previous = { name, number }
    const line = request['-n'] === false ? name + unnumbered : name + unnumbered.charAt(0) + rest
    return page.add(line, hasContext && !follows ? '--\n' : '')
  }
}

function outputOf({ lines, nextOffset, offered }: ResultPage, mode: Mode, notes: string[]): ToolOutput {
  const noun = mode === 'content' ? 'line' : 'file'
  const none =
    offered === 0 ? 'No matches.' : `offset is past the end: the result has ${plural(offered, noun)}.`
  const found = coded(`summary.${noun}s`, { count: lines.length })
  const more = nextOffset === undefined ? [] : [`[There is more. Go on with offset ${nextOffset}.]`]
  return {
    content: [textBlock([lines.join('\n') || none, ...more, ...notes].join('\n\n'))],
    summary:
      lines.length === 0
        ? coded('summary.noMatches')
        : more.length > 0
          ? coded('summary.over', { found })
          : found,
    response: responseOf(lines, mode),
  }
}

function responseOf(lines: string[], mode: Mode): Record<string, unknown> {
  const content = lines.join('\n')
  if (mode === 'content') return { mode, filenames: [], numFiles: 0, content, numLines: lines.length }
  if (mode === 'files_with_matches') return { mode, filenames: lines, numFiles: lines.length }
  const numMatches = lines.reduce((sum, line) => sum + Number(line.slice(line.lastIndexOf(':') + 1)), 0)
  return { mode, filenames: [], numFiles: lines.length, content, numMatches }
}

/** Collects one page out of a stream of results. */
class ResultPage {
  readonly lines: string[] = []
  /** The offset of the next page, once a result has not fitted on this one. */
  nextOffset: number | undefined
  /** How many results have been offered, those before the page included. */
  offered = 0
  readonly #offset: number
  readonly #limit: number
  #room = PAGE_CHARS

  constructor(offset: number, limit: number) {
    this.#offset = offset
    this.#limit = limit
  }

  /** False once the page is full. `divider` goes before the result, unless that is the page's first. */
  add(result: string, divider = ''): boolean {
    if (this.offered++ < this.#offset) return true
    const line = this.lines.length === 0 ? result : divider + result
    this.#room -= line.length + 1
    if (this.lines.length === this.#limit || this.#room < 0) {
      this.nextOffset = this.#offset + this.lines.length
      return false
    }
    this.lines.push(line)
    return true
  }
}
