import { styleText } from 'node:util'
import type { Hue } from '#shared/commands'
import { TreelineError, type ErrorCode } from '#shared/errors'
import { verbatim } from '#shared/language/coded'

export type Style = Hue | 'bold' | 'dim' | 'underline' | 'inverse'
export type Span = string | { text: string; style: Style | Style[] }
export type Line = Span | Span[]

/** Control characters other than tab and newline, and the marks that reorder the text around them. */
const UNSAFE = /[^\P{Cc}\t\n]|[\u202a-\u202e\u2066-\u2069]/gu

export function styled(style: Style, text: string): Span {
  return { text, style }
}

/**
 * Spells out whatever a terminal would act on. Stripping it instead could hide part of a command from the
 * person asked to allow it. The spelling is JSON's, so a JSON text keeps its value.
 */
function harmless(text: string): string {
  return text
    .replaceAll('\r\n', '\n')
    .replace(UNSAFE, (character) => `\\u${character.charCodeAt(0).toString(16).padStart(4, '0')}`)
}

/** All output passes here, so none of it can carry an escape sequence that is not a `Style`. */
function rendered(stream: NodeJS.WriteStream, spans: Span[]): string {
  if (!stream.isTTY || !stream.hasColors())
    return harmless(spans.map((span) => (typeof span === 'string' ? span : span.text)).join(''))
  const render = (span: Span): string =>
    typeof span === 'string'
      ? harmless(span)
      : styleText(span.style, harmless(span.text), { validateStream: false })
  return spans.map(render).join('')
}

const footer = { rows: 0, isMidLine: false }

function emit(stream: NodeJS.WriteStream, spans: Span[]): void {
  const text = rendered(stream, spans)
  if (text === '') return
  eraseFooter()
  stream.write(text)
  footer.isMidLine = spans.at(-1) !== '\n' && !text.endsWith('\n')
}

/** Lines below all other output, in place of the last such lines. The next output erases them. Only on a terminal. */
export function showFooter(lines: Line[]): void {
  const { stdout } = process
  if (!stdout.isTTY || isJson || footer.isMidLine || process.env.TERM === 'dumb') return
  eraseFooter()
  const shown = lines.slice(-Math.max(1, (stdout.rows || Infinity) - 2))
  footer.rows = shown.length
  // Without wrapping, each line takes exactly one row.
  if (shown.length > 0) stdout.write(`\x1b[?7l${rendered(stdout, spansOf(shown))}\x1b[?7h`)
}

function eraseFooter(): void {
  if (footer.rows > 0) process.stdout.write(`\x1b[${footer.rows}F\x1b[J`)
  footer.rows = 0
}

export function spansOf(lines: Line[]): Span[] {
  return lines.flatMap((line) => [line, '\n'].flat())
}

/** Prints without ending the line. */
export function write(spans: Span[]): void {
  emit(process.stdout, spans)
}

export function print(lines: Line[]): void {
  emit(process.stdout, spansOf(lines))
}

/** For a patch, which a program needs to the byte. A terminal still gets nothing that it would act on. */
export function printBytes(bytes: Buffer): void {
  if (process.stdout.isTTY) write([bytes.toString()])
  else process.stdout.write(bytes)
}

export function warn(text: string | Line[]): void {
  emit(process.stderr, spansOf(typeof text === 'string' ? [text] : text))
}

/** The command line speaks only English, so its own refusals need no code. */
export function refusal(code: ErrorCode, text: string): TreelineError {
  return new TreelineError(code, verbatim(text))
}

export function printJson(value: unknown): void {
  print([JSON.stringify(value, null, 2)])
}

let isJson = false

/** From here on, the process prints one JSON value and nothing else. */
export function switchToJson(): void {
  isJson = true
}

export function wantsJson(): boolean {
  return isJson
}

/** Prints a command's outcome: `value` with --json, and otherwise what `forPeople` makes of it. */
export function report<T>(value: T, forPeople: (value: T) => Line[]): void {
  if (isJson) printJson(value)
  else print(forPeople(value))
}

/** A reader such as `head` may close the pipe once it has enough, which is no failure. */
export function endQuietlyWhenUnread(): void {
  for (const stream of [process.stdout, process.stderr]) {
    stream.on('error', (error: NodeJS.ErrnoException) => {
      if (error.code !== 'EPIPE') throw error
      if (stream === process.stdout) process.exit()
    })
  }
}

/** Aligned columns under a header. The last is not padded, so it is the place for text in any script. */
export function table(header: string[], rows: Span[][]): Line[] {
  const all = [header.map((title) => styled('dim', title)), ...rows]
  const widthOf = (cell: Span = ''): number => (typeof cell === 'string' ? cell : cell.text).length
  const widths = header.map((_, column) => all.reduce((max, row) => Math.max(max, widthOf(row[column])), 0))
  return all.map((row) =>
    row.flatMap((cell, column) =>
      column === row.length - 1 ? [cell] : [cell, ' '.repeat((widths[column] ?? 0) - widthOf(cell) + 2)],
    ),
  )
}

export function indent(text: string, margin = '  '): string {
  return margin + text.trimEnd().replaceAll('\n', `\n${margin}`)
}
