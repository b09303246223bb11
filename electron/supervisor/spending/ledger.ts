import { EventEmitter } from 'node:events'
import type { SessionId } from '#shared/ids'
import { costOf } from '#shared/models'
import type { Plan, Usage } from '#shared/usage'
import type { ChargedPart } from '../store/requests'
import type { Store } from '../store/store'
import type { AgentRef } from '../store/table'
import type { SettingsFile } from '../settings/settings'

export interface Day {
  /** Local midnight. */
  start: number
  spentUsd: number
  notBilledUsd: number
  /** Whether `spentUsd` includes a request whose price is unknown. */
  isEstimate: boolean
  /** Whether it leaves out an outside agent that gave no cost. */
  hasUnknownCost: boolean
}

function isBilled({ notBilledUsd }: Usage): boolean {
  return notBilledUsd === undefined
}

function notBilledIn(requests: readonly Usage[]): number {
  return requests.reduce((sum, { notBilledUsd = 0 }) => sum + notBilledUsd, 0)
}

/** Whether a sum for a budget had to guess at a price. */
export function needsEstimate(requests: readonly Usage[]): boolean {
  return requests.filter(isBilled).some(({ costUsd }) => costUsd === null)
}

/** Running totals of what counts against budgets, so that a check before each request reads no rows. */
export class Ledger extends EventEmitter<{ change: [] }> {
  readonly #store: Store
  readonly #settings: SettingsFile
  readonly #bySession = new Map<SessionId, { spentUsd: number }>()
  #day: Day | undefined
  #plans: Plan[] | undefined
  #midnight: NodeJS.Timeout | undefined

  constructor(store: Store, settings: SettingsFile) {
    super()
    this.#store = store
    this.#settings = settings
    this.#reprice()
    settings.on('change', () => this.#reprice())
  }

  get today(): Day {
    const start = new Date().setHours(0, 0, 0, 0)
    if (this.#day?.start !== start) {
      const requests = this.#store.spending.since(start)
      this.#day = {
        start,
        spentUsd: this.#sum(requests),
        notBilledUsd: notBilledIn(requests),
        isEstimate: needsEstimate(requests),
        hasUnknownCost: this.#store.spending.hasUnknownCost(start),
      }
      this.#announceAt(new Date(start).setHours(24))
    }
    return this.#day
  }

  /** A limit that has been reset since it was reported is left out. */
  get plans(): Plan[] {
    this.#plans ??= this.#store.spending.plans()
    return this.#plans.flatMap((plan) => {
      const limits = plan.limits.filter(({ resetsAt }) => resetsAt === null || resetsAt > Date.now())
      return limits.length > 0 ? { ...plan, limits } : []
    })
  }

  setPlan(plan: Plan): void {
    this.#store.spending.setPlan(plan)
    this.#store.afterCommit(() => {
      this.#plans = undefined
      this.emit('change')
    })
  }

  spentBy(id: SessionId): number {
    const total = this.#bySession.get(id) ?? { spentUsd: this.#sum(this.#store.spending.ofSession(id)) }
    this.#bySession.set(id, total)
    return total.spentUsd
  }

  /** Stores what an agent has used. The totals follow once that is committed. */
  charge(agent: AgentRef, parts: ChargedPart[], startedAt: number): void {
    const priced = this.#store.requests.charge(agent, parts, startedAt, this.#settings.current.models)
    const budgeted = priced.filter((_, index) => parts[index]?.costUsd !== null)
    // Only the totals of this moment, since one that is read from the store later holds the charge already.
    const [session, day] = [this.#bySession.get(agent.sessionId), this.#day]
    this.#store.afterCommit(() => {
      const charge = this.#sum(budgeted)
      if (session) session.spentUsd += charge
      if (day) {
        day.spentUsd += charge
        day.notBilledUsd += notBilledIn(budgeted)
        day.isEstimate ||= needsEstimate(budgeted)
        day.hasUnknownCost ||= parts.some(({ costUsd, billed }) => costUsd === null && billed !== false)
      }
      this.emit('change')
    })
  }

  /** A price that was added, by the user or by an upgrade, applies to the costs that were unknown. */
  #reprice(): void {
    if (!this.#store.requests.reprice(this.#settings.current.models)) return
    this.#bySession.clear()
    this.#day = undefined
    this.emit('change')
  }

  /** So that an idle window does not go on showing yesterday's total as today's. */
  #announceAt(midnight: number): void {
    clearTimeout(this.#midnight)
    this.#midnight = setTimeout(() => {
      this.#day = undefined
      this.emit('change')
    }, midnight - Date.now()).unref()
  }

  /** An unknown price counts at the highest known rate, so that it cannot get around a budget. */
  #sum(requests: readonly Usage[]): number {
    const models = Object.values(this.#settings.current.models)
      .filter(({ isRetired }) => !isRetired)
      .map((model) => ({
        ...model,
        longPrompt: model.longPrompt && { ...model.longPrompt, above: 0 },
      }))
    const highestCost = (usage: Usage): number =>
      Math.max(...models.map((model) => costOf(usage, model) ?? 0))
    return requests.filter(isBilled).reduce((sum, usage) => sum + (usage.costUsd ?? highestCost(usage)), 0)
  }
}
