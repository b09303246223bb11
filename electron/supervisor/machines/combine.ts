// How the answers of several machines make one. Each list of answers starts with this machine's.
import type { ArchivePage, Facets, SearchHit } from '#shared/archive'
import type { UsageReport, UsageRow } from '#shared/insights'
import { pathOn } from '#shared/machines'
import { addTotals, NO_TOTALS, type Cost } from '#shared/usage'
import { dearestFirst } from '../insights/usage'

export interface Answer<Result> {
  machine: string | null
  result: Result
}

/** Each page must hold its machine's first `offset + limit` sessions. */
export function combinePages(pages: ArchivePage[], offset: number, limit: number): ArchivePage {
  const sessions = pages
    .flatMap((page) => page.sessions)
    .sort((a, b) => Number(b.pinned) - Number(a.pinned) || b.updatedAt - a.updatedAt)
  return { sessions: sessions.slice(offset, offset + limit), total: sum(pages.map(({ total }) => total)) }
}

export function combineFacets(all: Facets[]): Facets {
  const combine = (name: keyof Facets): Facets['project'] =>
    [
      ...Map.groupBy(
        all.flatMap((facets) => facets[name]),
        ({ value }) => value,
      ),
    ]
      .map(([value, parts]) => ({ value, count: sum(parts.map(({ count }) => count)) }))
      .sort((a, b) => b.count - a.count)
  const [project, state, agentType] = [combine('project'), combine('state'), combine('agentType')]
  return { project, state, agentType, model: combine('model'), source: combine('source') }
}

export function combineHits(all: SearchHit[][], limit: number): SearchHit[] {
  const rank = ({ kind }: SearchHit): number => Number(kind !== 'title')
  return all
    .flat()
    .sort((a, b) => rank(a) - rank(b) || b.at - a.at)
    .slice(0, limit)
}

export function combineUsage(
  here: UsageReport,
  others: Answer<UsageReport>[],
  maxSessions: number,
): UsageReport {
  const answers = [{ machine: null, result: here }, ...others]
  const reports = answers.map(({ result }) => result)
  const by = (list: 'byDay' | 'byModel' | 'byAgentType'): Map<string, UsageRow[]> =>
    Map.groupBy(
      reports.flatMap((report) => report[list]),
      ({ key }) => key,
    )
  const merged = (groups: Map<string, UsageRow[]>): UsageRow[] =>
    [...groups].map(([key, rows]) => sumRows(key, rows)).sort(dearestFirst)
  const days = by('byDay')
  return {
    total: sumRows(
      'total',
      reports.map(({ total }) => total),
    ),
    byDay: here.byDay.map(({ key }) => sumRows(key, days.get(key) ?? [])),
    byModel: merged(by('byModel')),
    byAgentType: merged(by('byAgentType')),
    byProject: answers
      .flatMap(({ machine, result }) =>
        result.byProject.map((row) => ({ ...row, key: pathOn(machine, row.key) })),
      )
      .sort(dearestFirst),
    byMachine: answers
      .map(({ machine, result }) => ({ ...result.total, key: machine ?? '' }))
      .sort(dearestFirst),
    bySession: reports
      .flatMap(({ bySession }) => bySession)
      .sort(dearestFirst)
      .slice(0, maxSessions),
    spending: here.spending,
  }
}

export function combineCosts(costs: Cost[]): Cost {
  const totals = costs.map((cost) => ({ ...NO_TOTALS, knownCostUsd: cost.costUsd ?? 0, ...cost }))
  const { costUsd, knownCostUsd, notBilledUsd } = totals.reduce(addTotals, NO_TOTALS)
  return { costUsd, knownCostUsd, notBilledUsd }
}

function sumRows(key: string, rows: UsageRow[]): UsageRow {
  const imported = rows.map((row) => row.imported).reduce(addTotals, NO_TOTALS)
  return { key, ...rows.reduce(addTotals, NO_TOTALS), imported }
}

function sum(counts: number[]): number {
  return counts.reduce((total, count) => total + count, 0)
}
