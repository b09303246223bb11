import { describeCost, type Cost } from '#shared/usage'
import { language, t } from './language'

const compact = new Intl.NumberFormat(language, { notation: 'compact', maximumFractionDigits: 1 })
const percent = new Intl.NumberFormat(language, { style: 'percent' })

export function formatPercent(share: number): string {
  return percent.format(share)
}

export function formatTokens(count: number): string {
  return compact.format(count).replace('K', 'k')
}

const UNITS = [
  { ms: 86_400_000, phrase: '{{count}} d' },
  { ms: 3_600_000, phrase: '{{count}} h' },
  { ms: 60_000, phrase: '{{count}} min' },
  { ms: 1000, phrase: '{{count}} s' },
] as const

/** The whole count of the greatest unit that fits, and of the next if that is not zero. */
function inUnits(ms: number): string[] {
  const first = UNITS.findIndex((unit) => ms >= unit.ms)
  return UNITS.slice(first, first + 2).flatMap((unit, index) => {
    const count = Math.floor((ms % (UNITS[first + index - 1]?.ms ?? Infinity)) / unit.ms)
    return count > 0 ? t(unit.phrase, { count }) : []
  })
}

export function formatDuration(ms: number): string {
  if (ms < 1000) return t('{{count}} ms', { count: Math.floor(Math.max(ms, 0)) })
  if (ms < 10_000) return t('{{count}} s', { count: Math.floor(ms / 100) / 10 })
  return inUnits(ms).join(' ')
}

export function formatAge(ms: number): string {
  const [duration] = ms < 60_000 ? [] : inUnits(ms)
  return duration ? t('{{duration}} ago', { duration }) : t('just now')
}

export function costLabel(whole: Cost): string {
  return describeCost(whole, {
    unknown: t('unknown'),
    partly: (cost) => t('{{cost}} + unknown', { cost }),
    notBilled: (cost) => t('{{cost}} (not billed)', { cost }),
    partlyNotBilled: (cost, part) => t('{{cost}} ({{part}} not billed)', { cost, part }),
  })
}

/** As a CSS length. */
export function percentOf(amount: number, whole: number): string {
  return `${whole > 0 ? (100 * amount) / whole : 0}%`
}
