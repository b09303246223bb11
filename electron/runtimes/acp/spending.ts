import type { QuotaPool, Usage, UsageUpdate } from '@agentclientprotocol/sdk/unstable'
import { NO_USAGE, type PlanLimit } from '#shared/usage'
import type { UsageReport } from '../host'
import { modelOf } from './extensions'

/** Turns an agent's running total of cost, and each turn's tokens, into what was used since the last report. */
export class Spending {
  /** Unless the agent says that it is on a subscription, budgets apply. */
  isBilled = true
  /** The model that answered last, where the agent says so. Its setting may be an alias. */
  model: string | undefined
  #totalUsd: number | undefined

  constructor(totalUsd: number | undefined) {
    this.#totalUsd = totalUsd
  }

  /** For a new session, whose total starts from nothing. */
  restart(): void {
    this.#totalUsd &&= 0
  }

  cost(update: UsageUpdate, chosenModel: string): UsageReport | undefined {
    this.model = modelOf(update) ?? this.model
    const { amount: totalUsd = NaN, currency } = update.cost ?? {}
    const before = this.#totalUsd
    if (currency !== 'USD' || !(totalUsd >= 0) || totalUsd === before) return undefined
    this.#totalUsd = totalUsd
    // A total that has fallen was started afresh by a new process.
    const costUsd = before !== undefined && totalUsd > before ? totalUsd - before : totalUsd
    return { ...NO_USAGE, model: this.model ?? chosenModel, costUsd, totalUsd, billed: this.isBilled }
  }

  /** With an agent that reports no cost, every turn's is unknown. */
  turn(usage: Usage | null | undefined, chosenModel: string): UsageReport | undefined {
    if (!usage && this.#totalUsd !== undefined) return undefined
    const count = (tokens: number | null | undefined): number => Math.max(0, Math.round(tokens ?? 0))
    return {
      model: this.model ?? chosenModel,
      inputTokens: count(usage?.inputTokens),
      outputTokens: count(usage?.outputTokens),
      cacheReadTokens: count(usage?.cachedReadTokens),
      cacheWriteTokens: count(usage?.cachedWriteTokens),
      costUsd: this.#totalUsd === undefined ? null : 0,
      billed: this.isBilled,
    }
  }
}

export function limitsOf(pools: QuotaPool[]): PlanLimit[] {
  return pools.flatMap((pool) =>
    pool.meters.map(({ meterId, label, usedPercent, resetsAt, status }) => ({
      label: [pools.length > 1 && pool.label, label ?? meterId].filter(Boolean).join(': '),
      usedPercent: usedPercent ?? null,
      resetsAt: Date.parse(resetsAt ?? '') || null,
      isReached: status === 'exceeded',
    })),
  )
}
