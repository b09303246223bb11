import { EventEmitter } from 'node:events'
import { isDeepStrictEqual } from 'node:util'
import type { AgentId, ItemId, SessionId } from '#shared/ids'
import {
  END_OF_TIME,
  PAGE_SESSIONS,
  type AppInfo,
  type Change,
  type Overview,
  type PeerOverview,
  type RowChange,
} from '#shared/protocol'
import type { Agent, Session } from '#shared/sessions'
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
  /** Each running session's agents, which every listener has, so that only those that differ are sent. */
  readonly #sent = new Map<SessionId, Map<AgentId, Agent>>()
  readonly #dirty = new Set<SessionId>()
  readonly #dirtyItems = new Map<ItemId, SessionId>()
  /** The first change that can hold each session's last commit. It is kept once a peer may come back to ask. */
  #changedIn: Map<SessionId, number> | undefined
  #total = 0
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
  overview(finished: number, held: readonly string[]): Overview {
    this.flush()
    const { liveView } = this.#store
    const { ids, since } = liveView.finished(END_OF_TIME, finished)
    return { ...this.#snapshot([...liveView.unfinished(), ...ids, ...held]), since }
  }

  /** For a peer: the sessions that changed after `seq`, or else a first overview, and those of its `open` items that have closed. */
  ownOverview(seq: number | undefined, open: string[], held: string[]): Omit<PeerOverview, 'run' | 'build'> {
    const changedIn = (this.#changedIn ??= new Map<SessionId, number>())
    const overview =
      seq === undefined ? this.overview(PAGE_SESSIONS, held) : this.#changesAfter(seq, changedIn)
    const closed = open
      .flatMap((id) => this.#store.items.find(id as ItemId) ?? [])
      .filter(({ status }) => status !== 'open')
    return { ...overview, items: [...closed, ...overview.items] }
  }

  relay(change: RowChange): void {
    const { sessions, agents, items, archived = [], deleted = [], totals } = change
    if (totals || [sessions, agents, items, archived, deleted].some(({ length }) => length > 0))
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
    const unknown = this.#hasOverviewListener ? [...this.#dirty].filter((id) => !this.#sent.has(id)) : []
    if (unknown.length > 0) for (const id of this.#store.liveView.withTries(unknown)) this.#dirty.add(id)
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
      this.#remember(session, agents)
    }
    if (unknown.length > 0 || change.archived || change.deleted) {
      const before = this.#total
      this.#total = this.#store.liveView.total()
      if (this.#total !== before) change.totals = { '': this.#total }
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

  #changesAfter(seq: number, changedIn: Map<SessionId, number>): Omit<PeerOverview, 'run' | 'build'> {
    this.flush()
    const ids = [...changedIn].flatMap(([id, at]) => (at > seq ? [id] : []))
    const { live = [], archived, deleted } = Object.groupBy(ids, (id) => this.#placeOf(id))
    // It vouches for no page, and the peer keeps those that it has.
    return { ...this.#snapshot(live), since: END_OF_TIME, archived, deleted }
  }

  #snapshot(ids: string[]): Omit<Overview, 'since'> {
    this.#hasOverviewListener = true
    const rows = this.#views.rows(ids)
    const agents = Map.groupBy(rows.agents, ({ sessionId }) => sessionId)
    for (const session of rows.sessions) this.#remember(session, agents.get(session.id) ?? [])
    this.#total = this.#store.liveView.total()
    return { ...rows, seq: this.#seq, app: this.#app(), totals: { '': this.#total } }
  }

  #placeOf(id: SessionId): 'live' | 'archived' | 'deleted' {
    const metadata = this.#store.archive.find(id)
    return metadata ? (metadata.archived ? 'archived' : 'live') : 'deleted'
  }

  #remember({ id, running }: Session, agents: Agent[]): void {
    if (running) this.#sent.set(id, new Map(agents.map((agent) => [agent.id, agent])))
    else this.#sent.delete(id)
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
