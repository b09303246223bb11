import { X } from 'lucide-react'
import { useState, type ReactNode } from 'react'
import { startOf } from '#shared/days'
import type { UsageRow } from '#shared/insights'
import { allTokens, isUsed } from '#shared/usage'
import { Button } from '../../ui/Button'
import { Fold } from '../../ui/Fold'
import { costLabel, formatTokens } from '../../ui/format'
import { stepThroughRows } from '../../ui/keys'
import { SOURCE_LABELS } from '../../ui/labels'
import { language, t } from '../../ui/language'
import { Bar, MEASURES, UsageTable, type Measure } from './Breakdown'
import { dayLabel } from './period'

const DATES_NAMED = 7
const ROUND_STEPS = [1, 2, 3, 4, 5, 6, 8, 10]

const shortDate = new Intl.DateTimeFormat(language, { month: 'short', day: 'numeric' })

function roundedUp(amount: number): number {
  const unit = 10 ** Math.floor(Math.log10(amount))
  return unit * (ROUND_STEPS.find((step) => step * unit >= amount) ?? 1)
}

function summaryOf(day: UsageRow): string {
  const tokens = t('{{tokens}} tokens', { tokens: formatTokens(allTokens(day)) })
  return `${dayLabel(day.key)} · ${costLabel(day)} · ${tokens}`
}

interface Props {
  days: UsageRow[]
  measure: Measure
  /** The day that the rest of the view is narrowed to. */
  picked: string | undefined
  onPick: (day: string | undefined) => void
}

export function DayChart({ days, measure, picked, onPick }: Props): ReactNode {
  const [pointedAt, setPointedAt] = useState<string>()
  const top = roundedUp(Math.max(measure.least, ...days.map(measure.of)))
  const step = Math.ceil(days.length / DATES_NAMED)
  const day = days.find(({ key }) => key === pointedAt)
  const tabStop = picked ?? days.at(-1)?.key

  return (
    <section className="usage-card panel">
      <header className="row">
        <h2>{t('By day')}</h2>
        {picked && (
          <Button small icon={X} title={t('Show the whole period')} onClick={() => onPick(undefined)}>
            {t('Only {{day}}', { day: dayLabel(picked) })}
          </Button>
        )}
        <span className="muted truncate">
          {day ? summaryOf(day) : !picked && t('Click a bar to see that day alone.')}
        </span>
        {days.some(({ imported }) => imported.requests > 0) && (
          <ul className="usage-legend muted push">
            <li>
              <span data-source="treeline" /> {SOURCE_LABELS.treeline}
            </li>
            <li>
              <span data-source="claude-code" /> {SOURCE_LABELS['claude-code']}
            </li>
          </ul>
        )}
      </header>
      <div className="day-chart">
        <div className="day-chart-scale numeric muted" aria-hidden>
          {[top, top / 2, 0].map((amount) => (
            <span key={amount}>{measure.format(amount)}</span>
          ))}
        </div>
        <div
          className="day-chart-bars"
          role="group"
          aria-label={t('By day')}
          onKeyDown={(event) => stepThroughRows(event, ['arrowleft', 'arrowright'])}
          onPointerLeave={() => setPointedAt(undefined)}
        >
          {days.map((row, index) => (
            <button
              key={row.key}
              type="button"
              aria-label={summaryOf(row)}
              aria-pressed={row.key === picked}
              tabIndex={row.key === tabStop ? 0 : -1}
              onClick={() => onPick(row.key === picked ? undefined : row.key)}
              data-row
              onFocus={() => setPointedAt(row.key)}
              onPointerEnter={() => setPointedAt(row.key)}
            >
              <Bar row={row} measure={measure} top={top} />
              {measure === MEASURES.cost && row.costUsd === null && (
                <span className="day-chart-unknown">?</span>
              )}
              {(days.length - 1 - index) % step === 0 && (
                <span className="day-chart-date muted">{shortDate.format(startOf(row.key))}</span>
              )}
            </button>
          ))}
        </div>
      </div>
      <Fold summary={<span className="muted">{t('Figures by day')}</span>}>
        <UsageTable
          title={t('By day')}
          column={t('Day')}
          rows={days.filter(isUsed).reverse()}
          measure={measure}
        >
          {(row) => dayLabel(row.key)}
        </UsageTable>
      </Fold>
    </section>
  )
}
