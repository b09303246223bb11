import { EventEmitter } from 'node:events'
import { setTimeout as delay } from 'node:timers/promises'
import { isDeepStrictEqual } from 'node:util'
import type { Logger } from 'pino'
import type { SessionId } from '#shared/ids'
import { coded } from '#shared/language/coded'
import type { WatchedWorktrees } from '../landing/watched-worktrees'
import type { TerminalState } from './import/protocol'
import { runReadingThread, type ReadingDependencies } from './reading-thread'
import { WaitingItems } from './waiting-items'

const RESTART_MS = 5000
const UNWATCHED = coded('stop.unwatched')

/**
 * Keeps the sessions that Claude Code is running in the live view, for as long as the user wants that. It emits
 * `state` when the process of one changes what it does, and with null when none runs it any more.
 */
export class Watcher extends EventEmitter<{ state: [SessionId, TerminalState | null] }> {
  readonly #deps: ReadingDependencies
  readonly #worktrees: WatchedWorktrees
  readonly #log: Logger
  readonly #waiting: WaitingItems
  #states = new Map<SessionId, TerminalState>()
  #controller = new AbortController()

  constructor(deps: ReadingDependencies, worktrees: WatchedWorktrees, log: Logger) {
    super()
    this.#deps = deps
    this.#worktrees = worktrees
    this.#log = log
    this.#waiting = new WaitingItems(deps.store, log)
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
    this.#waiting.follow(new Map())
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
    this.#waiting.stop()
    this.#worktrees.stop()
  }

  #setStates(states: Map<SessionId, TerminalState>): void {
    const before = this.#states
    this.#states = states
    for (const id of new Set([...before.keys(), ...states.keys()]))
      if (!isDeepStrictEqual(before.get(id), states.get(id))) this.emit('state', id, states.get(id) ?? null)
    this.#waiting.follow(states)
  }

  async #follow(path: string, signal: AbortSignal): Promise<void> {
    const { store } = this.#deps
    while (!signal.aborted) {
      // Their states are unknown until the thread has read their files again.
      store.transaction(() => {
        for (const id of store.archive.watched()) store.imports.abandon(id, UNWATCHED)
      })
      await runReadingThread(this.#deps, { kind: 'watch', path }, signal, {
        states: (states) => this.#setStates(states),
        written: (batch) => {
          const { sessionId, entries } = batch
          // One that the user has archived stays there until something happens in it.
          if (entries.length > 0 || !store.archive.get(sessionId).watched)
            store.archive.set(sessionId, 'archived', false)
          store.archive.set(sessionId, 'watched', true)
          store.afterCommit(() => this.#worktrees.follow(batch))
        },
      }).catch((error: unknown) => this.#log.error({ err: error }, 'watching failed'))
      await delay(RESTART_MS, undefined, { ref: false })
    }
  }
}
