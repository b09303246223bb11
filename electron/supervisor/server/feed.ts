import { EventEmitter } from 'node:events'
import { isDeepStrictEqual } from 'node:util'
import type { AgentId, ItemId, SessionId } from '#shared/ids'
import type { AppInfo, Change, Overview, RowChange, Rows } from '#shared/protocol'
import type { Agent } from '#shared/sessions'
import type { Store } from '../store/store'
import type { StoreChange } from '../store/table'
import type { Runs } from '../agents/runs'
import type { Views } from '../agents/views'

/** Long enough to fold a burst of commits into one change, too short for anyone to notice. */
const BATCH_MS = 20

/**
 * Turns commits into numbered changes. It does no work while nobody listens. Until a listener takes an
 * overview, a change holds only sessions, which is all that `sessions.wait` needs. Other machines' changes
 * are numbered along with these, and emitted as `relayed`.
 */
export class Feed extends EventEmitter<{ change: [Change]; relayed: [Change] }> {
  readonly #store: Store
  readonly #views: Views
  readonly #app: () => AppInfo
  /** Each live session's agents as the listeners know them, so that only those that differ are sent. */
  readonly #sent = new Map<SessionId, Map<AgentId, Agent>>()
  readonly #dirty = new Set<SessionId>()
  readonly #dirtyItems = new Map<ItemId, SessionId>()
  /** The first change that can hold each session's last commit. It is kept once a peer may come back to ask. */
  #changedIn: Map<SessionId, number> | undefined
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
  overview(others: Rows[]): Overview {
    this.flush()
    const own = { ...this.#snapshot(this.#store.archive.live()), items: this.#store.items.allOpen() }
    if (others.length === 0) return own
    const all = [own, ...others]
    const oldestFirst = (a: { createdAt: number }, b: { createdAt: number }): number =>
      a.createdAt - b.createdAt
    return {
      ...own,
      sessions: all.flatMap(({ sessions }) => sessions).sort(oldestFirst),
      agents: all.flatMap(({ agents }) => agents),
      items: all.flatMap(({ items }) => items).sort(oldestFirst),
    }
  }

  /** For a peer: the sessions that changed after `seq`, or else all, and those of its `open` items that have closed. */
  ownOverview(seq: number | undefined, open: string[]): Overview & RowChange {
    this.flush()
    const { archive, items } = this.#store
    const changedIn = (this.#changedIn ??= new Map<SessionId, number>())
    const ids =
      seq === undefined ? archive.live() : [...changedIn].flatMap(([id, at]) => (at > seq ? [id] : []))
    const { live = [], archived, deleted } = Object.groupBy(ids, (id) => this.#placeOf(id))
    const closed = open
      .flatMap((id) => items.find(id as ItemId) ?? [])
      .filter(({ status }) => status !== 'open')
    const opened = live.flatMap((id) => items.openInSession(id))
    return { ...this.#snapshot(live), items: [...closed, ...opened], archived, deleted }
  }

  relay(change: RowChange): void {
    const { sessions, agents, items, archived = [], deleted = [] } = change
    if ([sessions, agents, items, archived, deleted].some(({ length }) => length > 0))
      this.emit('relayed', { ...change, seq: ++this.#seq })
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
      const place = this.#placeOf(sessionId)
      this.#changedIn?.set(sessionId, change.seq)
      if (place !== 'live') {
        ;(change[place] ??= []).push(sessionId)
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

  #snapshot(ids: SessionId[]): Omit<Overview, 'items'> {
    this.#hasOverviewListener = true
    const views = ids.map((id) => this.#views.session(id))
    for (const { session, agents } of views) this.#remember(session.id, agents)
    return {
      seq: this.#seq,
      app: this.#app(),
      sessions: views.map(({ session }) => session),
      agents: views.flatMap(({ agents }) => agents),
    }
  }

  #placeOf(id: SessionId): 'live' | 'archived' | 'deleted' {
    const metadata = this.#store.archive.find(id)
    return metadata ? (metadata.archived ? 'archived' : 'live') : 'deleted'
  }

  #remember(sessionId: SessionId, agents: Agent[]): void {
    this.#sent.set(sessionId, new Map(agents.map((agent) => [agent.id, agent])))
  }

  #mark({ sessionId, itemId }: StoreChange): void {
    this.#changedIn?.set(sessionId, this.#seq + 1)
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
