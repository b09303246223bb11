import { stat } from 'node:fs/promises'
import { dirname } from 'node:path'
import { problemAt } from '#shared/definitions'
import { coded, type Coded } from '#shared/language/coded'
import { holdForTrust, type Context } from './context'
import { isWithin, resolveWritten } from '../platform/paths'
import { realPathOf } from '../git/project'
import { lineFinder, MEGABYTE, readText } from '../platform/text-file'

export type InstructionContext = Pick<
  Context,
  'root' | 'trustFolder' | 'trusted' | 'home' | 'problems' | 'awaitingTrust'
>

/** A file that has been read, with its comments and imports still in it. */
export interface RawInstruction {
  path: string
  realPath: string
  text: string
  /** The number of the file's lines above `text`. */
  lineOffset: number
  /** For a project's file: the folders that it may draw on before the project is trusted. */
  confinedTo?: string[]
}

const MAX_HOPS = 4
const MAX_LOOKUPS = 1000
const MAX_TOTAL_CHARS = MEGABYTE

const FENCED_CODE =
  /^[ \t>]*(?<fence>(?<mark>[`~])\k<mark>{2,})(?!\k<mark>|[^\n]*`)[^]*?(?:\n[ \t>]*\k<fence>[`~ \t]*$|(?![^]))/
const CODE_SPAN = /(?<!`)(?<ticks>`{1,8})(?!`)[^\n]*?(?<!`)\k<ticks>(?!`)/
const COMMENT = /<!--[^]*?(?:(?<closed>-->)|(?![^]))/
const IMPORT = /(?<!\S)@(?<target>(?:\\ |[^\s`<])+)/
const MARKS = new RegExp(
  [FENCED_CODE, CODE_SPAN, COMMENT, IMPORT].map(({ source }) => source).join('|'),
  'gm',
)

export async function readInstruction(
  path: string,
  confinedTo: string[] | undefined,
  context: InstructionContext,
): Promise<RawInstruction | undefined> {
  const { text } = await readText(path, context.problems)
  if (text === undefined) return undefined
  const realPath = await realPathOf(path)
  if (mayRead(realPath, confinedTo, context)) return { path, realPath, text, lineOffset: 0, confinedTo }
  holdForTrust({ link: [realPath] }, path, context)
  return undefined
}

/**
 * A file's text with its comments dropped and its imports in place. `included` holds the real paths that
 * the reader already has, and grows, so that no file comes twice.
 */
export async function expandInstruction(
  file: RawInstruction,
  included: Set<string>,
  context: InstructionContext,
): Promise<string> {
  included.add(file.realPath)
  return expand(file, [file.realPath], {
    included,
    context,
    charsLeft: MAX_TOTAL_CHARS - file.text.length,
    lookups: 0,
  })
}

interface Expansion {
  included: Set<string>
  context: InstructionContext
  charsLeft: number
  lookups: number
}

async function expand(file: RawInstruction, chain: string[], expansion: Expansion): Promise<string> {
  const { text, path } = file
  const lineAt = lineFinder(text)
  let result = ''
  let appendix = ''
  let from = 0
  for (const match of text.matchAll(MARKS)) {
    const { closed, target } = match.groups ?? {}
    const end = match.index + match[0].length
    const warn = (message: Coded): void => {
      const line = file.lineOffset + lineAt(match.index)
      expansion.context.problems.push(problemAt(path, 'warning', message, line))
    }
    if (match[0].startsWith('<!--') && closed === undefined) warn(coded('instructions.unclosed-comment'))
    const imported = target === undefined ? undefined : await importFile(target, file, chain, expansion, warn)
    if (closed === undefined && imported === undefined) continue

    const standsAlone =
      /^\n?$/.test(text.charAt(match.index - 1)) && /^[ \t]*(?:\n|$)/.test(text.slice(end, end + 80))
    if (imported !== undefined && !standsAlone) {
      // In the middle of a sentence, a whole file would garble it.
      appendix += `\n\nContents of ${imported.path}:\n\n${imported.text}`
      continue
    }
    result += text.slice(from, match.index) + (imported?.text ?? '')
    from = end
  }
  return ((result + text.slice(from)).trim() + appendix).trim()
}

async function importFile(
  target: string,
  importer: RawInstruction,
  chain: string[],
  expansion: Expansion,
  warn: (message: Coded) => void,
): Promise<{ path: string; text: string } | undefined> {
  const { context, included } = expansion
  if (expansion.lookups++ === MAX_LOOKUPS) warn(coded('instructions.many-imports'))
  if (expansion.lookups > MAX_LOOKUPS) return undefined
  const written =
    /^[^#,;!?)\]"'*。，、）]*/.exec(target)?.[0].replace(/[.:]$/, '').replaceAll('\\ ', ' ') ?? ''
  const path = resolveWritten(written, dirname(importer.path), context.home)
  const stats = await stat(path).catch(() => undefined)
  if (!stats || stats.isDirectory()) {
    // Most such words are handles and package names.
    const meansAFile = /^(?:\.{1,2}|~)\/.*[^/]$|\.(?:md|mdx|txt|json|ya?ml)$/i.test(written)
    if (meansAFile && !stats) warn(coded('instructions.no-such-import', { written, path }))
    return undefined
  }

  const realPath = await realPathOf(path)
  if (!mayRead(realPath, importer.confinedTo, context)) {
    holdForTrust({ import: [written] }, importer.path, context)
    return undefined
  }
  if (included.has(realPath) && !chain.includes(realPath)) return undefined
  const refusal = chain.includes(realPath)
    ? coded('instructions.import-cycle')
    : chain.length > MAX_HOPS
      ? coded('instructions.import-depth', { limit: MAX_HOPS })
      : stats.size > expansion.charsLeft
        ? coded('instructions.import-size')
        : undefined
  if (refusal !== undefined) {
    warn(coded('instructions.not-imported', { written, refusal }))
    return undefined
  }

  const { text } = await readText(path, context.problems)
  if (text === undefined) return undefined
  included.add(realPath)
  expansion.charsLeft -= stats.size
  const file = { path, realPath, text, lineOffset: 0, confinedTo: importer.confinedTo }
  return { path: written, text: await expand(file, [...chain, realPath], expansion) }
}

function mayRead(
  realPath: string,
  confinedTo: string[] | undefined,
  { trusted }: InstructionContext,
): boolean {
  return trusted || !confinedTo || confinedTo.some((folder) => isWithin(realPath, folder))
}
