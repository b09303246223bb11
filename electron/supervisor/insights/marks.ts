import { setImmediate as breathe } from 'node:timers/promises'
import type { SessionId, AgentId } from '#shared/ids'
import type { Mark } from '../store/insights'
import type { Store } from '../store/store'
import type { AgentRef } from '../store/table'

const PAGE = 500
const SESSIONS_KEPT = 4

/** The outlines of the transcripts last looked at. A transcript only grows, so only its new entries are read. */
export class Marks {
  readonly #store: Store
  readonly #sessions = new Map<SessionId, Map<AgentId, Mark[]>>()

  constructor(store: Store) {
    this.#store = store
    // An imported session comes back under the same ids after it is deleted.
    store.on('change', ({ sessionId, agentId }) => {
      if (!agentId && this.#sessions.has(sessionId) && !store.filings.find(sessionId))
        this.#sessions.delete(sessionId)
    })
  }

  /** Reads a long transcript a page at a time, so that other work goes on. */
  async load(agent: AgentRef): Promise<readonly Mark[]> {
    const marks = this.#kept(agent)
    for (;;) {
      const page = this.#store.insights.marks(agent.id, marks.length, PAGE)
      marks.push(...page)
      if (page.length < PAGE) return marks
      await breathe()
    }
  }

  #kept({ id, sessionId }: AgentRef): Mark[] {
    const agents = this.#sessions.get(sessionId) ?? new Map<AgentId, Mark[]>()
    this.#sessions.delete(sessionId)
    this.#sessions.set(sessionId, agents)
    for (const stale of [...this.#sessions.keys()].slice(0, -SESSIONS_KEPT)) this.#sessions.delete(stale)
    const marks = agents.get(id) ?? []
    agents.set(id, marks)
    return marks
  }
}
