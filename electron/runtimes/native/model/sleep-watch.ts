const TICK_MS = 3000
/** A timer that is this late by the clock has been through a sleep, and not just a busy moment. */
const SLEEP_MS = 30_000

/**
 * Gives up on a request that stays silent after the computer has slept. Its socket is dead, but nothing says
 * so, and the SDK would wait five more minutes.
 */
export class SleepWatch {
  hasGivenUp = false
  readonly #controller = new AbortController()
  /** Also aborts with the run. */
  readonly signal = this.#controller.signal
  readonly #run: AbortSignal
  readonly #timer: NodeJS.Timeout
  #lastTick = Date.now()
  #isInDoubt = false

  constructor(run: AbortSignal) {
    this.#run = run
    this.#timer = setInterval(this.#tick, TICK_MS)
    if (run.aborted) this.#abort()
    run.addEventListener('abort', this.#abort)
  }

  heard(): void {
    this.#isInDoubt = false
  }

  end(): void {
    clearInterval(this.#timer)
    this.#run.removeEventListener('abort', this.#abort)
  }

  readonly #abort = (): void => {
    this.#controller.abort()
  }

  readonly #tick = (): void => {
    if (this.#isInDoubt) {
      this.hasGivenUp = true
      this.#abort()
    }
    this.#isInDoubt = Date.now() - this.#lastTick > SLEEP_MS
    this.#lastTick = Date.now()
  }
}
