import { Option, type Command } from 'commander'
import { shortId } from '#shared/ids'
import {
  MAX_USAGE_DAYS,
  USAGE_SOURCES,
  type UsageReport,
  type UsageRow,
  type UsageSource,
} from '#shared/insights'
import { cacheHitRate, formatCost, formatSpending, promptTokens, type Totals } from '#shared/usage'
import { table } from '../format/table'
import { examples } from '../help'
import { report, type Line } from '../output'
import type { Supervisor } from '../supervisor'
import { countUpTo } from '../values'

const GROUPINGS = {
  day: 'byDay',
  project: 'byProject',
  model: 'byModel',
  'agent-type': 'byAgentType',
  session: 'bySession',
} as const satisfies Record<string, keyof UsageReport>

interface Options {
  days: number
  by: keyof typeof GROUPINGS
  source?: UsageSource
}

type Row = UsageRow & { title?: string }

export function addUsageCommand(program: Command, supervisor: Supervisor): void {
  program
    .command('usage')
    .description('show tokens and cost')
    .option('--days <count>', 'how many local days to cover, today included', countUpTo(MAX_USAGE_DAYS), 30)
    .addOption(
      new Option('--by <grouping>', 'what a row stands for').choices(Object.keys(GROUPINGS)).default('day'),
    )
    .addOption(new Option('--source <source>', 'count only these sessions').choices(USAGE_SOURCES))
    .addHelpText(
      'after',
      examples('usage --days 7 --by model', 'usage --by project --source treeline --json'),
    )
    .action(async ({ days, by, source }: Options) => {
      const usage = await supervisor.call('usage.report', { days, source })
      const { total, spending } = usage
      const rows: Row[] = usage[GROUPINGS[by]]
      report(program, { days, by, rows, total, spending }, () => [
        ...(total.requests > 0 ? usageTable(by, rows, total) : ['Nothing was spent in this period.']),
        ...(total.imported.requests > 0
          ? [`Of the total, ${costOf(total.imported)} was spent in Claude Code.`]
          : []),
        `${formatSpending(spending)}.`,
      ])
    })
}

function usageTable(by: string, rows: Row[], total: Row): Line[] {
  return table(
    ['COST', 'REQUESTS', 'TOKENS IN', 'TOKENS OUT', 'CACHED', by.toUpperCase()],
    [...rows.filter(({ requests }) => requests > 0), total].map((row) => [
      costOf(row),
      ...[row.requests, promptTokens(row), row.outputTokens].map((count) => count.toLocaleString('en')),
      `${Math.round((cacheHitRate(row) ?? 0) * 100)}%`,
      row.title === undefined ? row.key : `${shortId(row.key)} ${row.title}`,
    ]),
  )
}

function costOf({ costUsd, knownCostUsd }: Totals): string {
  return costUsd === null && knownCostUsd > 0 ? `${formatCost(knownCostUsd)} + unknown` : formatCost(costUsd)
}
