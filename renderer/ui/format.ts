import { formatCost as formatKnownCost, type Totals } from '#shared/usage'
import { language, t } from '../language'

const compact = new Intl.NumberFormat(language, { notation: 'compact', maximumFractionDigits: 1 })
const percent = new Intl.NumberFormat(language, { style: 'percent' })

export function formatPercent(share: number): string {
  return percent.format(share)
}

export function formatTokens(count: number): string {
  return compact.format(count).replace('K', 'k')
}

export function formatDuration(ms: number): string {
  const seconds = Math.floor(Math.max(ms, 0) / 1000)
  if (seconds < 1) return t('{{count}} ms', { count: Math.round(Math.max(ms, 0)) })
  if (seconds < 60) return t('{{count}} s', { count: seconds })
  if (seconds < 3600) return t('{{count}} min', { count: Math.floor(seconds / 60) })
  if (seconds < 86_400) return t('{{count}} h', { count: Math.floor(seconds / 3600) })
  return t('{{count}} d', { count: Math.floor(seconds / 86_400) })
}

export function formatAge(ms: number): string {
  return ms < 60_000 ? t('just now') : t('{{duration}} ago', { duration: formatDuration(ms) })
}

export function formatCost(costUsd: number | null): string {
  return costUsd === null ? t('unknown') : formatKnownCost(costUsd)
}

export function costLabel({ costUsd, knownCostUsd }: Pick<Totals, 'costUsd' | 'knownCostUsd'>): string {
  if (costUsd !== null) return formatCost(costUsd)
  return knownCostUsd > 0 ? t('{{cost}} + unknown', { cost: formatCost(knownCostUsd) }) : t('unknown')
}

/** As a CSS length. */
export function percentOf(amount: number, whole: number): string {
  return `${whole > 0 ? (100 * amount) / whole : 0}%`
}
