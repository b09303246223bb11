import type { ReactNode } from 'react'
import type { UsageRow } from '#shared/insights'
import { percentOf } from '../../ui/format'
import type { Measure } from './measures'

interface Props {
  row: UsageRow
  measure: Measure
  /** The amount that fills it. */
  top: number
}

/** Treeline's share is solid, and Claude Code's striped. It lies or stands as its container says. */
export function Bar({ row, measure, top }: Props): ReactNode {
  const imported = measure.of(row.imported)
  const own = measure.of(row) - imported
  return (
    <span className="usage-bar" aria-hidden>
      {own > 0 && <span data-source="treeline" style={{ flexBasis: percentOf(own, top) }} />}
      {imported > 0 && <span data-source="claude-code" style={{ flexBasis: percentOf(imported, top) }} />}
    </span>
  )
}
