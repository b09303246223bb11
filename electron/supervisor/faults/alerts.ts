import { EventEmitter } from 'node:events'
import { keepsTrying, type AlertCause } from '#shared/faults'
import type { SessionId } from '#shared/ids'
import type { Item } from '#shared/inbox'
import type { Store } from '../../store/store'
import type { AgentRef } from '../../store/table'
import { openFaultItem } from './pauses'

interface Alert {
  item: Item
  /** The address and network that failed. It is not stored, so after a restart only the session is known. */
  path?: string
}

/**
 * The inbox's items for an API that cannot be reached. They hold no request back, and close by themselves
 * at its first answer. It emits `allowed` when one is, which is the word to try again at once.
 */
export class Alerts extends EventEmitter<{ allowed: [] }> {
  readonly #store: Store
  readonly #open = new Map<SessionId, Alert>()

  constructor(store: Store) {
    super()
    this.#store = store
    for (const item of store.items.allOpen().filter(keepsTrying)) this.#open.set(item.sessionId, { item })
    store.on('change', ({ sessionId, itemId }) => {
      if (!itemId || this.#open.get(sessionId)?.item.id !== itemId) return
      const { status } = store.items.get(itemId)
      if (status !== 'open') this.#open.delete(sessionId)
      if (status === 'allowed') this.emit('allowed')
    })
  }

  /** A lost connection is told once, but each session that has never got through is told for itself. */
  raise(agent: AgentRef, path: string, cause: AlertCause, detail: string): void {
    const own = this.#open.get(agent.sessionId)
    if (own) own.path = path
    const isTold = cause === 'unreachable' && [...this.#open.values()].some((alert) => alert.path === path)
    if (own || isTold) return
    const item = openFaultItem(this.#store, agent, { cause, detail })
    this.#store.afterCommit(() => this.#open.set(agent.sessionId, { item, path }))
  }

  clear(sessionId: SessionId, path: string): void {
    for (const alert of [...this.#open.values()]) {
      if (alert.item.sessionId === sessionId || alert.path === path)
        this.#store.items.resolve(alert.item, 'allowed')
    }
  }
}
