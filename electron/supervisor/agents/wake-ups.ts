import type { QueuedMessage } from '../../runtimes/host'
import { StorageError } from '../store/safeguards'
import type { Store } from '../store/store'
import type { AgentRef } from '../store/table'
import type { Lifecycle } from './lifecycle'

/** Timers stand still while a laptop sleeps, so the clock is consulted at least this often. */
const MAX_SLEEP_MS = 30_000

/** Delivers the messages that agents have scheduled for themselves. */
export class WakeUps {
  readonly #store: Store
  readonly #lifecycle: Lifecycle
  #timer: NodeJS.Timeout | undefined

  constructor(store: Store, lifecycle: Lifecycle) {
    this.#store = store
    this.#lifecycle = lifecycle
  }

  schedule(agent: AgentRef, message: QueuedMessage, at: number): void {
    this.#store.mail.post(agent, message, at)
    this.tick()
  }

  tick(): void {
    this.stop()
    const next = this.#deliver()
    if (next === undefined) return
    this.#timer = setTimeout(() => this.tick(), Math.min(next - Date.now(), MAX_SLEEP_MS))
  }

  stop(): void {
    clearTimeout(this.#timer)
  }

  /** Returns when the next one is due. */
  #deliver(): number | undefined {
    try {
      this.#store.transaction(() => {
        for (const id of this.#store.mail.releaseDue(Date.now())) this.#lifecycle.wake(id)
      })
      return this.#store.mail.nextDue()
    } catch (error) {
      if (error instanceof StorageError) return Date.now() + MAX_SLEEP_MS
      throw error
    }
  }
}
