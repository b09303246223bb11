import { setImmediate } from 'node:timers/promises'
import type { SessionId, AgentId } from '#shared/ids'
import type { EntryOutline } from '../store/insights'
import type { Store } from '../store/store'
import type { AgentRef } from '../store/table'

const PAGE = 500
const SESSIONS_KEPT = 4

/** Caches the outlines of recently viewed transcripts. A transcript only grows, so only new entries are read. */
export class Outlines {
  readonly #store: Store
  readonly #sessions = new Map<SessionId, Map<AgentId, EntryOutline[]>>()

  constructor(store: Store) {
    this.#store = store
    // An imported session comes back under the same ids after it is deleted.
    store.on('change', ({ sessionId, agentId }) => {
      if (!agentId && this.#sessions.has(sessionId) && !store.archive.find(sessionId))
        this.#sessions.delete(sessionId)
    })
  }

  /** Reads a long transcript a page at a time, so that other work goes on. */
  async load(agent: AgentRef): Promise<readonly EntryOutline[]> {
    const outline = this.#kept(agent)
    for (;;) {
      const page = this.#store.insights.outline(agent.id, outline.length, PAGE)
      outline.push(...page)
      if (page.length < PAGE) return outline
      await setImmediate()
    }
  }

  #kept({ id, sessionId }: AgentRef): EntryOutline[] {
    const agents = this.#sessions.get(sessionId) ?? new Map<AgentId, EntryOutline[]>()
    this.#sessions.delete(sessionId)
    this.#sessions.set(sessionId, agents)
    for (const stale of [...this.#sessions.keys()].slice(0, -SESSIONS_KEPT)) this.#sessions.delete(stale)
    const outline = agents.get(id) ?? []
    agents.set(id, outline)
    return outline
  }
}
