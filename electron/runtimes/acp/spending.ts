import type { PromptResponse, QuotaPool, UsageUpdate } from '@agentclientprotocol/sdk/unstable'
import { billedParts } from '#shared/billing'
import { costOf, describeModel, type ModelTable } from '#shared/models'
import { NO_USAGE, type PlanLimit } from '#shared/usage'
import type { UsageReport } from '../host'
import { modelOf, type Reply } from './extensions'
import { LIMITS } from './limits'

/** Turns an agent's running total of cost, and each turn's tokens, into what was used since the last report. */
export class Spending {
  /** Unless the agent says that it is on a subscription, budgets apply. */
  isBilled = true
  /** The model that answered last, where the agent says so. Its setting may be an alias. */
  model: string | undefined
  #totalUsd: number | undefined
  /** What has been counted since that total, ahead of the next. */
  #advanceUsd = 0
  /** A reply comes once for each of its blocks, between those of other subagents. */
  #replyIds: string[] = []

  constructor(totalUsd: number | undefined) {
    this.#totalUsd = totalUsd
  }

  /** For a new session, whose total starts from nothing. */
  restart(): void {
    this.#totalUsd &&= 0
  }

  /** An agent may give its total only when a turn ends, which is too late for a budget. So requests count at once. */
  advance({ id, model, usage }: Reply, models: ModelTable): UsageReport | undefined {
    if (this.#replyIds.includes(id)) return undefined
    this.#replyIds = [...this.#replyIds.slice(-LIMITS.subagents), id]
    const costUsd = billedParts(usage, model).reduce(
      (sum, part) => sum + (costOf(part, describeModel(part.model, models)) ?? 0),
      0,
    )
    if (costUsd === 0) return undefined
    this.#advanceUsd += costUsd
    const totalUsd = (this.#totalUsd ?? 0) + this.#advanceUsd
    return { ...NO_USAGE, model, costUsd, totalUsd, billed: this.isBilled }
  }

  /** The agent's own total has the last word. */
  cost(update: UsageUpdate, chosenModel: string): UsageReport | undefined {
    this.model = modelOf(update) ?? this.model
    const { amount: totalUsd = NaN, currency } = update.cost ?? {}
    const [before = 0, advanceUsd] = [this.#totalUsd, this.#advanceUsd]
    if (currency !== 'USD' || !(totalUsd >= 0) || (totalUsd === this.#totalUsd && advanceUsd === 0))
      return undefined
    this.#totalUsd = totalUsd
    this.#advanceUsd = 0
    // A total that has fallen was started afresh, or from an older one. Counted requests then say more than it does.
    const afterFall = advanceUsd > 0 ? 0 : totalUsd
    const costUsd = totalUsd >= before ? totalUsd - before - advanceUsd : afterFall
    return { ...NO_USAGE, model: this.model ?? chosenModel, costUsd, totalUsd, billed: this.isBilled }
  }

  /** With an agent that reports no cost, every turn's is unknown, and so is any sum, unless the turn used nothing. */
  turn({ usage, stopReason }: PromptResponse, chosenModel: string): UsageReport | undefined {
    const hasCost = this.#totalUsd !== undefined || this.#advanceUsd > 0
    if (usage ? usage.totalTokens === 0 : hasCost || stopReason === 'cancelled') return undefined
    const count = (tokens: number | null | undefined): number => Math.max(0, Math.round(tokens ?? 0))
    return {
      model: this.model ?? chosenModel,
      inputTokens: count(usage?.inputTokens),
      outputTokens: count(usage?.outputTokens),
      cacheReadTokens: count(usage?.cachedReadTokens),
      cacheWriteTokens: count(usage?.cachedWriteTokens),
      costUsd: hasCost ? 0 : null,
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
