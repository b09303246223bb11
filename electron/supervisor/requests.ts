import { once } from 'node:events'
import { costOf, describeModel, resolveModel, WEB_SEARCH_USD } from '#shared/models'
import { promptTokens } from '#shared/usage'
import type { Endpoint, RequestReport, RequestWish, Ticket } from '../engine/host'
import type { Store } from '../store/store'
import type { Run, Runs } from './agents/runs'
import type { Credentials } from './credentials'
import type { Environments } from './environments'
import { RequestSlots } from './request-slots'
import type { SettingsFile } from './settings'
import type { Budgets } from './spending/budgets'
import type { Ledger } from './spending/ledger'

interface Dependencies {
  store: Store
  runs: Runs
  budgets: Budgets
  ledger: Ledger
  credentials: Credentials
  environments: Environments
  settings: SettingsFile
}

interface InFlight {
  run: Run
  ticket: Ticket
  /** A classifier's or a search's request says nothing about the size of the agent's context. */
  isSide: boolean
  startedAt: number
  release: () => void
}

/** Admits model requests (a key, the budget, a slot) and accounts for them. */
export class Requests {
  readonly #deps: Dependencies
  readonly #slots: RequestSlots
  readonly #inFlight = new Map<number, InFlight>()
  #lastId = 0

  constructor(deps: Dependencies) {
    this.#deps = deps
    this.#slots = new RequestSlots(() => deps.settings.current.maxConcurrentRequests)
  }

  async begin(run: Run, wish: RequestWish): Promise<Ticket> {
    const { store, environments, credentials, settings } = this.#deps
    const session = store.sessions.get(run.agent.sessionId)
    const endpoint = credentials.endpointOf(session) ?? (await this.#awaitKey(run))
    const release = await this.#admit(run)
    const { models } = settings.current
    const agent = store.agents.get(run.agent.id)
    const wished =
      wish.model === undefined ? undefined : resolveModel(wish.model, models, environments.of(session))
    const modelId = wished ?? agent.model
    const isSide = wish.side ?? false
    const effort = wish.effort ?? agent.effort
    const ticket = { ...endpoint, id: ++this.#lastId, modelId, model: describeModel(modelId, models), effort }
    this.#inFlight.set(ticket.id, { run, ticket, isSide, startedAt: Date.now(), release })
    if (wish.activity) this.#deps.runs.setHold(run, { state: 'working', activity: wish.activity })
    return ticket
  }

  /** Tokens are counted even for a run that was stopped meanwhile, since they were billed. */
  end(ticketId: number, { tokens, webSearches = 0, entries }: RequestReport): void {
    const { store, runs, ledger } = this.#deps
    const request = this.#inFlight.get(ticketId)
    if (!request) return
    const { run, ticket, isSide, startedAt, release } = request
    this.#inFlight.delete(ticketId)
    release()
    store.transaction(() => {
      if (tokens) {
        const cost = costOf(tokens, ticket.model)
        const costUsd = cost === null ? null : cost + webSearches * WEB_SEARCH_USD
        store.agents.charge(run.agent, {
          ...tokens,
          costUsd,
          model: ticket.modelId,
          startedAt,
          endedAt: Date.now(),
        })
        store.afterCommit(() => {
          ledger.add(run.agent.sessionId, { ...tokens, costUsd })
        })
        if (!isSide)
          store.agents.update(run.agent, { contextTokens: promptTokens(tokens) + tokens.outputTokens })
      }
      if (!run.signal.aborted) store.transcripts.append(run.agent, entries)
    })
    if (isSide) runs.setHold(run, null)
    else runs.stream(run, null)
  }

  /** Drops what a dead worker will never report. */
  forget(run: Run): void {
    for (const [id, request] of this.#inFlight) if (request.run === run) this.#inFlight.delete(id)
  }

  async #admit(run: Run): Promise<() => void> {
    const { runs, budgets } = this.#deps
    for (;;) {
      const queued = !this.#slots.hasRoom
      const slot = this.#slots.acquire(run.agent.sessionId, run.signal)
      const release = await (queued
        ? runs.holding(run, { state: 'queued', activity: 'Waiting for a request slot' }, slot)
        : slot)
      // Checked with the slot in hand, because others may have spent the budget while this one queued.
      const hold = budgets.holdOnRequest(run)
      if (!hold) return release
      release()
      await hold
    }
  }

  /** After a restart there may be no key until a client brings one. Pausing loses less than failing. */
  async #awaitKey(run: Run): Promise<Endpoint> {
    const { store, runs, credentials } = this.#deps
    await credentials.findDefault()
    for (;;) {
      const endpoint = credentials.endpointOf(store.sessions.get(run.agent.sessionId))
      if (endpoint) return endpoint
      const arrival = once(credentials, 'change', { signal: run.signal })
      await runs.holding(run, { state: 'needs-input', activity: 'Needs an API key to go on' }, arrival)
    }
  }
}
