import { useState, type ReactNode } from 'react'
import type { UsageRow } from '#shared/insights'
import { allTokens, formatCost, isUsed, type Totals } from '#shared/usage'
import { ToolbarButton } from '../../ui/Button'
import { costLabel, formatTokens, percentOf } from '../../ui/format'
import { t } from '../../ui/language'

/** What the length of a bar stands for. */
export interface Measure {
  of: (totals: Totals) => number
  format: (amount: number) => string
  /** The smallest scale whose midpoint does not round to zero. */
  least: number
}

export const MEASURES = {
  cost: { of: ({ knownCostUsd }) => knownCostUsd, format: formatCost, least: 0.02 },
  tokens: { of: allTokens, format: formatTokens, least: 2 },
} satisfies Record<string, Measure>

const FIRST_ROWS = 10

interface BreakdownProps<Row> {
  title: string
  /** What the rows are. */
  column: string
  rows: Row[]
  measure: Measure
  /** A row's name. */
  children: (row: Row) => ReactNode
}

export function Breakdown<Row extends UsageRow>({ rows, ...props }: BreakdownProps<Row>): ReactNode {
  const [showsAll, setShowsAll] = useState(false)
  const sorted = rows.toSorted((a, b) => props.measure.of(b) - props.measure.of(a))
  return (
    <section className="usage-card panel">
      <h2>{props.title}</h2>
      <UsageTable {...props} rows={showsAll ? sorted : sorted.slice(0, FIRST_ROWS)} />
      {rows.length > FIRST_ROWS && (
        <ToolbarButton onClick={() => setShowsAll(!showsAll)}>
          {showsAll ? t('Show fewer') : t('Show all {{count}}', { count: rows.length })}
        </ToolbarButton>
      )}
    </section>
  )
}

/** A bar chart that is also its own table of figures. */
export function UsageTable<Row extends UsageRow>({
  title,
  column,
  rows,
  measure,
  children,
}: BreakdownProps<Row>): ReactNode {
  const top = Math.max(...rows.map(measure.of))
  const hasImports = rows.some(({ imported }) => isUsed(imported))
  return (
    <table className="usage-table" aria-label={title}>
      <thead className="caption">
        <tr>
          <th scope="col">{column}</th>
          <th scope="col">{t('Tokens')}</th>
          {hasImports && <th scope="col">{t('Imported')}</th>}
          <th scope="col">{t('Cost')}</th>
        </tr>
      </thead>
      <tbody>
        {rows.map((row) => (
          <tr key={row.key}>
            <th scope="row">
              <div className="truncate">{children(row)}</div>
              <Bar row={row} measure={measure} top={top} />
            </th>
            <td className="muted">{formatTokens(allTokens(row))}</td>
            {hasImports && <td className="muted">{isUsed(row.imported) ? costLabel(row.imported) : '–'}</td>}
            <td>{costLabel(row)}</td>
          </tr>
        ))}
      </tbody>
    </table>
  )
}

interface BarProps {
  row: UsageRow
  measure: Measure
  /** The amount that fills it. */
  top: number
}

/** What ran here is solid, and what was imported is striped. The container's CSS sets the direction. */
export function Bar({ row, measure, top }: BarProps): ReactNode {
  const imported = measure.of(row.imported)
  const own = measure.of(row) - imported
  return (
    <span className="usage-bar" aria-hidden>
      {own > 0 && <span data-source="treeline" style={{ flexBasis: percentOf(own, top) }} />}
      {imported > 0 && <span data-source="claude-code" style={{ flexBasis: percentOf(imported, top) }} />}
    </span>
  )
}
