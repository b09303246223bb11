import { EventEmitter, once } from 'node:events'
import { isDeepStrictEqual } from 'node:util'
import type { Pause, AlertCause } from '#shared/faults'
import type { ItemId, SessionId, AgentId } from '#shared/ids'
import { isOfType, keepsTrying, pauseCause, type ItemOf, type Item } from '#shared/inbox'
import { coded, word, type Value } from '#shared/language/coded'
import type { Endpoint } from '../../runtimes/native-host'
import type { Run, Runs } from '../agents/runs'
import type { Credentials } from '../credentials/credentials'
import type { Store } from '../store/store'
import type { AgentRef } from '../store/table'

export interface Dependencies {
  store: Store
  runs: Runs
  credentials: Credentials
}

interface Paused {
  item: ItemOf<'pause'>
  /** The key and headers that were refused. They are not stored, so after a restart any are worth a try. */
  endpoint?: Endpoint
}

function openFaultItem(store: Store, agent: AgentRef, { cause, detail }: Pause): ItemOf<'pause'> {
  return store.items.open(agent, {
    type: 'pause',
    input: { limit: 'api', cause, detail: word(detail), coded: detail },
    why: coded('item.pause', { title: coded(`pause.${cause}`), detail, remedy: coded(`remedy.${cause}`) }),
  })
}

/**
 * Sessions that wait for the user to fix a key, credit or the like. Each has one open item, and makes no request
 * meanwhile. Allowing any of these items resumes them all, since they usually share a cause.
 */
export class Pauses extends EventEmitter<{ lifted: [] }> {
  readonly #deps: Dependencies
  readonly #paused = new Map<SessionId, Paused>()

  constructor(deps: Dependencies) {
    super()
    this.setMaxListeners(0)
    this.#deps = deps
    const { store, credentials } = deps
    for (const item of store.items.allOpen().filter(isOfType('pause'))) {
      if (!keepsTrying(item)) this.#paused.set(item.sessionId, { item })
    }
    store.on('change', ({ sessionId, itemId }) => {
      if (itemId) this.#review(sessionId, itemId)
    })
    credentials.on('change', () =>
      this.#resume(({ item, endpoint }) => !this.#stillUses(item.sessionId, endpoint)),
    )
    // This supervisor may have a key that the last one lacked.
    this.#resume(({ item }) => item.input.cause === 'no-key')
  }

  /** What a request must wait for, if anything. Ask again once that is over. */
  holdOn(run: Run): Promise<unknown> | undefined {
    const paused = this.#paused.get(run.agent.sessionId)
    if (!paused) return undefined
    const hold = { state: 'waiting', doing: { kind: paused.item.input.cause } } as const
    return this.#deps.runs.holding(run, hold, once(this, 'lifted', { signal: run.signal }))
  }

  holds(id: SessionId): boolean {
    return this.#paused.has(id)
  }

  open(agent: AgentRef, endpoint: Endpoint | undefined, pause: Pause): void {
    const { store } = this.#deps
    const { sessionId } = agent
    // The key may have been replaced while the request was under way.
    if (this.#paused.has(sessionId) || !this.#stillUses(sessionId, endpoint)) return
    const item = openFaultItem(store, agent, pause)
    store.afterCommit(() => this.#paused.set(sessionId, { item, endpoint }))
  }

  #review(sessionId: SessionId, itemId: ItemId): void {
    if (this.#paused.get(sessionId)?.item.id !== itemId) return
    const { status } = this.#deps.store.items.get(itemId)
    if (status === 'open') return
    this.#paused.delete(sessionId)
    this.emit('lifted')
    if (status === 'allowed') this.#resume(() => true)
  }

  #resume(isChosen: (paused: Paused) => boolean): void {
    const { store } = this.#deps
    const chosen = [...this.#paused.values()].filter(isChosen)
    if (chosen.length === 0) return
    store.transaction(() => {
      store.afterCommit(() => {
        for (const { item } of chosen) this.#paused.delete(item.sessionId)
        this.emit('lifted')
      })
      for (const { item } of chosen) {
        if (store.items.get(item.id).status === 'open') store.items.resolve(item, 'allowed')
      }
    })
  }

  #stillUses(id: SessionId, endpoint: Endpoint | undefined): boolean {
    const now = this.#deps.credentials.endpointOf(this.#deps.store.sessions.get(id))
    return now?.apiKey === endpoint?.apiKey && isDeepStrictEqual(now?.headers, endpoint?.headers)
  }
}

interface Alert {
  item: Item
  /** What failed: an address, a route or one agent's request. It is not stored, so a restart forgets it. */
  scope?: string
}

/**
 * Inbox items for an API that is unreachable or keeps failing. They hold no request back, and close by
 * themselves. It emits `allowed` when the user asks to retry at once.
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

  /** An outage is reported once, but a bad address is reported for each session. */
  raise(agent: AgentRef, scope: string, cause: AlertCause, detail: Value): void {
    const own = this.#open.get(agent.sessionId)
    if (own?.item.agentId === agent.id) own.scope = scope
    const isReported =
      cause !== 'bad-address' && [...this.#open.values()].some((alert) => alert.scope === scope)
    if (own || isReported) return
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

  /** A request succeeded. That closes no alert for another model, or for another agent's own failure. */
  served(agentId: AgentId, route: string): void {
    this.#close(({ item, scope }) => item.agentId === agentId || scope === route)
  }

  #close(isOver: (alert: Alert) => boolean): void {
    for (const { item } of [...this.#open.values()].filter(isOver)) this.#store.items.resolve(item, 'allowed')
  }
}
