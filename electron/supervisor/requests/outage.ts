import { EventEmitter } from 'node:events'
import type { PassingFault, Retry, RetryCause } from '#shared/faults'
import type { SessionId } from '#shared/ids'
import { RequestSlots } from './request-slots'

const FIRST_DELAY_MS = 500
const LONGEST_DELAY_MS = 30_000
/** A refusal comes quickly, so a request that has lasted this long was most likely taken. */
const TICK_MS = 1000
/** At this width it holds nobody back. */
const FULL_WIDTH = 1024

/** Leave to make one request during an outage. It lapses when the outage next closes. */
export interface Pass {
  outage: Outage
  round: number
  release: () => void
}

/**
 * A spell of failures, and the way out of it. Nothing passes until the wait is over. Then one request does,
 * one more for each success, and twice as many each second, until a failure closes it for longer.
 * It emits `change` when `retry` does.
 */
export class Outage extends EventEmitter<{ change: [] }> {
  /** How many tries in a row have failed. Requests that fail together count once. */
  failures = 0
  #cause: RetryCause = 'server-error'
  /** Whether the API asked for the present wait. */
  #wasAsked = false
  #round = 0
  #width = 0
  /** Timers stand still during sleep, and the clock can be set back. So the earlier of the two counts. */
  #until = { clock: 0, uptime: 0 }
  #timer: NodeJS.Timeout | undefined
  readonly #slots = new RequestSlots(() => this.#width)

  constructor(fault: PassingFault) {
    super()
    this.setMaxListeners(0)
    this.#close(fault)
  }

  get retry(): Retry {
    return { cause: this.#cause, at: this.#width === 0 ? this.#until.clock : null }
  }

  get isOver(): boolean {
    return this.failures === 0 && this.#width > 0 && (this.#slots.isIdle || this.#width >= FULL_WIDTH)
  }

  async enter(sessionId: SessionId, signal: AbortSignal): Promise<Pass> {
    const release = await this.#slots.acquire(sessionId, signal)
    return { outage: this, round: this.#round, release }
  }

  honours(pass: Pass | undefined): boolean {
    return this.#width > 0 && pass?.outage === this && pass.round === this.#round
  }

  succeeded(pass: Pass | undefined): void {
    if (!this.honours(pass)) return
    this.failures = 0
    this.#widen(this.#width + 1)
  }

  failed(fault: PassingFault, pass: Pass | undefined): void {
    // A request from before the last failure is no news, unless it was told to stay away for longer.
    const asked = fault.retryAfterMs ?? 0
    if (this.honours(pass)) this.#close(fault)
    else if (asked > Math.max(0, this.#remainingMs())) this.#closeFor(asked, fault)
  }

  /** Ends the present wait, unless the API asked for it. */
  hurry(): void {
    if (this.#wasAsked) return
    this.#until = { clock: 0, uptime: 0 }
    if (this.#width === 0) this.#tick()
  }

  #close(fault: PassingFault): void {
    const backOff = Math.min(FIRST_DELAY_MS * 2 ** this.failures++, LONGEST_DELAY_MS)
    this.#closeFor(Math.max(fault.retryAfterMs ?? 0, backOff * (1 - Math.random() / 4)), fault)
  }

  #closeFor(ms: number, { cause, retryAfterMs = 0 }: PassingFault): void {
    this.#cause = cause
    this.#wasAsked = retryAfterMs > 0
    this.#round++
    this.#width = 0
    this.#until = { clock: Math.ceil(Date.now() + ms), uptime: performance.now() + ms }
    this.#tick()
    this.emit('change')
  }

  #remainingMs(): number {
    return Math.min(this.#until.clock - Date.now(), this.#until.uptime - performance.now())
  }

  readonly #tick = (): void => {
    clearTimeout(this.#timer)
    const remaining = this.#width === 0 ? this.#remainingMs() : 0
    if (remaining <= 0) this.#widen(this.#width * 2 || 1)
    if (this.#width >= FULL_WIDTH) return
    this.#timer = setTimeout(this.#tick, remaining > 0 ? Math.min(remaining, TICK_MS) : TICK_MS).unref()
  }

  #widen(width: number): void {
    const wasClosed = this.#width === 0
    this.#width = width
    this.#slots.serve()
    if (wasClosed) this.emit('change')
  }
}
