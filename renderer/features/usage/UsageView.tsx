import { ChartColumn } from 'lucide-react'
import type { ReactNode } from 'react'
import { create } from 'zustand'
import type { UsageReport, UsageSource } from '#shared/insights'
import { runtimeTitle } from '#shared/runtimes'
import { allTokens, cacheHitRate, formatCost, isUsed, promptTokens, type Spending } from '#shared/usage'
import { EmptyState, Loading } from '../../ui/EmptyState'
import { DateInput, ErrorText } from '../../ui/Field'
import { costLabel, formatPercent, formatTokens } from '../../ui/format'
import { modelLabel, SOURCE_LABELS } from '../../ui/labels'
import { language, t } from '../../ui/language'
import { withMachine } from '../../ui/machine'
import { Meter } from '../../ui/Meter'
import { baseName, withTilde } from '../../ui/paths'
import { Select, type Choice } from '../../ui/Select'
import { useHome, useMachines } from '../../data/machines'
import { openAgent, visitAgent } from '../../data/navigation'
import { isLive } from '../../data/overview/queries'
import { loadSession, useOverview } from '../../data/overview/store'
import { useChanges, useQuery } from '../../data/use-query'
import { limitLevel, limitReset, limitUse } from '../common/plan-limits'
import { Unanswered } from '../machines/notices'
import { lastSeenLabel } from '../machines/wording'
import { Breakdown, MEASURES, type Measure } from './Breakdown'
import { DayChart } from './DayChart'
import { dayLabel, daysOf, faultOf, PERIODS, type Period } from './period'

const REFRESH_MS = 2000

interface UsageOptions extends Period {
  /** The bar that was clicked. */
  day?: string
  source: UsageSource | ''
  measure: keyof typeof MEASURES
}

const useOptions = create<UsageOptions>(() => ({
  period: '30',
  since: '',
  until: '',
  source: '',
  measure: 'cost',
}))

const SOURCES: Choice<UsageOptions['source']>[] = [
  { value: '', label: t('All sessions') },
  { value: 'treeline', label: SOURCE_LABELS.treeline },
  { value: 'claude-code', label: SOURCE_LABELS['claude-code'] },
]
const MEASURE_CHOICES: Choice<UsageOptions['measure']>[] = [
  { value: 'cost', label: t('Chart cost') },
  { value: 'tokens', label: t('Chart tokens') },
]

export function UsageView(): ReactNode {
  const options = useOptions()
  const { period, source, measure } = options
  const revision = useChanges(null, REFRESH_MS)
  const refusal = faultOf(options)
  const spentIn = { source: source || undefined }
  const whole = useQuery('usage.report', refusal ? null : { ...daysOf(options), ...spentIn }, revision)
  const days = whole.result?.byDay ?? []
  const day = days.find(({ key }) => key === options.day)?.key
  const narrowed = useQuery('usage.report', day ? { since: day, until: day, ...spentIn } : null, revision)
  const report = narrowed.result ?? whole.result
  const fault = refusal ?? whole.fault ?? narrowed.fault
  const setOption = (name: keyof UsageOptions) => (value: string | undefined) =>
    useOptions.setState({ [name]: value })
  // A range starts as the days that are on show.
  const choosePeriod = (chosen: string): void => {
    const [since = '', until = ''] = [report?.byDay[0]?.key, report?.byDay.at(-1)?.key]
    useOptions.setState({ period: chosen, since, until, day: undefined })
  }
  const dateField = (name: string, end: 'since' | 'until'): ReactNode => (
    <DateInput
      label={name}
      value={options[end]}
      onChange={(typed) => useOptions.setState({ [end]: typed, day: undefined })}
    />
  )

  return (
    <div className="usage pane">
      <header className="row">
        <h1>{t('Usage')}</h1>
        <Select aria-label={t('Period')} value={period} choices={PERIODS} onChange={choosePeriod} />
        {period === 'range' && dateField(t('First day'), 'since')}
        {period === 'range' && dateField(t('Last day'), 'until')}
        <Select aria-label={t('Spent in')} value={source} choices={SOURCES} onChange={setOption('source')} />
        <Select
          aria-label={t('Bars show')}
          value={measure}
          choices={MEASURE_CHOICES}
          onChange={setOption('measure')}
        />
      </header>
      <ErrorText>{fault}</ErrorText>
      <Unanswered names={(narrowed.result ? narrowed : whole).unanswered} />
      {!report && !fault && <Loading>{t('Adding up usage…')}</Loading>}
      {report && <Headlines report={report} />}
      {days.length > 1 && days.some(isUsed) && (
        <DayChart days={days} measure={MEASURES[measure]} picked={day} onPick={setOption('day')} />
      )}
      {report && !isUsed(report.total) && (
        <EmptyState
          icon={ChartColumn}
          title={
            report.byDay.length === 1
              ? t('Nothing was spent on this day')
              : t('Nothing was spent in this period')
          }
        >
          {t('Every model request is counted here, and so are sessions imported from Claude Code.')}
        </EmptyState>
      )}
      {report && isUsed(report.total) && <Breakdowns report={report} measure={MEASURES[measure]} />}
    </div>
  )
}

function Breakdowns({ report, measure }: { report: UsageReport; measure: Measure }): ReactNode {
  const home = useHome()
  const hasMachines = useMachines().length > 0
  return (
    <div className="usage-grid">
      {hasMachines && (
        <Breakdown title={t('By machine')} column={t('Machine')} rows={report.byMachine} measure={measure}>
          {({ key }) => key || t('This machine')}
        </Breakdown>
      )}
      <Breakdown title={t('By project')} column={t('Project')} rows={report.byProject} measure={measure}>
        {({ key }) => (
          <span title={key}>
            {baseName(key)} <span className="muted">{withTilde(key, home)}</span>
          </span>
        )}
      </Breakdown>
      <Breakdown title={t('By model')} column={t('Model')} rows={report.byModel} measure={measure}>
        {({ key }) => <span title={key}>{modelLabel(key)}</span>}
      </Breakdown>
      <Breakdown
        title={t('By agent type')}
        column={t('Agent type')}
        rows={report.byAgentType}
        measure={measure}
      >
        {({ key }) => key}
      </Breakdown>
      <Breakdown
        title={t('Costliest sessions')}
        column={t('Session')}
        rows={report.bySession}
        measure={measure}
      >
        {({ key, leadId, title }) => (
          <button
            type="button"
            className="usage-session truncate"
            title={title}
            onClick={() => {
              void loadSession(leadId).then(() => {
                if (isLive(useOverview.getState(), leadId)) openAgent(leadId)
                else visitAgent(key, leadId)
              })
            }}
          >
            {title}
          </button>
        )}
      </Breakdown>
    </div>
  )
}

function Headlines({ report: { total, spending, byDay } }: { report: UsageReport }): ReactNode {
  const day = byDay.length === 1 ? byDay[0]?.key : undefined
  const hitRate = cacheHitRate(total)
  const machines = useMachines()
  return (
    <>
      <dl className="usage-headlines">
        <Budget machine={machines.length > 0 ? t('This machine') : null} spending={spending} />
        <Headline
          name={day ? t('Cost on {{day}}', { day: dayLabel(day) }) : t('Cost in this period')}
          figure={costLabel({ ...total, notBilledUsd: undefined })}
        >
          {total.imported.requests > 0
            ? t('{{cost}} of it imported', { cost: costLabel(total.imported) })
            : total.notBilledUsd === undefined &&
              total.requests > 0 &&
              t('{{number}} requests', {
                count: total.requests,
                number: total.requests.toLocaleString(language),
                one: '1 request',
              })}
          {!!total.notBilledUsd && (
            <div>{t('{{cost}} of it not billed', { cost: formatCost(total.notBilledUsd) })}</div>
          )}
        </Headline>
        <Headline name={t('Tokens')} figure={formatTokens(allTokens(total))}>
          {t('{{input}} in, {{output}} out', {
            input: formatTokens(promptTokens(total)),
            output: formatTokens(total.outputTokens),
          })}
        </Headline>
        <Headline name={t('Read from cache')} figure={hitRate === null ? '–' : formatPercent(hitRate)}>
          {t('{{tokens}} tokens', { tokens: formatTokens(total.cacheReadTokens) })}
        </Headline>
        {spending.plans.flatMap(({ runtime, limits }) =>
          limits.map((limit) => (
            <Headline
              key={`${runtime} ${limit.label}`}
              name={`${runtimeTitle(runtime)}: ${limit.label}`}
              figure={limitUse(limit)}
            >
              <Meter used={limitLevel(limit)} limit={100} />
              {limitReset(limit)}
            </Headline>
          )),
        )}

        {machines.map(
          ({ name, spending: own, lastSeenAt }) =>
            own && (
              <Budget key={name} machine={name} spending={own}>
                {lastSeenAt !== null && <div>{lastSeenLabel(lastSeenAt)}</div>}
              </Budget>
            ),
        )}
      </dl>
      {machines.length > 0 && (
        <p className="caption">
          {' '}
          {t(
            'Each budget covers one machine, and none covers their sum. The other figures add up all machines.',
          )}
        </p>
      )}
      {total.costUsd === null && (
        <p className="caption">
          {t('The cost of some requests is unknown. Bars of cost leave them out, and a ? marks their days.')}
        </p>
      )}
    </>
  )
}

interface BudgetProps {
  /** Null while there is only this one. */
  machine: string | null
  spending: Spending
  children?: ReactNode
}

function Budget({ machine, spending, children }: BudgetProps): ReactNode {
  const { todayUsd, dailyBudgetUsd, isEstimate, hasUnknownCost } = spending
  const budget = { used: formatCost(todayUsd), limit: formatCost(dailyBudgetUsd) }
  return (
    <Headline
      name={withMachine(t('Today’s budget'), machine)}
      figure={t(isEstimate ? 'At most {{used}} of {{limit}}' : '{{used}} of {{limit}}', budget)}
    >
      <Meter used={todayUsd} limit={dailyBudgetUsd} />
      {hasUnknownCost && t('An unknown cost is outside the budget')}
      {children}
    </Headline>
  )
}

function Headline({
  name,
  figure,
  children,
}: {
  name: string
  figure: string
  children: ReactNode
}): ReactNode {
  return (
    <div className="usage-card panel">
      <dt className="caption">{name}</dt>
      <dd className="usage-figure">{figure}</dd>
      <dd className="usage-remark muted">{children}</dd>
    </div>
  )
}
