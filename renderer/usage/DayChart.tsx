import { useState, type ReactNode } from 'react'
import type { UsageRow } from '#shared/insights'
import { allTokens } from '#shared/usage'
import { language, t } from '../language'
import { Fold } from '../ui/Fold'
import { costLabel, formatTokens } from '../ui/format'
import { Bar } from './Bar'
import { UsageTable } from './Breakdown'
import { MEASURES, type Measure } from './measures'

const DATES_NAMED = 7
const ROUND_STEPS = [1, 2, 3, 4, 5, 6, 8, 10]

const shortDate = new Intl.DateTimeFormat(language, { month: 'short', day: 'numeric' })
const fullDate = new Intl.DateTimeFormat(language, { dateStyle: 'medium' })

/** Without a time, a date would be read as UTC. */
function dateOf({ key }: UsageRow): Date {
  return new Date(`${key}T12:00`)
}

function roundedUp(amount: number): number {
  const unit = 10 ** Math.floor(Math.log10(amount))
  return unit * (ROUND_STEPS.find((step) => step * unit >= amount) ?? 1)
}

export function DayChart({ days, measure }: { days: UsageRow[]; measure: Measure }): ReactNode {
  const [pointedAt, setPointedAt] = useState<string>()
  const top = roundedUp(Math.max(measure.least, ...days.map(measure.of)))
  const step = Math.ceil(days.length / DATES_NAMED)
  const day = days.find(({ key }) => key === pointedAt)

  return (
    <section className="usage-card">
      <header>
        <h2>{t('By day')}</h2>
        {day && (
          <span className="numeric muted">
            {fullDate.format(dateOf(day))} · {costLabel(day)} ·{' '}
            {t('{{tokens}} tokens', { tokens: formatTokens(allTokens(day)) })}
          </span>
        )}
        {days.some(({ imported }) => imported.requests > 0) && (
          <ul className="usage-legend muted push">
            <li>
              <span data-source="treeline" /> Treeline
            </li>
            <li>
              <span data-source="claude-code" /> Claude Code
            </li>
          </ul>
        )}
      </header>
      <div
        className="day-chart"
        role="img"
        aria-label={t('A bar for each day. The figures follow as a table.')}
      >
        <div className="day-chart-scale numeric muted">
          {[top, top / 2, 0].map((amount) => (
            <span key={amount}>{measure.format(amount)}</span>
          ))}
        </div>
        <div
          className="day-chart-bars"
          onPointerLeave={() => {
            setPointedAt(undefined)
          }}
        >
          {days.map((row, index) => (
            <div
              key={row.key}
              onPointerEnter={() => {
                setPointedAt(row.key)
              }}
            >
              <Bar row={row} measure={measure} top={top} />
              {measure === MEASURES.cost && row.costUsd === null && (
                <span className="day-chart-unknown">?</span>
              )}
              {(days.length - 1 - index) % step === 0 && (
                <span className="day-chart-date muted">{shortDate.format(dateOf(row))}</span>
              )}
            </div>
          ))}
        </div>
      </div>
      <Fold summary={<span className="muted">{t('Figures by day')}</span>}>
        <UsageTable
          title={t('By day')}
          column={t('Day')}
          rows={days.filter(({ requests }) => requests > 0).reverse()}
          measure={measure}
        >
          {(row) => fullDate.format(dateOf(row))}
        </UsageTable>
      </Fold>
    </section>
  )
}
