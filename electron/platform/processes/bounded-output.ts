import type { Readable } from 'node:stream'
import { stripVTControlCharacters } from 'node:util'
import { head, plural, tail } from '#shared/text'

export const MAX_KEPT_CHARS = 8_000_000
const TAIL_CHARS = 20_000
const MAX_ESCAPE_CHARS = 512

/** Passes a program's output on as plain text: its start as it comes and, past the limit, only its end. */
export class BoundedOutput {
  readonly #write: (text: string) => void
  #room = MAX_KEPT_CHARS
  /** Held back because the next chunk may complete an escape sequence in it. */
  #pending = ''
  #overflow = ''
  #overflowChars = 0

  constructor(write: (text: string) => void) {
    this.#write = write
  }

  /** Always as UTF-8: a shell's output joins that of many programs, so a leading byte-order mark says little. */
  read(stream: Readable): void {
    stream.setEncoding('utf8').on('data', this.append.bind(this))
  }

  append(chunk: string): void {
    const kept = head(chunk, this.#room)
    if (kept !== '') this.#pass(kept)
    this.#room -= kept.length
    if (kept.length === chunk.length) return

    if (this.#overflowChars === 0) {
      this.#room = 0
      this.#flush()
      this.#write(`\n[Past the limit of ${plural(MAX_KEPT_CHARS, 'character')}, only the end is kept.]\n`)
    }
    this.#overflow = tail(this.#overflow + chunk.slice(kept.length), TAIL_CHARS)
    this.#overflowChars += chunk.length - kept.length
  }

  end(): void {
    this.#flush()
    const dropped = this.#overflowChars - this.#overflow.length
    if (dropped > 0) this.#write(`[${plural(dropped, 'character')} dropped.]\n`)
    this.#write(withoutEscapes(this.#overflow))
  }

  #pass(chunk: string): void {
    const text = this.#pending + chunk
    const lastLine = Math.max(text.lastIndexOf('\n') + 1, text.length - MAX_ESCAPE_CHARS)
    const escape = text.indexOf('\x1b', lastLine)
    this.#pending = escape === -1 ? '' : text.slice(escape)
    this.#write(withoutEscapes(escape === -1 ? text : text.slice(0, escape)))
  }

  #flush(): void {
    this.#write(withoutEscapes(this.#pending))
    this.#pending = ''
  }
}

/** Without terminal escapes, or any control character but tab, CR and LF. */
export function withoutEscapes(text: string): string {
  return stripVTControlCharacters(text).replace(/[^\P{Cc}\t\r\n]/gu, '')
}

/** With only the last state of each progress line. It says so, since a file's lines may end in CR as well. */
export function withoutRedrawing(text: string): string {
  if (!/[^\r\n]\r+[^\r\n]/.test(text)) return text
  const lastStates = text.split('\n').map((line) => line.split('\r').findLast((state) => state.trim()) ?? '')
  return `${lastStates.join('\n')}\n\n[Text that was written over after a carriage return is left out.]`
}
