import { ChartColumn } from 'lucide-react'
import type { ReactNode } from 'react'
import { create } from 'zustand'
import type { UsageReport, UsageSource } from '#shared/insights'
import { useChanges } from '../connection/use-changes'
import { useQuery } from '../connection/use-query'
import { t } from '../language'
import { openAgent, visitAgent } from '../navigation/store'
import { isLive } from '../overview/queries'
import { useOverview } from '../overview/store'
import { EmptyState, Loading } from '../ui/EmptyState'
import { ErrorText } from '../ui/ErrorText'
import { modelLabel } from '../ui/labels'
import { baseName, withTilde } from '../ui/paths'
import { Select, type Choice } from '../ui/Select'
import { Breakdown } from './Breakdown'
import { DayChart } from './DayChart'
import { Headlines } from './Headlines'
import { MEASURES, type Measure } from './measures'
import './usage.css'

const REFRESH_MS = 2000

interface Wishes {
  days: string
  source: UsageSource | ''
  measure: keyof typeof MEASURES
}

const useWishes = create<Wishes>(() => ({ days: '30', source: '', measure: 'cost' }))

const PERIODS: Choice<string>[] = [
  { value: '1', label: t('Today') },
  ...[7, 30, 90, 365].map((count) => ({ value: String(count), label: t('Last {{count}} days', { count }) })),
]
const SOURCES: Choice<Wishes['source']>[] = [
  { value: '', label: t('Treeline and Claude Code') },
  { value: 'treeline', label: t('Treeline only') },
  { value: 'claude-code', label: t('Claude Code only') },
]
const MEASURE_CHOICES: Choice<Wishes['measure']>[] = [
  { value: 'cost', label: t('Chart cost') },
  { value: 'tokens', label: t('Chart tokens') },
]

export function UsageView(): ReactNode {
  const { days, source, measure } = useWishes()
  const params = { days: Number(days), source: source || undefined }
  const { result, fault } = useQuery('usage.report', params, useChanges(null, REFRESH_MS))
  const wish = (name: keyof Wishes) => (value: string) => {
    useWishes.setState({ [name]: value })
  }

  return (
    <div className="usage">
      <header>
        <h1>{t('Usage')}</h1>
        <Select aria-label={t('Period')} value={days} choices={PERIODS} onChange={wish('days')} />
        <Select aria-label={t('Spent in')} value={source} choices={SOURCES} onChange={wish('source')} />
        <Select
          aria-label={t('Bars show')}
          value={measure}
          choices={MEASURE_CHOICES}
          onChange={wish('measure')}
        />
      </header>
      <ErrorText>{fault}</ErrorText>
      {!result && !fault && <Loading>{t('Adding up usage…')}</Loading>}
      {result && <Headlines report={result} />}
      {result?.total.requests === 0 && (
        <EmptyState icon={ChartColumn} title={t('Nothing was spent in this period')}>
          {t('Every model request is counted here, and so are sessions imported from Claude Code.')}
        </EmptyState>
      )}
      {result && result.total.requests > 0 && <Charts report={result} measure={MEASURES[measure]} />}
    </div>
  )
}

function Charts({ report, measure }: { report: UsageReport; measure: Measure }): ReactNode {
  const home = useOverview(({ app }) => app.home)
  return (
    <>
      {report.byDay.length > 1 && <DayChart days={report.byDay} measure={measure} />}
      <div className="usage-grid">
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
                if (isLive(useOverview.getState(), leadId)) openAgent(leadId)
                else visitAgent(key, leadId)
              }}
            >
              {title}
            </button>
          )}
        </Breakdown>
      </div>
    </>
  )
}
