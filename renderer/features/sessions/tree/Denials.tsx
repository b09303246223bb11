import { Ban } from 'lucide-react'
import type { ReactNode } from 'react'
import { t } from '../../../ui/language'

export function Denials({ open, resolved }: { open: number; resolved: number }): ReactNode {
  const count = open || resolved
  if (count === 0) return null
  const label =
    open > 0
      ? t('{{count}} open denials', { count, one: '1 open denial' })
      : t('{{count}} resolved denials', { count, one: '1 resolved denial' })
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
