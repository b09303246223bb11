import { Ban } from 'lucide-react'
import type { ReactNode } from 'react'
import { plural } from '#shared/text'

export function Denials({ open, resolved }: { open: number; resolved: number }): ReactNode {
  const count = open || resolved
  if (count === 0) return null
  const label = plural(count, open > 0 ? 'open denial' : 'resolved denial')
  return (
    <span
      className="tree-denials toned numeric"
      data-count={count}
      data-tone={open > 0 ? 'danger' : 'neutral'}
      role="img"
      aria-label={label}
      title={label}
    >
      <Ban size={11} strokeWidth={2.4} />
      {count}
    </span>
  )
}
