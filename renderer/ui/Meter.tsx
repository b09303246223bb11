import type { ReactNode } from 'react'
import { percentOf } from './format'

const NEARLY_FULL = 0.85

/** Hidden from screen readers, since the same figures stand beside it as text. */
export function Meter({ used, limit }: { used: number; limit: number }): ReactNode {
  const tone = used >= limit ? 'danger' : used >= limit * NEARLY_FULL ? 'warning' : 'info'
  return (
    <span className="meter" data-tone={tone} aria-hidden>
      {used > 0 && <span style={{ width: percentOf(Math.min(used, limit), limit) }} />}
    </span>
  )
}
