import { EventEmitter } from 'node:events'
import { isDeepStrictEqual } from 'node:util'
import type { AgentId, ItemId, SessionId } from '#shared/ids'
import type { AppInfo, Change, Overview } from '#shared/protocol'
import type { Agent } from '#shared/sessions'
import type { Store } from '../store/store'
import type { StoreChange } from '../store/table'
import type { Runs } from '../agents/runs'
import type { Views } from '../agents/views'

/** Long enough to fold a burst of commits into one change, too short for anyone to notice. */
const BATCH_MS = 20

/**
 * Turns commits into numbered changes. It does no work while nobody listens. Until a listener takes an
 * overview, a change holds only sessions, which is all that `sessions.wait` needs.
 */
export class Feed extends EventEmitter<{ change: [Change] }> {
  readonly #store: Store
  readonly #views: Views
  readonly #app: () => AppInfo
  /** Each live session's agents as the listeners know them, so that only those that differ are sent. */
  readonly #sent = new Map<SessionId, Map<AgentId, Agent>>()
  readonly #dirty = new Set<SessionId>()
  readonly #dirtyItems = new Map<ItemId, SessionId>()
  #hasOverviewListener = false
  #appChanged = false
  #timer: NodeJS.Timeout | undefined
  #seq = 0

  constructor(store: Store, runs: Runs, views: Views, app: () => AppInfo) {
    super()
    this.setMaxListeners(0)
    this.#store = store
    this.#views = views
    this.#app = app
    store.on('change', (change) => this.#mark(change))
    runs.on('change', ({ sessionId }) => this.#mark({ sessionId }))
  }

  /** Take it and start listening in the same tick, and no change is missed or repeated. */
  overview(): Overview {
    this.flush()
    this.#hasOverviewListener = true
    const views = this.#views.sessions()
    for (const { session, agents } of views) this.#remember(session.id, agents)
    return {
      seq: this.#seq,
      app: this.#app(),
      sessions: views.map(({ session }) => session),
      agents: views.flatMap(({ agents }) => agents),
      items: this.#store.items.allOpen(),
    }
  }

  appChanged(): void {
    if (!this.#hasListeners() || !this.#hasOverviewListener) return
    this.#appChanged = true
    this.#schedule()
  }

  flush(): void {
    if (!this.#timer) return
    clearTimeout(this.#timer)
    this.#timer = undefined
    const change: Change = { seq: ++this.#seq, sessions: [], agents: [], items: [] }
    for (const sessionId of this.#dirty) {
      const metadata = this.#store.archive.find(sessionId)
      if (!metadata || metadata.archived) {
        ;(change[metadata ? 'archived' : 'deleted'] ??= []).push(sessionId)
        this.#sent.delete(sessionId)
        continue
      }
      const { session, agents } = this.#views.session(sessionId)
      change.sessions.push(session)
      if (!this.#hasOverviewListener) continue
      const sent = this.#sent.get(sessionId)
      change.agents.push(...agents.filter((agent) => !isDeepStrictEqual(agent, sent?.get(agent.id))))
      this.#remember(sessionId, agents)
    }
    const live = new Set(change.sessions.map(({ id }) => id))
    for (const [id, sessionId] of this.#dirtyItems) {
      if (live.has(sessionId)) change.items.push(this.#store.items.get(id))
    }
    if (this.#appChanged) change.app = this.#app()
    this.#dirty.clear()
    this.#dirtyItems.clear()
    this.#appChanged = false
    this.emit('change', change)
  }

  #remember(sessionId: SessionId, agents: Agent[]): void {
    this.#sent.set(sessionId, new Map(agents.map((agent) => [agent.id, agent])))
  }

  #mark({ sessionId, itemId }: StoreChange): void {
    if (!this.#hasListeners()) return
    this.#dirty.add(sessionId)
    if (itemId && this.#hasOverviewListener) this.#dirtyItems.set(itemId, sessionId)
    this.#schedule()
  }

  /** Also drops the record of what was sent, once the last listener is gone. */
  #hasListeners(): boolean {
    if (this.listenerCount('change') > 0) return true
    this.#hasOverviewListener = false
    this.#sent.clear()
    return false
  }

  #schedule(): void {
    this.#timer ??= setTimeout(() => this.flush(), BATCH_MS)
  }
}
