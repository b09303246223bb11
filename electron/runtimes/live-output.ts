import type { Output, OutputPatch } from '#shared/commands'
import { Screen, sizeOf } from '../platform/processes/screen'

/** A command that ends sooner than this sends nothing but its result. */
const PAUSE_MS = 100
/** A large patch earns a longer pause, so that a command sends about 100 kB a second at most. */
const CHARS_PER_MS = 100
/** Of what is printed during one pause, no more is drawn. */
const MAX_WAITING_CHARS = 100_000

type Send = (patch: OutputPatch) => Promise<void>

/** Draws a running command's output and sends the changes, at a cost that does not grow with what it prints. */
export class LiveOutput {
  #send: Send | undefined
  readonly #screen = new Screen()
  #waiting = ''
  #hasSkipped = false
  #hasNews = false
  #isBusy = false

  constructor(send: Send) {
    this.#send = send
  }

  write(text: string): void {
    this.#waiting += text
    if (this.#waiting.length > 2 * MAX_WAITING_CHARS) {
      this.#waiting = this.#waiting.slice(-MAX_WAITING_CHARS)
      this.#hasSkipped = true
    }
    this.#hasNews = true
    this.#schedule(PAUSE_MS)
  }

  /** Sends everything that is kept, and all later changes, somewhere else. */
  redirect(send: Send): void {
    this.#send = send
    this.#screen.resend()
    void this.flush()
  }

  /** What was drawn so far, unless that looks just like the plain text. */
  drawn(): Output | undefined {
    this.#draw()
    return this.#screen.isDrawn ? this.#screen.output : undefined
  }

  close(): void {
    this.#send = undefined
  }

  /** Sends the changes now, and gives their size. */
  async flush(): Promise<number> {
    this.#hasNews = false
    this.#draw()
    const patch = this.#screen.takePatch()
    // Its call may have just ended, and nothing depends on the output being seen.
    await this.#send?.(patch).catch(() => undefined)
    return patch.lines.reduce((sum, line) => sum + sizeOf(line), 0)
  }

  #schedule(pauseMs: number): void {
    if (this.#isBusy || !this.#hasNews || !this.#send) return
    this.#isBusy = true
    const sendNews = async (): Promise<void> => {
      const size = this.#hasNews ? await this.flush() : 0
      this.#isBusy = false
      this.#schedule(PAUSE_MS + size / CHARS_PER_MS)
    }
    setTimeout(() => void sendNews(), pauseMs).unref()
  }

  #draw(): void {
    if (this.#hasSkipped) this.#screen.skip()
    this.#screen.write(this.#waiting)
    this.#waiting = ''
    this.#hasSkipped = false
  }
}
