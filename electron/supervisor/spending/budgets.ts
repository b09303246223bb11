import { EventEmitter, once } from 'node:events'
import { keepsTrying } from '#shared/faults'
import type { SessionId } from '#shared/ids'
import type { Item } from '#shared/inbox'
import { plural } from '#shared/text'
import { formatCost, type Spending } from '#shared/usage'
import type { Store } from '../../store/store'
import type { Run, Runs } from '../agents/runs'
import type { SettingsFile } from '../settings'
import type { Watch } from '../watch'
import type { Ledger } from './ledger'

/** A limit that has been reached. A budget item's input is `{limit}`. */
interface Reached {
  limit: 'session' | 'day' | 'agents'
  reason: string
}

interface Dependencies {
  store: Store
  runs: Runs
  watch: Watch
  ledger: Ledger
  settings: SettingsFile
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
    const { store, ledger, settings } = this.#deps
    const { start, spentUsd, isEstimate } = ledger.today
    const dailyBudgetUsd = Math.max(settings.current.dailyBudgetUsd, store.spending.raisedBudget(start) ?? 0)
    return { todayUsd: spentUsd, isEstimate, dailyBudgetUsd, paused: store.spending.isPaused }
  }

  budgetOf(id: SessionId): number {
    return this.#deps.store.sessions.get(id).budgetUsd ?? this.#deps.settings.current.sessionBudgetUsd
  }

  /** What a request must wait for, if anything. Ask again once that is over. */
  holdOnRequest(run: Run): Promise<unknown> | undefined {
    const { runs } = this.#deps
    const { sessionId } = run.agent
    if (this.spending.paused) {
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
      this.#ask(sessionId, this.#spentBudget(sessionId) ?? this.#fullHouse(sessionId))
    return item && this.#await(run, item)
  }

  /** Raises the limit that an item is about by as much again. The day's is every session's. */
  extend({ sessionId, input }: Item): void {
    const { store, ledger, settings } = this.#deps
    if (input.limit === 'agents') {
      store.sessions.update(sessionId, {
        agentLimit: store.agents.count(sessionId) + settings.current.maxAgentsPerSession,
      })
    } else if (input.limit === 'day') {
      const { start, spentUsd } = ledger.today
      store.spending.raiseBudget(start, spentUsd + settings.current.dailyBudgetUsd)
      for (const item of store.items.allOpen()) {
        if (item.kind === 'budget' && item.input.limit === 'day') store.items.resolve(item, 'allowed')
      }
      store.afterCommit(() => this.emit('change'))
    } else {
      store.sessions.update(sessionId, { budgetUsd: ledger.spentBy(sessionId) + this.#allowance(sessionId) })
    }
  }

  /** Requests in flight and running tools finish. No new request starts. */
  setPaused(paused: boolean): void {
    this.#deps.store.spending.setPaused(paused)
    this.#deps.store.afterCommit(() => this.emit('change'))
  }

  #allowance(id: SessionId): number {
    return (
      this.#deps.store.sessions.get(id).options.maxBudgetUsd ?? this.#deps.settings.current.sessionBudgetUsd
    )
  }

  #spentBudget(id: SessionId): Reached | undefined {
    const { ledger, settings } = this.#deps
    const spent = ledger.spentBy(id)
    const budget = this.budgetOf(id)
    if (spent >= budget) {
      const reason = `The session has spent ${formatCost(spent)} of its ${formatCost(budget)} budget. Allowing lets it spend ${formatCost(this.#allowance(id))} more.`
      return { limit: 'session', reason }
    }
    const { todayUsd, dailyBudgetUsd } = this.spending
    if (todayUsd < dailyBudgetUsd) return undefined
    const reason = `All sessions have spent ${formatCost(todayUsd)} of today's ${formatCost(dailyBudgetUsd)} budget. Allowing lets them all spend ${formatCost(settings.current.dailyBudgetUsd)} more.`
    return { limit: 'day', reason }
  }

  #fullHouse(id: SessionId): Reached | undefined {
    const { store, settings } = this.#deps
    const { maxAgentsPerSession } = settings.current
    const count = store.agents.count(id)
    if (count < (store.sessions.get(id).agentLimit ?? maxAgentsPerSession)) return undefined
    return {
      limit: 'agents',
      reason: `The session has had ${plural(count, 'agent')}, and wants another. Allowing lets it start ${maxAgentsPerSession} more.`,
    }
  }

  #openItem(id: SessionId): Item | undefined {
    return this.#deps.store.items
      .openInSession(id)
      .find((item) => item.kind === 'budget' && !keepsTrying(item))
  }

  #ask(sessionId: SessionId, reached: Reached | undefined): Item | undefined {
    if (!reached) return undefined
    const { items, sessions } = this.#deps.store
    const lead = { id: sessions.get(sessionId).leadId, sessionId }
    return items.open(lead, {
      kind: 'budget',
      callId: '',
      tool: '',
      input: { limit: reached.limit },
      reason: reached.reason,
    })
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
