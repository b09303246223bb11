import type { SessionId, AgentId } from '#shared/ids'
import type { EntryOutline } from '../store/insights'
import type { Store } from '../store/store'
import type { AgentRef } from '../store/table'

const SESSIONS_KEPT = 4

/** Caches the outlines of recently viewed transcripts. A transcript only grows, so only new entries are read. */
export class Outlines {
  readonly #store: Store
  readonly #sessions = new Map<SessionId, Map<AgentId, EntryOutline[]>>()

  constructor(store: Store) {
    this.#store = store
  }

  of({ id, sessionId }: AgentRef): readonly EntryOutline[] {
    const agents = this.#sessions.get(sessionId) ?? new Map<AgentId, EntryOutline[]>()
    this.#sessions.delete(sessionId)
    this.#sessions.set(sessionId, agents)
    for (const stale of [...this.#sessions.keys()].slice(0, -SESSIONS_KEPT)) this.#sessions.delete(stale)
    const kept = agents.get(id) ?? []
    const outline = kept.concat(this.#store.insights.outline(id, kept.length))
    agents.set(id, outline)
    return outline
  }
}
