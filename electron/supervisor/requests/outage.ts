import { EventEmitter } from 'node:events'
import type { PassingFault, Retry, RetryCause } from '#shared/faults'
import type { SessionId } from '#shared/ids'
import { RequestSlots } from './request-slots'

const FIRST_DELAY_MS = 500
const LONGEST_DELAY_MS = 30_000
/** An overload that passes within a few seconds is not worth another model and its cold cache. */
const LASTING_OVERLOAD_FAILURES = 3
/** The API rejects a request quickly, so one that has lasted this long was most likely accepted. */
const TICK_MS = 1000
/** At this concurrency the outage no longer limits anything. */
const MAX_CONCURRENCY = 1024

/** Allows one request during an outage. It expires at the next failure. */
export interface Permit {
  outage: Outage
  round: number
  release: () => void
}

/**
 * A circuit breaker. It admits nothing until its wait is over. Then it admits one request, one more for each
 * success, and twice as many each second, until a failure starts a longer wait. It emits `change` when `retry`
 * changes.
 */
export class Outage extends EventEmitter<{ change: [] }> {
  /** How many tries in a row have failed. Requests that fail together count once. */
  failures = 0
  #cause: RetryCause = 'server-error'
  /** Whether the API asked for the present wait. */
  #hasRetryAfter = false
  #round = 0
  #concurrency = 0
  /** Timers stand still during sleep, and the clock can be set back. So the earlier of the two counts. */
  #until = { clock: 0, uptime: 0 }
  #timer: NodeJS.Timeout | undefined
  readonly #slots = new RequestSlots(() => this.#concurrency)

  constructor(fault: PassingFault) {
    super()
    this.setMaxListeners(0)
    this.#close(fault)
  }

  get retry(): Retry {
    return { cause: this.#cause, at: this.#concurrency === 0 ? this.#until.clock : null }
  }

  /** The model has been overloaded several times in a row, or has asked for a long wait. */
  get staysOverloaded(): boolean {
    const isLasting = this.failures >= LASTING_OVERLOAD_FAILURES || this.#remainingMs() > LONGEST_DELAY_MS
    return this.#cause === 'overloaded' && isLasting
  }

  get isWaiting(): boolean {
    return this.#concurrency === 0 && this.#remainingMs() > 0
  }

  get isOver(): boolean {
    return (
      this.failures === 0 &&
      this.#concurrency > 0 &&
      (this.#slots.isIdle || this.#concurrency >= MAX_CONCURRENCY)
    )
  }

  async enter(sessionId: SessionId, signal: AbortSignal): Promise<Permit> {
    const release = await this.#slots.acquire(sessionId, signal)
    return { outage: this, round: this.#round, release }
  }

  accepts(permit: Permit | undefined): boolean {
    return this.#concurrency > 0 && permit?.outage === this && permit.round === this.#round
  }

  succeeded(permit: Permit | undefined): void {
    if (!this.accepts(permit)) return
    this.failures = 0
    this.#setConcurrency(this.#concurrency + 1)
  }

  failed(fault: PassingFault, permit: Permit | undefined): void {
    // A request that started before the last failure counts only if its Retry-After is longer than the current
    // wait.
    const asked = fault.retryAfterMs ?? 0
    if (this.accepts(permit)) this.#close(fault)
    else if (asked > Math.max(0, this.#remainingMs())) this.#closeFor(asked, fault)
  }

  /** Ends the present wait, unless the API asked for it. */
  retryNow(): void {
    if (this.#hasRetryAfter) return
    this.#until = { clock: 0, uptime: 0 }
    if (this.#concurrency === 0) this.#tick()
  }

  #close(fault: PassingFault): void {
    const backOff = Math.min(FIRST_DELAY_MS * 2 ** this.failures++, LONGEST_DELAY_MS)
    this.#closeFor(Math.max(fault.retryAfterMs ?? 0, backOff * (1 - Math.random() / 4)), fault)
  }

  #closeFor(ms: number, { cause, retryAfterMs = 0 }: PassingFault): void {
    this.#cause = cause
    this.#hasRetryAfter = retryAfterMs > 0
    this.#round++
    this.#concurrency = 0
    this.#until = { clock: Math.ceil(Date.now() + ms), uptime: performance.now() + ms }
    this.#tick()
    this.emit('change')
  }

  #remainingMs(): number {
    return Math.min(this.#until.clock - Date.now(), this.#until.uptime - performance.now())
  }

  readonly #tick = (): void => {
    clearTimeout(this.#timer)
    const remaining = this.#concurrency === 0 ? this.#remainingMs() : 0
    if (remaining <= 0) this.#setConcurrency(this.#concurrency * 2 || 1)
    if (this.#concurrency >= MAX_CONCURRENCY) return
    this.#timer = setTimeout(this.#tick, remaining > 0 ? Math.min(remaining, TICK_MS) : TICK_MS).unref()
  }

  #setConcurrency(concurrency: number): void {
    const wasClosed = this.#concurrency === 0
    this.#concurrency = concurrency
    this.#slots.serve()
    if (wasClosed) this.emit('change')
  }
}
