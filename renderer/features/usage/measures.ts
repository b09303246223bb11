import { allTokens, formatCost, type Totals } from '#shared/usage'
import { formatTokens } from '../../ui/format'

/** What the length of a bar stands for. */
export interface Measure {
  of: (totals: Totals) => number
  format: (amount: number) => string
  /** The smallest scale whose half still reads as a figure. */
  least: number
}

export const MEASURES = {
  cost: { of: ({ knownCostUsd }) => knownCostUsd, format: formatCost, least: 0.02 },
  tokens: { of: allTokens, format: formatTokens, least: 2 },
} satisfies Record<string, Measure>
