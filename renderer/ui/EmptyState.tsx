import type { LucideIcon } from 'lucide-react'
import type { ReactNode } from 'react'
import './empty-state.css'

interface Props {
  icon: LucideIcon
  title: string
  action?: ReactNode
  children: ReactNode
}

export function EmptyState({ icon: Icon, title, action, children }: Props): ReactNode {
  return (
    <div className="empty-state">
      <span className="empty-state-icon">
        <Icon size={20} strokeWidth={1.6} />
      </span>
      <h2>{title}</h2>
      <p className="muted">{children}</p>
      {action && <div className="actions">{action}</div>}
    </div>
  )
}

/** Appears only if the wait is long enough to notice. */
export function Loading({ children }: { children: ReactNode }): ReactNode {
  return (
    <p className="empty-state loading muted" role="status">
      {children}
    </p>
  )
}
