import { EventEmitter, once } from 'node:events'
import { PAUSE_REMEDIES, PAUSE_TITLES, pauseOf, type Pause } from '#shared/faults'
import type { ItemId, SessionId } from '#shared/ids'
import type { Item } from '#shared/inbox'
import type { Store } from '../../store/store'
import type { AgentRef } from '../../store/table'
import type { Run, Runs } from '../agents/runs'
import type { Credentials } from '../credentials'

interface Dependencies {
  store: Store
  runs: Runs
  credentials: Credentials
}

interface Paused {
  item: Item
  /** The key that was refused. It is not stored, so after a restart any key that arrives is worth a try. */
  apiKey?: string
}

/**
 * The sessions that wait for the user to mend something at the API. Each has one open item, and makes no
 * request while it does. Allowing any of these items resumes them all, since they mostly share their cause.
 */
export class Pauses extends EventEmitter<{ lifted: [] }> {
  readonly #deps: Dependencies
  readonly #paused = new Map<SessionId, Paused>()

  constructor(deps: Dependencies) {
    super()
    this.setMaxListeners(0)
    this.#deps = deps
    const { store, credentials } = deps
    for (const item of store.items.allOpen().filter(pauseOf)) this.#paused.set(item.sessionId, { item })
    store.on('change', ({ sessionId, itemId }) => {
      if (itemId) this.#review(sessionId, itemId)
    })
    credentials.on('change', () => {
      this.#resume(({ item, apiKey }) => this.#keyOf(item.sessionId) !== apiKey)
    })
    // This supervisor may have a key that the last one lacked.
    this.#resume(({ item }) => pauseOf(item)?.cause === 'no-key')
  }

  /** What a request must wait for, if anything. Ask again once that is over. */
  holdOn(run: Run): Promise<unknown> | undefined {
    const paused = this.#paused.get(run.agent.sessionId)
    const pause = paused && pauseOf(paused.item)
    if (!pause) return undefined
    const hold = { state: 'waiting', doing: { kind: pause.cause } } as const
    return this.#deps.runs.holding(run, hold, once(this, 'lifted', { signal: run.signal }))
  }

  open(agent: AgentRef, apiKey: string | undefined, { cause, detail }: Omit<Pause, 'limit'>): void {
    const { store } = this.#deps
    const { sessionId } = agent
    // The key may have been replaced while the request was under way.
    if (this.#paused.has(sessionId) || this.#keyOf(sessionId) !== apiKey) return
    const item = store.items.open(agent, {
      kind: 'budget',
      callId: '',
      tool: '',
      input: { limit: 'api', cause, detail } satisfies Pause,
      reason: `${PAUSE_TITLES[cause]} (${detail}). ${PAUSE_REMEDIES[cause]}`,
    })
    store.afterCommit(() => this.#paused.set(sessionId, { item, apiKey }))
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

  #keyOf(id: SessionId): string | undefined {
    return this.#deps.credentials.endpointOf(this.#deps.store.sessions.get(id))?.apiKey
  }
}
