import { EventEmitter } from 'node:events'
import type { AlertCause } from '#shared/faults'
import type { AgentId, SessionId } from '#shared/ids'
import { keepsTrying, pauseCause, type Item } from '#shared/inbox'
import type { Store } from '../store/store'
import type { AgentRef } from '../store/table'
import { openFaultItem } from './pauses'

interface Alert {
  item: Item
  /** What failed: an address, a route or one agent's request. It is not stored, so a restart forgets it. */
  scope?: string
}

/**
 * The inbox's items for an API that cannot be reached or keeps failing. They hold no request back, and close
 * by themselves. It emits `allowed` when one is, which is the word to try again at once.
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

  /** An outage is told once, but each session that has never got through is told for itself. */
  raise(agent: AgentRef, scope: string, cause: AlertCause, detail: string): void {
    const own = this.#open.get(agent.sessionId)
    if (own?.item.agentId === agent.id) own.scope = scope
    const isTold = cause !== 'bad-address' && [...this.#open.values()].some((alert) => alert.scope === scope)
    if (own || isTold) return
    const item = openFaultItem(this.#store, agent, { cause, detail })
    this.#store.afterCommit(() => this.#open.set(agent.sessionId, { item, scope }))
  }

  /** The address has answered, if only with an error. */
  reached(sessionId: SessionId, path: string): void {
    this.#close(
      ({ item, scope }) =>
        pauseCause(item) !== 'keeps-failing' && (item.sessionId === sessionId || scope === path),
    )
  }

  /** A request was taken. That says nothing of another model's, or of one that fails by itself. */
  served(agentId: AgentId, route: string): void {
    this.#close(({ item, scope }) => item.agentId === agentId || scope === route)
  }

  #close(isOver: (alert: Alert) => boolean): void {
    for (const { item } of [...this.#open.values()].filter(isOver)) this.#store.items.resolve(item, 'allowed')
  }
}
