import type { Output, OutputLine, OutputPatch } from '#shared/commands'
import { head } from '#shared/text'
import { PLAIN, styleOf, withGraphics, type Graphics } from './graphics'

const MAX_LINES = 1000
const MAX_SIZE = 40_000
const MAX_LINE_CHARS = 4000
/** What a change of style counts as, in characters. */
const SPAN_SIZE = 8
const MAX_ESCAPE_CHARS = 2048

/* oxlint-disable no-control-regex -- Control characters are what this file reads. */
/** Text, a control sequence with its parameters and command, a string such as a title, another escape, or a control. */
const TOKEN =
  /([\t\P{Cc}]+)|\x1b\[([0-?]*)[ -/]*([@-~])|\x1b[\]P_][^\x07\x1b\n]*(?:\x07|\x1b\\)|\x1b[ -/]*[0-~]|\p{Cc}/gu
const UNFINISHED_ESCAPE = /\x1b(?:\[[0-?]*[ -/]*|[\]P_][^\x07\x1b\n]*\x1b?|[ -/]*)$/
/* oxlint-enable no-control-regex */

/**
 * Draws a program's output, and keeps its last lines. It has no width and no columns: a line that is written again
 * from its start is replaced, which is how progress lines work.
 */
export class Screen {
  #lines: OutputLine[] = [[]]
  #first = 0
  #row = 0
  #isAtStart = true
  #graphics: Graphics = PLAIN
  #unfinished = ''
  #isInLostLine = false
  /** The first row that has changed since the last patch. */
  #changed = 0
  /** Whether the output held anything but plain lines, so that it looks different from its text. */
  isDrawn = false

  write(chunk: string): void {
    const text = this.#unfinished + chunk
    this.#unfinished = UNFINISHED_ESCAPE.exec(text.slice(-MAX_ESCAPE_CHARS))?.[0] ?? ''
    const whole = text.slice(0, text.length - this.#unfinished.length)
    for (const [token, printed, parameters = '', command] of whole.matchAll(TOKEN)) {
      if (this.#isInLostLine) this.#isInLostLine = token !== '\n' && token !== '\r'
      else if (printed) this.#print(printed)
      else if (token === '\n') this.#moveTo(this.#row + 1)
      else this.#control(command ?? token, parameters)
    }
    this.#trim()
  }

  /** Marks a gap in the output, after which nothing is known of the style. */
  skip(): void {
    if (this.#isInLostLine) return
    this.#unfinished = ''
    this.#graphics = PLAIN
    this.#row = this.#lines.length - 1
    this.write(`${this.#line.length > 0 ? '\n' : ''}[…]\n`)
    // The rest of a line that lost its start could be the rest of a secret, which nothing would recognise.
    this.#isInLostLine = true
  }

  get output(): Output {
    const end = this.#lines.findLastIndex((line) => line.length > 0) + 1
    return { first: this.#first, lines: this.#lines.slice(0, end) }
  }

  /** What has changed since the last call. */
  takePatch(): OutputPatch {
    const { first, lines } = this.output
    const from = Math.min(this.#changed, lines.length)
    this.#changed = lines.length
    return { first, from: first + from, lines: lines.slice(from) }
  }

  /** Makes the next patch hold every line. */
  resend(): void {
    this.#changed = 0
  }

  get #line(): OutputLine {
    return this.#lines[this.#row] ?? []
  }

  /** Lines are replaced and never altered, since earlier patches hold them. */
  set #line(line: OutputLine) {
    this.#lines[this.#row] = line
    this.#changed = Math.min(this.#changed, this.#row)
  }

  #print(text: string): void {
    const line = this.#isAtStart ? [] : this.#line
    this.#isAtStart = false
    const room = MAX_LINE_CHARS - sizeOf(line)
    if (room < 0) return
    const span = { ...styleOf(this.#graphics), text: text.length > room ? `${head(text, room)}…` : text }
    const last = line.at(-1)
    const continues = last && JSON.stringify({ ...last, text: '' }) === JSON.stringify({ ...span, text: '' })
    this.#line = continues ? line.with(-1, { ...span, text: last.text + span.text }) : [...line, span]
  }

  #control(command: string, parameters: string): void {
    this.isDrawn = true
    const count = parseInt(parameters) || 0
    switch (command) {
      case 'm':
        this.#graphics = withGraphics(this.#graphics, parameters)
        break
      case '\r':
      case 'G':
        this.#isAtStart = count <= 1
        break
      case '\b':
      case 'D':
        this.#back(count || 1)
        break
      case 'A':
      case 'F':
        this.#moveTo(Math.max(0, this.#row - (count || 1)))
        break
      case 'B':
      case 'E':
        this.#moveTo(Math.min(this.#lines.length, this.#row + (count || 1)))
        break
      case 'K':
        if (count > 0 || this.#isAtStart) this.#line = []
        break
      case 'J':
        // Clearing the whole screen is ignored, since what came before is worth reading.
        if (count > 0) break
        this.#lines.length = this.#row + 1
        this.#line = this.#isAtStart ? [] : this.#line
        break
      default:
    }
  }

  #moveTo(row: number): void {
    this.#row = row
    this.#isAtStart = true
    this.#lines[row] ??= []
  }

  #back(count: number): void {
    if (this.#isAtStart) return
    let kept = this.#line.reduce((sum, { text }) => sum + text.length, -count)
    this.#isAtStart = kept <= 0
    if (this.#isAtStart) return
    this.#line = this.#line.flatMap((span) => {
      const text = head(span.text, Math.max(0, kept))
      kept -= span.text.length
      return text ? [{ ...span, text }] : []
    })
  }

  #trim(): void {
    let size = 0
    const tooOld = this.#lines.findLastIndex((line) => (size += sizeOf(line)) > MAX_SIZE)
    const dropped = Math.max(tooOld + 1, this.#lines.length - MAX_LINES)
    this.#lines.splice(0, dropped)
    this.#first += dropped
    this.#row = Math.max(0, this.#row - dropped)
    this.#changed = Math.max(0, this.#changed - dropped)
  }
}

export function sizeOf(line: OutputLine): number {
  return line.reduce((sum, { text }) => sum + text.length + SPAN_SIZE, 0)
}
