import type { PromptResponse, QuotaPool, UsageUpdate } from '@agentclientprotocol/sdk/unstable'
import { billedParts, tokensOf } from '#shared/billing'
import { costOf, describeModel, type ModelTable } from '#shared/models'
import {
  addTokens,
  allTokens,
  NO_TOKENS,
  promptTokens,
  subtractTokens,
  type PlanLimit,
  type RunningTotal,
} from '#shared/usage'
import type { UsageReport } from '../host'
import { modelOf, type Activity, type Reply } from './extensions'
import { LIMITS } from './limits'

const NOTHING: RunningTotal = { ...NO_TOKENS, usd: 0 }

function plus(a: RunningTotal, b: RunningTotal): RunningTotal {
  return { ...addTokens(a, b), usd: a.usd + b.usd }
}

/** Turns an agent's running totals, and each turn's tokens, into what was used since the last report. */
export class Spending {
  /** Unless the agent says that it is on a subscription, budgets apply. */
  isBilled = true
  /** The agent has a source that says more than the protocol's figures, which are then left out. */
  isItemized = false
  /** The model that answered last, where the agent says so. Its setting may be an alias. */
  model: string | undefined
  #total: RunningTotal | undefined
  /** What has been counted since that total, ahead of the next. */
  #advance = NOTHING
  /** These wait for the next total, or their session would look free until then. */
  #unpriced: UsageReport[] = []
  /** A reply comes once for each of its blocks, between those of other subagents. */
  #replyIds: string[] = []

  constructor(total: RunningTotal | undefined) {
    this.#total = total
  }

  /** For a new session, whose total starts from nothing. */
  restart(): void {
    this.#total &&= NOTHING
  }

  /** What the agent says beyond the protocol: a request, or the whole tree's totals. */
  activity(activity: Activity, models: ModelTable, chosenModel: string): UsageReport[] {
    return activity.message ? this.#request(activity.message, models) : this.#result(activity, chosenModel)
  }

  /** The agent's own total has the last word. */
  cost(update: UsageUpdate, chosenModel: string): UsageReport | undefined {
    this.model = modelOf(update) ?? this.model
    const { amount: usd = NaN, currency } = update.cost ?? {}
    const [before, advanceUsd] = [this.#total?.usd ?? 0, this.#advance.usd]
    const isNew = usd !== this.#total?.usd || advanceUsd > 0
    if (this.isItemized || currency !== 'USD' || !(usd >= 0) || !isNew) return undefined
    this.#total = { ...NO_TOKENS, usd }
    this.#advance = NOTHING
    // A total that has fallen was started afresh, or from an older one. Counted requests then say more than it does.
    const afterFall = advanceUsd > 0 ? 0 : usd
    const costUsd = usd >= before ? usd - before - advanceUsd : afterFall
    return { ...NO_TOKENS, ...this.#sum(chosenModel), costUsd, total: this.#total }
  }

  /** With an agent that reports no cost, every turn's is unknown, and so is any sum, unless the turn used nothing. */
  turn({ usage, stopReason }: PromptResponse, chosenModel: string): UsageReport | undefined {
    if (this.isItemized || this.#advance.usd > 0) return undefined
    const hasCost = this.#total !== undefined
    if (usage ? usage.totalTokens === 0 : hasCost || stopReason === 'cancelled') return undefined
    const count = (tokens: number | null | undefined): number => Math.max(0, Math.round(tokens ?? 0))
    return {
      ...this.#sum(chosenModel),
      inputTokens: count(usage?.inputTokens),
      outputTokens: count(usage?.outputTokens),
      cacheReadTokens: count(usage?.cachedReadTokens),
      cacheWriteTokens: count(usage?.cachedWriteTokens),
      costUsd: hasCost ? 0 : null,
    }
  }

  /** An agent that never gives a cost has an unknown one from its first prompt on, however its turn ends. */
  unknown(chosenModel: string): UsageReport {
    return { ...NO_TOKENS, ...this.#sum(chosenModel), costUsd: null }
  }

  /** Totals come only when a turn ends, which is too late for a budget. So requests count at once. */
  #request({ id, model, usage }: Reply, models: ModelTable): UsageReport[] {
    if (this.#replyIds.includes(id)) return []
    this.#replyIds = [...this.#replyIds.slice(-LIMITS.subagents), id]
    const parts = billedParts(usage, model)
    const tokens = parts.reduce(addTokens, NO_TOKENS)
    // The agent's own notices come as replies too.
    if (allTokens(tokens) === 0) return []
    const usd = parts.reduce((sum, part) => sum + (costOf(part, describeModel(part.model, models)) ?? 0), 0)
    const report = { ...tokens, model, costUsd: usd, billed: this.isBilled }
    if (usd === 0 && this.#unpriced.length >= LIMITS.subagents) return []
    this.#advance = plus(this.#advance, { ...tokens, usd })
    if (usd > 0) return [{ ...report, total: plus(this.#total ?? NOTHING, this.#advance) }]
    this.#unpriced.push(report)
    return []
  }

  /** Corrects what was counted. Unlike the protocol's, these tokens include subagents and side requests. */
  #result({ total_cost_usd: usd, modelUsage, usage }: Activity, chosenModel: string): UsageReport[] {
    if (usd === undefined || !modelUsage || !usage) return []
    this.isItemized = true
    const total = { ...Object.values(modelUsage).reduce(addTokens, NO_TOKENS), usd }
    // A turn that crashed reports zeros.
    if (allTokens(total) === 0) return []
    const before = this.#total ?? NOTHING
    // Totals start afresh after `/clear`, and from older ones after a kill. What those were is not known.
    const goesOn = promptTokens(total) >= promptTokens(before) + promptTokens(tokensOf(usage))
    const isFresh = promptTokens(total) <= promptTokens(this.#advance)
    const counted = goesOn ? plus(before, this.#advance) : isFresh ? this.#advance : total
    this.#total = total
    // A subagent's request that is still under way is in no total yet.
    this.#advance = { ...subtractTokens(counted, total), usd: 0 }
    const rest = { ...subtractTokens(total, counted), costUsd: usd - counted.usd }
    return [...this.#unpriced.splice(0), { ...rest, ...this.#sum(chosenModel), total }]
  }

  #sum(chosenModel: string): Pick<UsageReport, 'model' | 'billed' | 'isSum'> {
    return { model: this.model ?? chosenModel, billed: this.isBilled, isSum: true }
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
