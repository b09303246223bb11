import { once } from 'node:events'
import { billedParts, tokensOf } from '#shared/billing'

import type { Fault } from '#shared/faults'
import { describeModel, type Effort } from '#shared/models'
import { allTokens } from '#shared/usage'
import type { RequestReport, RequestOptions, Ticket } from '../../runtimes/native-host'
import type { Store } from '../store/store'
import type { Run, Runs } from '../agents/runs'
import { baseUrlOf, hostOf, type Credentials } from '../credentials/credentials'
import { BackOff, type Route } from './back-off'
import type { Permit } from './outage'
import { Fallbacks } from './fallbacks'
import { Pauses } from './fault-items'
import { RequestSlots } from './request-slots'
import type { SettingsFile } from '../settings/settings'
import type { Budgets } from '../spending/budgets'
import type { Ledger } from '../spending/ledger'

interface Dependencies {
  store: Store
  runs: Runs
  budgets: Budgets
  ledger: Ledger
  handover: { isRequested: boolean; holdOnRequest: (run: Run) => Promise<unknown> | undefined }
  credentials: Credentials
  settings: SettingsFile
}

interface Admission {
  route: Route
  /** The model that was asked for. The route's differs while a fallback stands in. */
  wanted: string
  effort: Effort | null
  /** Set if the API has been failing, and this request is one of those that test it. */
  permit: Permit | undefined
  release: () => void
}

interface InFlight extends Admission {
  run: Run
  ticket: Ticket
  /** A classifier's or a search's request says nothing about the size of the agent's context. */
  isSide: boolean
  startedAt: number
  ending?: { fault: Fault | undefined }
}

/** Admits model requests (a key, a working API, a slot, the budget) and accounts for them. */
export class Requests {
  readonly #deps: Dependencies
  readonly #slots: RequestSlots
  readonly #backOff: BackOff
  readonly #pauses: Pauses
  readonly #fallbacks = new Fallbacks()
  readonly #inFlight = new Map<number, InFlight>()
  #lastId = 0

  constructor(deps: Dependencies) {
    this.#deps = deps
    this.#slots = new RequestSlots(() => deps.settings.current.maxConcurrentRequests)
    deps.settings.on('change', () => this.#slots.serve())
    this.#backOff = new BackOff(deps)
    this.#pauses = new Pauses(deps)
  }

  async begin(run: Run, options: RequestOptions): Promise<Ticket> {
    // A side request is not held for an upgrade, since a running call may depend on it.
    const upgrade = options.side ? undefined : this.#deps.handover.holdOnRequest(run)
    if (upgrade) await upgrade
    if (!this.#deps.settings.hasBeenRead) {
      const readable = once(this.#deps.settings, 'read', { signal: run.signal })
      await this.#deps.runs.holding(
        run,
        { state: 'needs-input', doing: { kind: 'settings-unreadable' } },
        readable,
      )
    }
    return this.#issue(run, options, await this.#admit(run, options))
  }

  /** A ticket, unless `begin` would have anything to wait for or to ask. */
  async beginAtOnce(run: Run, options: RequestOptions): Promise<Ticket | undefined> {
    const { handover, settings, budgets } = this.#deps
    const { sessionId } = run.agent
    if (handover.isRequested || !settings.hasBeenRead || !this.#slots.hasRoom) return undefined
    if (this.#pauses.holds(sessionId) || budgets.reasonToHold(sessionId)) return undefined
    const plan = this.#plan(run, options)
    if (!plan || !this.#backOff.admits(run, plan.route, undefined)) return undefined
    const release = await this.#slots.acquire(sessionId, run.signal)
    return this.#issue(run, options, { ...plan, permit: undefined, release })
  }

  #issue(run: Run, options: RequestOptions, admission: Admission): Ticket {
    const { route, effort } = admission
    const model = describeModel(route.modelId, this.#deps.settings.current.models)
    const ticket = { ...route, id: ++this.#lastId, model, effort }
    const isSide = options.side ?? false
    this.#inFlight.set(ticket.id, { ...admission, run, ticket, isSide, startedAt: Date.now() })
    run.requests++
    if (options.activity) this.#deps.runs.setHold(run, { state: 'working', doing: options.activity })
    return ticket
  }

  /** A reply may stream for minutes, and the inbox must not say meanwhile that the API is out of reach. */
  responded(ticketId: number): void {
    const request = this.#inFlight.get(ticketId)
    if (request) this.#backOff.answered(request.run, request.route)
  }

  /** If the store cannot take the report, this throws, and may be called again with it. */
  async end(ticketId: number, report: RequestReport): Promise<void> {
    const { runs, store } = this.#deps
    const request = this.#inFlight.get(ticketId)
    if (!request) return
    const { run, route, permit, isSide, release } = request
    // Before the slot is free, or the next in the queue would run into the same fault.
    request.ending ??= { fault: this.#backOff.record(run, route, permit, report) }
    const { fault } = request.ending
    // The slot is freed in the tick of the commit, so that the next in the queue finds the cost counted.
    const write = (): void => {
      release()
      this.#commit(request, report, fault)
    }
    try {
      this.#backOff.save(run, route, permit, report)
      // A fault may pause the session, which must be known before another of its requests ends.
      if (fault) write()
      else await store.grouped(write)
    } finally {
      release()
    }
    this.#inFlight.delete(ticketId)
    run.requests--
    if (isSide) runs.setHold(run, null)
    else runs.stream(run, null)
  }

  /** Drops what a dead worker will never report. */
  forget(run: Run): void {
    for (const [id, request] of this.#inFlight) if (request.run === run) this.#inFlight.delete(id)
  }

  /** Tokens are counted even for a run that was stopped meanwhile, since they were billed. */
  #commit(
    { run, ticket, wanted, isSide, startedAt }: InFlight,
    { usage, entries }: RequestReport,
    fault: Fault | undefined,
  ): void {
    const { store, ledger } = this.#deps
    store.transaction(() => {
      if (usage) {
        ledger.charge(run.agent, billedParts(usage, ticket.modelId), startedAt)
        if (!isSide) store.agents.update(run.agent, { contextTokens: allTokens(tokensOf(usage)) })
      }
      if (run.signal.aborted) return
      const notices = entries.length > 0 ? this.#fallbacks.notices(run, wanted, ticket.modelId) : []
      store.transcripts.append(run.agent, [...notices, ...entries])
      if (entries.length > 0)
        store.afterCommit(() => this.#fallbacks.answered(run, wanted, ticket.modelId, startedAt))
      if (fault && !fault.passes) this.#pauses.open(run.agent, ticket, fault)
    })
  }

  /** After any wait it starts over, since the key, the model and the API's health may all have changed. */
  async #admit(run: Run, options: RequestOptions): Promise<Admission> {
    const { budgets } = this.#deps
    for (let permit: Permit | undefined; ;) {
      const freeSlot = await this.#takeSlot(run)
      const release = (): void => {
        freeSlot()
        permit?.release()
      }
      try {
        // Checked with the slot in hand, because others may have spent the budget while this one queued.
        const hold = this.#pauses.holdOn(run) ?? budgets.holdOnRequest(run)
        const plan = hold ? undefined : this.#plan(run, options)
        if (plan && this.#backOff.admits(run, plan.route, permit)) return { ...plan, permit, release }
        release()
        permit = undefined
        if (plan) permit = await this.#backOff.wait(run, plan.route)
        else await (hold ?? this.#askForKey(run))
      } catch (error) {
        release()
        throw error
      }
    }
  }

  #takeSlot(run: Run): Promise<() => void> {
    const queued = !this.#slots.hasRoom
    const slot = this.#slots.acquire(run.agent.sessionId, run.signal)
    return queued
      ? this.#deps.runs.holding(run, { state: 'queued', doing: { kind: 'awaiting-slot' } }, slot)
      : slot
  }

  /** Undefined without a key. */
  #plan(run: Run, options: RequestOptions): Pick<Admission, 'route' | 'wanted' | 'effort'> | undefined {
    const { store, credentials, settings } = this.#deps
    const session = store.sessions.get(run.agent.sessionId)
    const endpoint = credentials.endpointOf(session)
    if (!endpoint) return undefined
    const agent = store.agents.get(run.agent.id)
    const wanted = options.model ?? agent.model
    // One with too small a window would cost the agent its conversation, to a compaction.
    const fallbacks = (options.fallbacks ?? []).filter(
      (id) => describeModel(id, settings.current.models).contextTokens > agent.contextTokens,
    )
    const [modelId = wanted, ...alternatives] = this.#fallbacks.order(run, wanted, fallbacks)
    const route = this.#backOff.choose({ ...endpoint, modelId, alternatives, network: options.network ?? '' })
    return { route, wanted, effort: options.effort ?? agent.effort }
  }

  /** After a restart there may be no key until a client brings one. Pausing loses less than failing. */
  async #askForKey(run: Run): Promise<void> {
    const { store, credentials } = this.#deps
    await credentials.awaitDefault()
    run.signal.throwIfAborted()
    const detail = hostOf(baseUrlOf(store.sessions.get(run.agent.sessionId)))
    this.#pauses.open(run.agent, undefined, { cause: 'no-key', detail })
  }
}
