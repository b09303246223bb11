import { once } from 'node:events'

/**
 * A cache entry exists only once a response has begun. So of the forks that share a prefix which is not
 * cached, one goes first, and the others wait for its response to begin and then read what it wrote.
 */
export class CacheWarming {
  readonly #inFlight = new Map<string, Promise<void>>()

  /** Gives the function to call when this request's response has begun, or the request has failed. */
  async takeTurn(prefix: string, signal: AbortSignal): Promise<() => void> {
    const first = this.#inFlight.get(prefix)
    if (first) {
      signal.throwIfAborted()
      await Promise.race([first, once(signal, 'abort')])
      return () => undefined
    }
    const { promise, resolve } = Promise.withResolvers<undefined>()
    this.#inFlight.set(prefix, promise)
    return () => {
      if (this.#inFlight.get(prefix) === promise) this.#inFlight.delete(prefix)
      resolve(undefined)
    }
  }
}
