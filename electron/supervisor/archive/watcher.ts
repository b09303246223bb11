import { setTimeout as delay } from 'node:timers/promises'
import type { Logger } from 'pino'
import { coded } from '#shared/language/coded'
import { runReadingThread, type ReadingDependencies } from './reading-thread'

const RESTART_MS = 5000
const UNWATCHED = coded('stop.unwatched')

/** Keeps the sessions that Claude Code is running in the live view, for as long as the user wants that. */
export class Watcher {
  readonly #deps: ReadingDependencies
  readonly #log: Logger
  #controller = new AbortController()

  constructor(deps: ReadingDependencies, log: Logger) {
    this.#deps = deps
    this.#log = log
  }

  /** Null turns it off, and the watched sessions go to the archive. */
  set(folder: string | null): void {
    const { store, changed } = this.#deps
    if (folder === store.imports.watchedFolder()) return
    store.transaction(() => {
      store.imports.setWatchedFolder(folder)
      for (const id of store.archive.watched()) {
        store.imports.abandon(id, UNWATCHED)
        store.archive.set(id, 'watched', false)
        store.archive.set(id, 'archived', true)
      }
    })
    this.start()
    changed()
  }

  /** Starts watching, if it is turned on. */
  start(): void {
    this.stop()
    this.#controller = new AbortController()
    const folder = this.#deps.store.imports.watchedFolder()
    if (folder !== null) void this.#follow(folder, this.#controller.signal)
  }

  stop(): void {
    this.#controller.abort()
  }

  async #follow(path: string, signal: AbortSignal): Promise<void> {
    const { store } = this.#deps
    while (!signal.aborted) {
      // Their states are unknown until the thread has read their files again.
      store.transaction(() => {
        for (const id of store.archive.watched()) store.imports.abandon(id, UNWATCHED)
      })
      await runReadingThread(this.#deps, { kind: 'watch', path }, signal, {
        written({ sessionId, entries }) {
          // One that the user has archived stays there until something happens in it.
          if (entries.length > 0 || !store.archive.get(sessionId).watched)
            store.archive.set(sessionId, 'archived', false)
          store.archive.set(sessionId, 'watched', true)
        },
      }).catch((error: unknown) => this.#log.error({ err: error }, 'watching failed'))
      await delay(RESTART_MS, undefined, { ref: false })
    }
  }
}
