import { setImmediate } from 'node:timers/promises'
import type { Logger } from 'pino'
import type { Store } from '../store/store'

/** Long enough for many turns to share one write to the index. */
const DELAY_MS = 1000

/** Keeps the search index close behind the transcripts, in steps that leave room for everything else. */
export class Indexer {
  readonly #store: Store
  readonly #log: Logger
  #timer: NodeJS.Timeout | undefined
  #stopped = false

  constructor(store: Store, log: Logger) {
    this.#store = store
    this.#log = log
    store.on('change', () => this.schedule())
  }

  schedule(): void {
    this.#timer ??= setTimeout(() => {
      this.#timer = undefined
      this.whenCurrent(() => undefined).catch((error: unknown) => {
        if (!this.#stopped) this.#log.error({ err: error }, 'could not index')
      })
    }, DELAY_MS).unref()
  }

  /** Runs `work` at a moment when every committed entry is in the index. */
  async whenCurrent<T>(work: () => T): Promise<T> {
    while (this.#store.search.indexSome()) {
      // Yield only after two steps: busy sessions add entries during every pause, so the loop might never end.
      if (!this.#store.search.indexSome()) break
      await setImmediate()
    }
    return work()
  }

  stop(): void {
    this.#stopped = true
    clearTimeout(this.#timer)
  }
}
