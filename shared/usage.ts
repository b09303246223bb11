export interface Tokens {
  inputTokens: number
  outputTokens: number
  cacheReadTokens: number
  cacheWriteTokens: number
}

export interface Usage extends Tokens {
  /** Null when any request used a model whose price is unknown, or an outside agent gave no cost. */
  costUsd: number | null
  /** The part of the known cost that a subscription covered. Absent if nothing ran on one. */
  notBilledUsd?: number
  /** Its outside agent gave no figures for it. Those of a subagent are then part of its lead's. */
  isUnreported?: true
}

/** All that an outside agent says it has used in a conversation. */
export interface RunningTotal extends Tokens {
  usd: number
}

export const NO_TOKENS: Tokens = { inputTokens: 0, outputTokens: 0, cacheReadTokens: 0, cacheWriteTokens: 0 }
export const NO_USAGE: Usage = { ...NO_TOKENS, costUsd: 0 }

export const UNREPORTED: Usage = { ...NO_USAGE, costUsd: null, isUnreported: true }

export function addUsage(a: Usage, b: Usage): Usage {
  const costUsd = a.costUsd === null || b.costUsd === null ? null : a.costUsd + b.costUsd
  const isOnPlan = a.notBilledUsd !== undefined || b.notBilledUsd !== undefined
  const notBilledUsd = (a.notBilledUsd ?? 0) + (b.notBilledUsd ?? 0)
  return { ...addTokens(a, b), costUsd, ...(isOnPlan && { notBilledUsd }) }
}

/** The sum for some agents, which is unreported only if all of theirs are. */
export function sumUsage(usages: readonly Usage[]): Usage {
  const reported = usages.filter(({ isUnreported }) => !isUnreported)
  return reported.length === 0 && usages.length > 0 ? UNREPORTED : reported.reduce(addUsage, NO_USAGE)
}

/** Everything the model read, cached or not. */
export function promptTokens(tokens: Tokens): number {
  return tokens.inputTokens + tokens.cacheReadTokens + tokens.cacheWriteTokens
}

export function allTokens(tokens: Tokens): number {
  return promptTokens(tokens) + tokens.outputTokens
}

/** Null if the model has read nothing. */
export function cacheHitRate(tokens: Tokens): number | null {
  return promptTokens(tokens) > 0 ? tokens.cacheReadTokens / promptTokens(tokens) : null
}

/** The usage of many requests, of which some may have no price. */
export interface Totals extends Usage {
  requests: number
  /** What the requests that have a price cost. */
  knownCostUsd: number
}

export const NO_TOTALS: Totals = { ...NO_USAGE, requests: 0, knownCostUsd: 0 }

/** A model that only advised in another's requests has no request of its own, nor has an agent that gives only sums. */
export function isUsed(totals: Totals): boolean {
  return totals.requests > 0 || allTokens(totals) > 0 || totals.costUsd !== 0
}

export function addTotals(a: Totals, b: Totals): Totals {
  return {
    ...addUsage(a, b),
    requests: a.requests + b.requests,
    knownCostUsd: a.knownCostUsd + b.knownCostUsd,
  }
}

export function formatCost(costUsd: number | null): string {
  if (costUsd === null) return 'unknown'
  return costUsd > 0 && costUsd < 0.005 ? '<$0.01' : `$${costUsd.toFixed(2)}`
}

export type Cost = Pick<Usage, 'costUsd' | 'notBilledUsd'> & Partial<Pick<Totals, 'knownCostUsd'>>

/** A cost with what is unknown or not billed in it. The window passes its own words. */
export function describeCost({ costUsd, knownCostUsd = 0, notBilledUsd }: Cost, words = COST_WORDS): string {
  const known = costUsd ?? knownCostUsd
  const cost =
    costUsd !== null ? formatCost(costUsd) : known > 0 ? words.partly(formatCost(known)) : words.unknown
  if (notBilledUsd === undefined) return cost
  const [whole, part] = [formatCost(known), formatCost(notBilledUsd)]
  if (whole === part) return words.notBilled(cost)
  return notBilledUsd > 0 ? words.partlyNotBilled(cost, part) : cost
}

const COST_WORDS = {
  unknown: 'unknown',
  partly: (cost: string) => `${cost} + unknown`,
  notBilled: (cost: string) => `${cost} (not billed)`,
  partlyNotBilled: (cost: string, part: string) => `${cost} (${part} not billed)`,
}

/** The limits of the subscription that a runtime is signed in to, as its agent last gave them. */
export interface Plan {
  runtime: string
  limits: PlanLimit[]
}

export interface Spending {
  /** Billed for all of Treeline's sessions since local midnight. */
  todayUsd: number
  /** What subscriptions covered in that time. It is no part of `todayUsd`. */
  notBilledUsd: number
  plans: Plan[]
  /** `todayUsd` counts a request of unknown price at the highest known rate. */
  isEstimate: boolean
  /** An outside agent has worked today without giving its cost, which is in no figure and under no budget. */
  hasUnknownCost: boolean
  dailyBudgetUsd: number
  /** The user has paused all sessions. */
  paused: boolean
}

export function formatSpending(spending: Spending): string {
  const { todayUsd, notBilledUsd, isEstimate, hasUnknownCost, dailyBudgetUsd } = spending
  const billed = `Today ${isEstimate ? 'at most ' : ''}${formatCost(todayUsd)} of ${formatCost(dailyBudgetUsd)}`
  return [
    billed,
    ...(notBilledUsd > 0 ? [`${formatCost(notBilledUsd)} not billed`] : []),
    ...(hasUnknownCost ? ['an unknown cost that no budget covers'] : []),
  ].join(', and ')
}

function combine(a: Tokens, b: Tokens, each: (a: number, b: number) => number): Tokens {
  return {
    inputTokens: each(a.inputTokens, b.inputTokens),
    outputTokens: each(a.outputTokens, b.outputTokens),
    cacheReadTokens: each(a.cacheReadTokens, b.cacheReadTokens),
    cacheWriteTokens: each(a.cacheWriteTokens, b.cacheWriteTokens),
  }
}

export function addTokens(a: Tokens, b: Tokens): Tokens {
  return combine(a, b, (first, second) => first + second)
}

export function maxTokens(a: Tokens, b: Tokens): Tokens {
  return combine(a, b, Math.max)
}

/** No count goes below zero. */
export function subtractTokens(a: Tokens, b: Tokens): Tokens {
  return combine(a, b, (total, part) => Math.max(0, total - part))
}

/** How much of a subscription's allowance is used. */
export interface PlanLimit {
  /** In the agent's own words, such as "Weekly limit". */
  label: string
  usedPercent: number | null
  resetsAt: number | null
  isReached: boolean
}
