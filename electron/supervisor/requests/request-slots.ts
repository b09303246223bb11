import type { SessionId } from '#shared/ids'

/** Caps the model requests in flight. Sessions take turns, so that one fan-out cannot starve the rest. */
export class RequestSlots {
  readonly #limit: () => number
  /** In turn order: a session that is served goes to the back. */
  readonly #queues = new Map<SessionId, Set<() => void>>()
  #taken = 0

  constructor(limit: () => number) {
    this.#limit = limit
  }

  get hasRoom(): boolean {
    return this.#taken < this.#limit() && this.#queues.size === 0
  }

  get isIdle(): boolean {
    return this.#taken === 0 && this.#queues.size === 0
  }

  /** Gives the function that frees the slot. An abort frees it too, or gives up the place in the queue. */
  acquire(sessionId: SessionId, signal: AbortSignal): Promise<() => void> {
    return new Promise((resolve, reject) => {
      signal.throwIfAborted()
      let holding = false
      const grant = (): void => {
        holding = true
        this.#taken++
        resolve(release)
      }
      const release = (): void => {
        signal.removeEventListener('abort', release)
        if (holding) this.#taken--
        else reject(new Error('The request was given up.'))
        holding = false
        this.#leave(sessionId, grant)
        this.serve()
      }
      signal.addEventListener('abort', release)
      this.#queues.set(sessionId, (this.#queues.get(sessionId) ?? new Set()).add(grant))
      this.serve()
    })
  }

  /** Hands out the free slots. To be called when the limit has risen. */
  serve(): void {
    // A Map's iterator also visits what is added on the way, so this goes round until a limit is met.
    for (const [sessionId, queue] of this.#queues) {
      if (this.#taken >= this.#limit()) return
      const [grant] = queue
      this.#queues.delete(sessionId)
      if (grant) queue.delete(grant)
      if (queue.size > 0) this.#queues.set(sessionId, queue)
      grant?.()
    }
  }

  #leave(sessionId: SessionId, grant: () => void): void {
    const queue = this.#queues.get(sessionId)
    if (queue?.delete(grant) && queue.size === 0) this.#queues.delete(sessionId)
  }
}
