import { addDays, countDays, dayOf, startOf } from '#shared/days'
import { MAX_USAGE_DAYS } from '#shared/insights'
import { language, t } from '../../ui/language'
import type { Choice } from '../../ui/Select'

export const PERIODS: Choice<string>[] = [
  { value: '1', label: t('Today') },
  { value: 'yesterday', label: t('Yesterday') },
  ...[7, 30, 90, 365].map((count) => ({ value: String(count), label: t('Last {{count}} days', { count }) })),
  { value: 'range', label: t('Between dates') },
]

/** The period as its controls hold it. */
export interface Period {
  /** A number of days that end today, `yesterday` or `range`. */
  period: string
  /** The ends of a range. A date field is empty until its date is whole. */
  since: string
  until: string
}

type Days = { days: number } | { since?: string; until?: string }

export function daysOf({ period, since, until }: Period): Days {
  if (period === 'range') return { since: since || undefined, until: until || undefined }
  if (period !== 'yesterday') return { days: Number(period) }
  const yesterday = addDays(dayOf(Date.now()), -1)
  return { since: yesterday, until: yesterday }
}

export function faultOf({ period, since, until }: Period): string | undefined {
  if (period !== 'range' || since === '') return undefined
  const days = countDays(since, until || dayOf(Date.now()))
  if (days < 1) return t('The first day is after the last.')
  return days > MAX_USAGE_DAYS
    ? t('Pick a period of up to {{count}} days.', { count: MAX_USAGE_DAYS })
    : undefined
}

const fullDate = new Intl.DateTimeFormat(language, { dateStyle: 'medium' })

export function dayLabel(day: string): string {
  return fullDate.format(startOf(day))
}
