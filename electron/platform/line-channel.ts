import type { Readable, Writable } from 'node:stream'
import { linesOf } from './lines'

const MAX_LINE_CHARS = 128 * 1024 * 1024
const BEATS_PER_TIMEOUT = 3

/**
 * Lines of text over a pipe that may die in silence. Each end sends an empty line now and then, and gives up
 * when it has heard nothing for the timeout, so that neither acts on what comes through long after.
 */
export class LineChannel {
  /** When the other end was last heard, by the clock, which goes on while the computer sleeps. */
  heardAt = Date.now()
  readonly #input: Readable
  readonly #output: Writable
  readonly #timeoutMs: number
  /** Timers stand still while the computer sleeps, so the clock is asked too. */
  #givesUpAt = Infinity

  constructor(input: Readable, output: Writable, timeoutMs: number) {
    this.#input = input
    this.#output = output.on('error', () => input.destroy())
    this.#timeoutMs = timeoutMs
  }

  send(line: string): void {
    if (this.#output.writableLength > MAX_LINE_CHARS || Date.now() > this.#givesUpAt) this.close()
    else this.#output.write(`${line}\n`)
  }

  close(): void {
    this.#input.destroy()
  }

  /** Ends with the channel, however that ends. Only while it is read does this end show that it is alive. */
  async *lines(firstTimeoutMs = this.#timeoutMs): AsyncGenerator<string> {
    const beat = setInterval(() => this.send(''), this.#timeoutMs / BEATS_PER_TIMEOUT)
    try {
      for await (const line of linesOf(this.#pieces(firstTimeoutMs), MAX_LINE_CHARS))
        if (line.trim() !== '') yield line
    } catch {
      // It was closed, or is broken.
    } finally {
      clearInterval(beat)
    }
  }

  async *#pieces(firstTimeoutMs: number): AsyncGenerator<string> {
    let silence = setTimeout(() => this.close(), firstTimeoutMs)
    try {
      for await (const piece of this.#input.setEncoding('utf8')) {
        if (Date.now() > this.#givesUpAt) return
        this.heardAt = Date.now()
        this.#givesUpAt = this.heardAt + this.#timeoutMs
        clearTimeout(silence)
        silence = setTimeout(() => this.close(), this.#timeoutMs)
        yield piece as string
      }
    } finally {
      clearTimeout(silence)
    }
  }
}
