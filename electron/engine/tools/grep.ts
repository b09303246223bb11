import { basename, relative, resolve } from 'node:path'
import { z } from 'zod'
import { plural } from '#shared/text'
import { textBlock } from '#shared/transcript'
import { withoutEscapes } from './processes/bounded-output'
import { globMatcher } from './search/glob-matcher'
import { ResultPage } from './search/result-page'
import { ripgrep } from './search/ripgrep'
import { searchRoot, shownPath, type SearchRoot } from './search/search-root'
import type { Tool, ToolOutput } from './tool'

const DEFAULT_LIMIT = 250
const MAX_LINE_CHARS = 500

const count = z.int().min(0).optional()
const flag = z.boolean().optional()

const input = z.object({
  pattern: z.string().min(1).describe('A ripgrep regular expression.'),
  path: z.string().optional().describe('The file or folder to search. Default: the working folder.'),
  glob: z
    .string()
    .max(1000)
    .optional()
    .describe('Only files that match, such as *.{ts,tsx} (at any depth) or src/**. A leading ! excludes.'),
  type: z.string().optional().describe('Only files of this ripgrep type, such as js, py, rust or go.'),
  output_mode: z
    .enum(['files_with_matches', 'content', 'count'])
    .optional()
    .describe('File names (the default), the matching lines, or the number of them in each file.'),
  '-A': count.describe('Lines to show after each match, in content mode.'),
  '-B': count.describe('Lines to show before each match, in content mode.'),
  '-C': count.describe('Lines to show on both sides of each match, in content mode.'),
  '-n': flag.describe('Number the lines, in content mode. Default true.'),
  '-i': flag.describe('Ignore letter case.'),
  '-o': flag.describe('Show only the part of a line that matches, in content mode.'),
  multiline: flag.describe('Let a match span lines, with . matching line breaks too.'),
  head_limit: count.describe(`The most lines to return. Default ${DEFAULT_LIMIT}; 0 is as many as fit.`),
  offset: count.describe('How many lines of the result to skip.'),
})
type Input = z.infer<typeof input>

export const grepTool: Tool<Input> = {
  name: 'Grep',
  description: `Searches the content of files with ripgrep. Results are in path order.

- The pattern is a regular expression in Rust's syntax, with no look-around or backreferences. Escape ( ) [ ] { } . to match them as they are.
- By default it lists the files that match. Set output_mode to content for the lines, with -C for the code around them.
- Dotfiles are searched. Binary files, .git and what git ignores are not; to search an ignored file or folder, give it as path.
- Lines over ${MAX_LINE_CHARS} characters are cut. Use -o to pick matches out of a long line.`,
  input,
  concurrent: true,

  async run(request, context) {
    const path = resolve(context.cwd, request.path ?? '.')
    const root = await searchRoot(path, context)
    if (!root) throw new Error(`${path} does not exist.`)

    const mode = request.output_mode ?? 'files_with_matches'
    const page = new ResultPage(request.offset ?? 0, (request.head_limit ?? DEFAULT_LIMIT) || Infinity)
    const isWanted = fileFilter(request.glob, root, context.cwd)
    const addLine = lineFormatter(request, page)
    const onResult = (file: string, rest: string): boolean => {
      if (!isWanted(file)) return true
      const name = shownPath(file, context.cwd)
      if (mode === 'content') return addLine(name, rest)
      return page.add(mode === 'count' ? `${name}:${rest}` : name)
    }
    const output =
      mode === 'files_with_matches'
        ? { separator: '\0' as const, onRecord: (file: string) => onResult(file, '') }
        : { separator: '\n' as const, onRecord: recordParser(onResult) }
    await ripgrep({ args: argumentsOf(request), root: path, ...output }, context)
    return outputOf(page, mode === 'content' ? 'line' : 'file')
  },
}

function argumentsOf(request: Input): string[] {
  // Sorted, so that a later page continues an earlier one.
  const args = [`--regexp=${request.pattern}`, '--sort=path', '--with-filename', '--crlf']
  if (request['-i']) args.push('--ignore-case')
  if (request.multiline) args.push('--multiline', '--multiline-dotall')
  // A type, unlike a glob, leaves .gitignore in force. It spares ripgrep the files that would be filtered out.
  const ending = /\*\.(\w+|\{\w+(,\w+)*\})$/.exec(request.glob?.startsWith('!') ? '' : (request.glob ?? ''))
  if (request.type) args.push(`--type=${request.type}`)
  else if (ending) args.push(`--type-add=wanted:${ending[0]}`, '--type=wanted')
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

function fileFilter(glob: string | undefined, root: SearchRoot, cwd: string): (file: string) => boolean {
  const excludes = glob?.startsWith('!') ?? false
  const pattern = glob?.slice(excludes ? 1 : 0)
  const matches = pattern ? globMatcher(pattern) : undefined
  const names = (file: string): string[] =>
    pattern?.includes('/') ? [relative(root.path, file), relative(cwd, file), file] : [basename(file)]
  let last = { file: '', isWanted: false }
  // A file's lines come together, so each file is judged once.
  return (file) => {
    if (file !== last.file) {
      last = { file, isWanted: (!matches || names(file).some(matches) !== excludes) && root.shows(file) }
    }
    return last.isWanted
  }
}

/** A result is a path, a NUL, then the rest of the line. The path may itself hold line breaks. */
function recordParser(onResult: (file: string, rest: string) => boolean): (line: string) => boolean {
  let pathStart = ''
  return (line) => {
    const end = line.indexOf('\0')
    if (end === -1) {
      const isBinaryNotice = /\(found "\\0" byte around offset \d+\)\r?$/.test(line)
      pathStart = isBinaryNotice ? '' : `${pathStart}${line}\n`
      return true
    }
    const file = pathStart + line.slice(0, end)
    pathStart = ''
    return onResult(file, withoutEscapes(line.slice(end + 1)).replace(/\r$/, ''))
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

function outputOf({ lines, nextOffset, offered }: ResultPage, noun: string): ToolOutput {
  if (lines.length === 0) {
    const text =
      offered === 0 ? 'No matches.' : `offset is past the end: the result has ${plural(offered, noun)}.`
    return { content: [textBlock(text)], summary: 'no matches' }
  }
  const more = nextOffset === undefined ? '' : `\n\n[There is more. Go on with offset ${nextOffset}.]`
  return {
    content: [textBlock(lines.join('\n') + more)],
    summary: `${more ? 'over ' : ''}${plural(lines.length, noun)}`,
  }
}
