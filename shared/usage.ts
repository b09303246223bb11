export interface Tokens {
  inputTokens: number
  outputTokens: number
  cacheReadTokens: number
  cacheWriteTokens: number
}

export interface Usage extends Tokens {
  /** Null when any request used a model whose price is unknown. */
  costUsd: number | null
}

export const NO_USAGE: Usage = {
  inputTokens: 0,
  outputTokens: 0,
  cacheReadTokens: 0,
  cacheWriteTokens: 0,
  costUsd: 0,
}

export function addUsage(a: Usage, b: Usage): Usage {
  const costUsd = a.costUsd === null || b.costUsd === null ? null : a.costUsd + b.costUsd
  return { ...addTokens(a, b), costUsd }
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

/** A model that only advised in another's requests has tokens, but no request of its own. */
export function isUsed(totals: Totals): boolean {
  return totals.requests > 0 || allTokens(totals) > 0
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

export interface Spending {
  /** By all of Treeline's sessions since local midnight. */
  todayUsd: number
  /** `todayUsd` counts a request of unknown price at the highest known rate. */
  isEstimate: boolean
  dailyBudgetUsd: number
  /** The user has paused all sessions. */
  paused: boolean
}

export function formatSpending({ todayUsd, isEstimate, dailyBudgetUsd }: Spending): string {
  return `Today ${isEstimate ? 'at most ' : ''}${formatCost(todayUsd)} of ${formatCost(dailyBudgetUsd)}`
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
