import { InvalidArgumentError } from 'commander'
import { addDays, dayOf } from '#shared/days'
import { shortId } from '#shared/ids'
import {
  MAX_USAGE_DAYS,
  USAGE_SOURCES,
  type UsageReport,
  type UsageRow,
  type UsageSource,
} from '#shared/insights'
import { runtimeTitle } from '#shared/runtimes'
import { cacheHitRate, describeCost, formatSpending, isUsed, promptTokens, type Plan } from '#shared/usage'
import type { Command } from '../command'
import { report, table, type Line } from '../output'
import type { Supervisor } from '../supervisor'
import { countUpTo } from '../arguments'
import { EXIT } from '../outcome'

const GROUPINGS = {
  day: 'byDay',
  project: 'byProject',
  model: 'byModel',
  'agent-type': 'byAgentType',
  session: 'bySession',
  machine: 'byMachine',
} as const satisfies Record<string, keyof UsageReport>

interface Options {
  days?: number
  since?: string
  until?: string
  by: keyof typeof GROUPINGS
  source?: UsageSource
}

type Row = UsageRow & { title?: string }

export function addUsageCommand(program: Command, supervisor: Supervisor): void {
  program
    .command('usage')
    .description('show tokens and cost')
    .option(
      '--days <count>',
      'how many local days to cover (default: 30, up to today)',
      countUpTo(MAX_USAGE_DAYS),
    )
    .option('--since <day>', 'the first day: YYYY-MM-DD, today or yesterday', parseDay)
    .option('--until <day>', 'the last day, which is included', parseDay)
    .choice('--by <grouping>', 'what a row stands for', Object.keys(GROUPINGS), 'day')
    .choice(
      '--source <source>',
      'count only what Treeline ran on any runtime, or only imports',
      USAGE_SOURCES,
    )
    .examples(
      'usage --days 7 --by model',
      'usage --since yesterday --until yesterday --by session',
      'usage --by project --source treeline --json',
    )
    .action(async ({ days, since, until, by, source }: Options) => {
      const usage = await supervisor.call('usage.report', {
        days,
        since,
        until,
        source,
        allSessions: by === 'session',
      })
      const { total, spending, byDay } = usage
      const period = { days: byDay.length, since: byDay[0]?.key, until: byDay.at(-1)?.key }
      const rows: Row[] = usage[GROUPINGS[by]]
      const unanswered = [...supervisor.unanswered]
      report({ ...period, by, rows, total, spending, unanswered }, () => [
        ...(isUsed(total) ? usageTable(by, rows, total) : ['Nothing was spent in this period.']),
        ...(isUsed(total.imported)
          ? [`Of the total, ${describeCost(total.imported)} was imported from Claude Code.`]
          : []),
        `${formatSpending(spending)}.`,
        ...(usage.byMachine.length + unanswered.length > 1
          ? ['That budget is for this machine alone. "treeline machines" shows those of the others.']
          : []),
        ...spending.plans.flatMap(planLines),
      ])
    })
}

function parseDay(typed: string): string {
  const text = typed.trim().toLowerCase()
  if (text === 'today' || text === 'yesterday') return addDays(dayOf(Date.now()), text === 'today' ? 0 : -1)
  const [, ...parts] =
    /^(\d{4})[-/.](\d\d?)[-/.](\d\d?)$/.exec(text) ?? /^(\d{4})(\d\d)(\d\d)$/.exec(text) ?? []
  const day = parts.map((part) => part.padStart(2, '0')).join('-')
  // The 30th of February would be taken for a day in March.
  if (!Number.isNaN(Date.parse(day)) && addDays(day, 0) === day) return day
  throw new InvalidArgumentError(
    'It must be a date such as 2026-12-24, with the year first, or today or yesterday.',
  )
}

function usageTable(by: string, rows: Row[], total: Row): Line[] {
  return table(
    ['COST', 'REQUESTS', 'TOKENS IN', 'TOKENS OUT', 'CACHED', by.toUpperCase()],
    [...rows.filter(isUsed), total].map((row) => [
      describeCost(row),
      row.requests > 0 ? row.requests.toLocaleString('en') : '-',
      ...[promptTokens(row), row.outputTokens].map((count) => count.toLocaleString('en')),
      `${Math.round((cacheHitRate(row) ?? 0) * 100)}%`,
      row.title === undefined ? row.key || 'this one' : `${shortId(row.key)} ${row.title}`,
    ]),
  )
}

function planLines({ runtime, limits }: Plan): string[] {
  return limits.map(({ label, usedPercent, resetsAt, isReached }) => {
    const used = usedPercent === null ? 'not reached' : `${Math.round(usedPercent)}% used`
    const reset =
      resetsAt === null ? '' : `, resets ${dayOf(resetsAt)} ${new Date(resetsAt).toTimeString().slice(0, 5)}`
    return `${runtimeTitle(runtime)}, ${label}: ${isReached ? 'reached' : used}${reset}.`
  })
}

export function addSpendingCommands(program: Command, supervisor: Supervisor): void {
  const setPaused = (paused: boolean, outcome: string) => async (): Promise<void> => {
    const spending = await supervisor.call('spending.pause', { paused })
    const unanswered = [...supervisor.unanswered]
    const later = paused
      ? 'are paused once it connects again'
      : 'stay as they are. Resume again once it is connected'
    report({ ...spending, unanswered }, () => [
      `${unanswered.length > 0 ? `On the machines that answered, ${outcome.toLowerCase()}` : outcome} ${formatSpending(spending)}.`,
      ...unanswered.map((name) => `The sessions on ${name} ${later}.`),
    ])
    if (unanswered.length > 0) process.exitCode = EXIT.failed
  }
  program
    .command('pause')
    .description('hold every session, and interrupt those of other agents')
    .action(setPaused(true, 'All sessions are paused.'))
  program
    .command('resume')
    .description('let paused sessions go on')
    .action(setPaused(false, 'Sessions go on.'))
}
