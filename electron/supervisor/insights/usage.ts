import { addDays, countDays, dayOf, startOf } from '#shared/days'
import { invalid } from '#shared/errors'
import { MAX_USAGE_DAYS, type UsageReport, type UsageRow } from '#shared/insights'
import type { CheckedParams } from '#shared/methods'
import { addTotals, allTokens, NO_TOTALS } from '#shared/usage'
import type { Scope, Spent } from '../store/spending'
import type { Store } from '../store/store'

const SESSIONS_LISTED = 10
const DEFAULT_DAYS = 30

type UsageParams = CheckedParams<'usage.report'>
type Keyed<Key> = UsageRow & { key: Key }

export interface Period {
  since: string
  days: number
  scope: Scope
  maxSessions: number
}

export function usageReport(
  store: Store,
  { since, days, scope, maxSessions }: Period,
): Omit<UsageReport, 'spending'> {
  const { spending, archive, sessions } = store
  const quarters = spending.totals('at', scope)
  const dated = Map.groupBy(quarters, ({ key }) => dayOf(key))
  const dates = Array.from({ length: days }, (_, index) => addDays(since, index))
  const by = (key: 'project' | 'model' | 'agentType'): UsageRow[] => byCost(spending.totals(key, scope))
  return {
    total: rowOf('total', quarters),
    byDay: dates.map((date) => rowOf(date, dated.get(date) ?? [])),
    byProject: by('project'),
    byMachine: [rowOf('', quarters)],
    byModel: by('model'),
    byAgentType: by('agentType'),
    bySession: byCost(spending.totals('sessionId', scope))
      .values()
      .filter(({ key }) => archive.find(key))
      .take(maxSessions)
      .map((row) => {
        const { title, leadId } = sessions.get(row.key)
        return { ...row, title, leadId }
      })
      .toArray(),
  }
}

export function periodOf({ since, until, days, source, allSessions }: UsageParams): Period {
  const last = until ?? (since && days ? addDays(since, days - 1) : dayOf(Date.now()))
  const first = since ?? addDays(last, 1 - (days ?? DEFAULT_DAYS))
  const count = countDays(first, last)
  if (count < 1) throw invalid('usage.reversed', { first, last })
  if (count > MAX_USAGE_DAYS) throw invalid('usage.tooLong', { days: MAX_USAGE_DAYS })
  if (days !== undefined && days !== count) throw invalid('usage.overdetermined')
  return {
    since: first,
    days: count,
    scope: { from: startOf(first), before: startOf(addDays(first, count)), source },
    maxSessions: allSessions ? Infinity : SESSIONS_LISTED,
  }
}

function rowOf<Key extends string>(key: Key, spent: Spent<unknown>[]): Keyed<Key> {
  const imported = spent.filter(({ source }) => source !== 'treeline')
  return { key, ...spent.reduce(addTotals, NO_TOTALS), imported: imported.reduce(addTotals, NO_TOTALS) }
}

function byCost<Key extends string>(spent: Spent<Key>[]): Keyed<Key>[] {
  return [...Map.groupBy(spent, ({ key }) => key)].map(([key, rows]) => rowOf(key, rows)).sort(dearestFirst)
}

export function dearestFirst(a: UsageRow, b: UsageRow): number {
  return b.knownCostUsd - a.knownCostUsd || allTokens(b) - allTokens(a)
}
