import type { UsageReport, UsageRow, UsageSource } from '#shared/insights'
import { addTotals, allTokens, NO_TOTALS } from '#shared/usage'
import type { Spent } from '../../store/spending'
import type { Store } from '../../store/store'

const SESSIONS_LISTED = 10

type Keyed<Key> = UsageRow & { key: Key }

/** What was spent on the last `days` local days, today included. */
export function usageReport(store: Store, days: number, source?: UsageSource): Omit<UsageReport, 'spending'> {
  const since = midnight(days - 1)
  const { spending, filings, sessions } = store
  const quarters = spending.totals('at', since.getTime(), source)
  const dated = Map.groupBy(quarters, ({ key }) => dateOf(new Date(key)))
  const dates = Array.from({ length: days }, (_, index) => dateOf(midnight(days - 1 - index)))
  const by = (key: 'project' | 'model' | 'agentType'): UsageRow[] =>
    dearestFirst(spending.totals(key, since.getTime(), source))
  return {
    total: rowOf('total', quarters),
    byDay: dates.map((date) => rowOf(date, dated.get(date) ?? [])),
    byProject: by('project'),
    byModel: by('model'),
    byAgentType: by('agentType'),
    bySession: dearestFirst(spending.totals('sessionId', since.getTime(), source))
      .values()
      .filter(({ key }) => filings.find(key))
      .take(SESSIONS_LISTED)
      .map((row) => {
        const { title, leadId } = sessions.get(row.key)
        return { ...row, title, leadId }
      })
      .toArray(),
  }
}

/** By the calendar, since a day on which the clocks change is not 24 hours long. */
function midnight(daysAgo: number): Date {
  const now = new Date()
  return new Date(now.getFullYear(), now.getMonth(), now.getDate() - daysAgo)
}

function dateOf(time: Date): string {
  return [time.getFullYear(), time.getMonth() + 1, time.getDate()]
    .map((part) => String(part).padStart(2, '0'))
    .join('-')
}

function rowOf<Key extends string>(key: Key, spent: Spent<unknown>[]): Keyed<Key> {
  const imported = spent.filter(({ source }) => source !== 'treeline')
  return { key, ...spent.reduce(addTotals, NO_TOTALS), imported: imported.reduce(addTotals, NO_TOTALS) }
}

function dearestFirst<Key extends string>(spent: Spent<Key>[]): Keyed<Key>[] {
  return [...Map.groupBy(spent, ({ key }) => key)]
    .map(([key, rows]) => rowOf(key, rows))
    .sort((a, b) => b.knownCostUsd - a.knownCostUsd || allTokens(b) - allTokens(a))
}
