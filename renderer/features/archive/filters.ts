import { ARCHIVE_STATES, type ArchiveFilter } from '#shared/archive'
import { t } from '../../ui/language'

export const PERIODS = {
  today: { label: t('Today'), days: 1 },
  week: { label: t('Last {{count}} days', { count: 7 }), days: 7 },
  month: { label: t('Last {{count}} days', { count: 30 }), days: 30 },
  year: { label: t('Last {{count}} days', { count: 365 }), days: 365 },
}

/** The filters as their controls hold them. An empty string means off. */
export interface Filters {
  project: string
  period: keyof typeof PERIODS | 'range' | ''
  /** The ends of a `range`, as a date field gives them. Both days are part of it. */
  firstDay: string
  lastDay: string
  state: string
  agentType: string
  model: string
  source: string
  hadDenials: boolean
}

export const NO_FILTERS: Filters = {
  project: '',
  period: '',
  firstDay: '',
  lastDay: '',
  state: '',
  agentType: '',
  model: '',
  source: '',
  hadDenials: false,
}

export function isFiltering(filters: Filters): boolean {
  return Object.values(filters).some(Boolean)
}

export function toArchiveFilter(filters: Filters, now: number): ArchiveFilter {
  const { project, state, agentType, model, source, hadDenials } = filters
  return {
    ...(project && { project }),
    ...(agentType && { agentType }),
    ...(model && { model }),
    ...(hadDenials && { hadDenials }),
    state: ARCHIVE_STATES.find((known) => known === state),
    source: source === 'treeline' || source === 'claude-code' ? source : undefined,
    ...timesOf(filters, now),
  }
}

/** Days run from midnight to midnight in the user's time zone. */
function timesOf({ period, firstDay, lastDay }: Filters, now: number): Pick<ArchiveFilter, 'from' | 'to'> {
  if (period === '') return {}
  if (period === 'range') {
    return {
      ...(firstDay && { from: Date.parse(`${firstDay}T00:00`) }),
      ...(lastDay && { to: Date.parse(`${lastDay}T23:59:59.999`) }),
    }
  }
  const start = new Date(now)
  start.setDate(start.getDate() - PERIODS[period].days + 1)
  return { from: start.setHours(0, 0, 0, 0) }
}
