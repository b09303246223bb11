import { EventEmitter, once } from 'node:events'
import { isDeepStrictEqual } from 'node:util'
import type { SessionId } from '#shared/ids'
import { isOfType, keepsTrying, LIMITS, type Item, type ItemOf, type ReachedLimit } from '#shared/inbox'
import { coded, type Coded } from '#shared/language/coded'
import { formatCost, type Spending } from '#shared/usage'
import type { SessionRecord } from '../store/sessions'
import type { Store } from '../store/store'
import type { Run, Runs } from '../agents/runs'
import type { SettingsFile } from '../settings/settings'
import type { Watch } from '../agents/watch'
import type { Ledger } from './ledger'

interface Dependencies {
  store: Store
  runs: Runs
  watch: Watch
  ledger: Ledger
  settings: SettingsFile
}

function reasonFor({ limit, used, cap, allowance }: ReachedLimit): Coded {
  if (limit === 'agents') return coded('item.agentLimit', { count: used, allowance })
  const sums = { used: formatCost(used), cap: formatCost(cap), allowance: formatCost(allowance) }
  return coded(limit === 'day' ? 'item.dailyBudget' : 'item.sessionBudget', sums)
}

/**
 * The limits on a session's whole tree and team, and on the day. Reaching one holds the session's requests
 * and asks the user, once for all its agents. It emits `change` when the pause or the daily budget changes.
 */
export class Budgets extends EventEmitter<{ change: [] }> {
  readonly #deps: Dependencies

  constructor(deps: Dependencies) {
    super()
    this.setMaxListeners(0)
    this.#deps = deps
  }

  get spending(): Spending {
    const { store, ledger } = this.#deps
    const { start, spentUsd, ...rest } = ledger.today
    const dailyBudgetUsd = this.#dailyBudget(start)
    const paused = store.spending.isPaused
    return { todayUsd: spentUsd, ...rest, dailyBudgetUsd, paused, plans: ledger.plans }
  }

  budgetOf(id: SessionId): number {
    const session = this.#deps.store.sessions.get(id)
    return Math.max(this.#allowance(session), session.budgetUsd ?? 0)
  }

  /** Whether what the session spends counts against its budget. That of an outside agent must be billed and known. */
  covers(id: SessionId): boolean {
    const { sessions, spending } = this.#deps.store
    return (
      this.#isBilled(id) && (sessions.get(id).capabilities.modelRequests || spending.ofSession(id).length > 0)
    )
  }

  /** An outside session counts as billed only once its agent has reported so. */
  #isBilled(id: SessionId): boolean {
    const { sessions, requests } = this.#deps.store
    return sessions.get(id).capabilities.modelRequests || requests.wasBilled(id) === true
  }

  /** Whether the session must spend nothing more for now, and why. */
  reasonToHold(id: SessionId): 'paused' | 'budget' | undefined {
    if (this.#deps.store.spending.isPaused) return 'paused'
    return (this.#openItem(id) ?? this.#spentBudget(id)) && 'budget'
  }

  /** What a request must wait for, if anything. Ask again once that is over. */
  holdOnRequest(run: Run): Promise<unknown> | undefined {
    const { runs } = this.#deps
    const { sessionId } = run.agent
    if (this.#deps.store.spending.isPaused) {
      return runs.holding(
        run,
        { state: 'waiting', doing: { kind: 'paused' } },
        once(this, 'change', { signal: run.signal }),
      )
    }
    const item = this.#openItem(sessionId) ?? this.#ask(sessionId, this.#spentBudget(sessionId))
    return item && this.#await(run, item)
  }

  /** What the start of another agent must wait for, if anything. Ask again once that is over. */
  holdOnSpawn(run: Run): Promise<unknown> | undefined {
    const { sessionId } = run.agent
    const item =
      this.#openItem(sessionId) ??
      this.#ask(sessionId, this.#spentBudget(sessionId) ?? this.#agentLimitReached(sessionId))
    return item && this.#await(run, item)
  }

  /** Grants what the item offers, on top of what has been used. The day's budget is every session's. */
  extend({ sessionId, input: { limit, allowance } }: ItemOf<'limit'>): void {
    const { store, ledger } = this.#deps
    if (limit === 'agents') {
      store.sessions.update(sessionId, { agentLimit: store.agents.count(sessionId) + allowance })
    } else if (limit === 'day') {
      const { start, spentUsd } = ledger.today
      store.spending.raiseBudget(start, spentUsd + allowance)
      for (const other of store.items.allOpen()) {
        if (other.type === 'limit' && other.input.limit === 'day') store.items.resolve(other, 'allowed')
      }
      store.afterCommit(() => this.emit('change'))
    } else {
      store.sessions.update(sessionId, { budgetUsd: ledger.spentBy(sessionId) + allowance })
    }
  }

  /**
   * Applies changed limits to every session and open item, also if they changed while no supervisor ran.
   * Lowering a limit drops what the user had allowed beyond the old one. Any change to the daily budget does
   * too, since the new setting may be above the old one and still below the raised figure that the user sees.
   */
  applySettings(): void {
    const { store, settings } = this.#deps
    const { sessionBudgetUsd, dailyBudgetUsd, maxAgentsPerSession } = settings.current
    const limits = { session: sessionBudgetUsd, day: dailyBudgetUsd, agents: maxAgentsPerSession }
    const before = store.spending.appliedLimits
    if (isDeepStrictEqual(before, limits)) return
    store.transaction(() => {
      for (const limit of LIMITS) {
        const change = before ? limits[limit] - before[limit] : 0
        if (change < 0 || (change > 0 && limit === 'day')) store.spending.dropRaises(limit)
      }
      store.spending.setAppliedLimits(limits)
      for (const item of store.items.allOpen().filter(isOfType('limit'))) this.#review(item)
    })
  }

  /** Requests in flight and running tools finish. No new request starts. */
  setPaused(paused: boolean): void {
    this.#deps.store.spending.setPaused(paused)
    this.#deps.store.afterCommit(() => this.emit('change'))
  }

  #allowance({ options }: SessionRecord): number {
    return options.maxBudgetUsd ?? this.#deps.settings.current.sessionBudgetUsd
  }

  #dailyBudget(day: number): number {
    const { store, settings } = this.#deps
    return Math.max(settings.current.dailyBudgetUsd, store.spending.raisedBudget(day) ?? 0)
  }

  /** An answer must grant what its card showed, so an outdated item is replaced by a new one and never edited. */
  #review(item: ItemOf<'limit'>): void {
    const { sessionId, input: shown } = item
    const reached =
      this.#spentBudget(sessionId) ??
      (shown.limit === 'agents' ? this.#agentLimitReached(sessionId) : undefined)
    if (reached && isDeepStrictEqual(shown, { ...reached, used: shown.used })) return
    this.#deps.store.items.resolve(item, reached ? 'cancelled' : 'allowed')
    this.#ask(sessionId, reached)
  }

  #spentBudget(id: SessionId): ReachedLimit | undefined {
    const reached = this.#reachedBudget(id)
    return reached && this.#isBilled(id) ? reached : undefined
  }

  #reachedBudget(id: SessionId): ReachedLimit | undefined {
    const { store, ledger, settings } = this.#deps
    const used = ledger.spentBy(id)
    const cap = this.budgetOf(id)
    if (used >= cap)
      return { limit: 'session', used, cap, allowance: this.#allowance(store.sessions.get(id)) }
    const { start, spentUsd: todayUsd } = ledger.today
    const dailyBudgetUsd = this.#dailyBudget(start)
    if (todayUsd < dailyBudgetUsd) return undefined
    return { limit: 'day', used: todayUsd, cap: dailyBudgetUsd, allowance: settings.current.dailyBudgetUsd }
  }

  #agentLimitReached(id: SessionId): ReachedLimit | undefined {
    const { store, settings } = this.#deps
    const allowance = settings.current.maxAgentsPerSession
    const used = store.agents.count(id)
    const cap = Math.max(allowance, store.sessions.get(id).agentLimit ?? 0)
    return used < cap ? undefined : { limit: 'agents', used, cap, allowance }
  }

  #openItem(id: SessionId): Item | undefined {
    return this.#deps.store.items
      .openInSession(id)
      .find((item) => item.kind === 'budget' && !keepsTrying(item))
  }

  #ask(sessionId: SessionId, reached: ReachedLimit | undefined): Item | undefined {
    if (!reached) return undefined
    const { items, sessions } = this.#deps.store
    const lead = { id: sessions.get(sessionId).leadId, sessionId }
    return items.open(lead, { type: 'limit', input: reached, why: reasonFor(reached) })
  }

  #await(run: Run, { id, agentId, sessionId }: Item): Promise<unknown> {
    const { store, runs, watch } = this.#deps
    const settled = watch.until(
      { id: agentId, sessionId },
      run.signal,
      () => store.items.get(id).status !== 'open' || undefined,
    )
    return runs.holding(run, { state: 'waiting', doing: { kind: 'paused-at-limit' } }, settled)
  }
}
