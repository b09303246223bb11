import { TriangleAlert, type LucideIcon } from 'lucide-react'
import { Component, type ReactNode } from 'react'
import { sayError, t } from './language'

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

interface State {
  fault: string | null
}

/** Keeps a fault in one pane from blanking the window. */
export class ErrorBoundary extends Component<{ children: ReactNode }, State> {
  override state: State = { fault: null }

  static getDerivedStateFromError(error: unknown): State {
    return { fault: sayError(error) }
  }

  override render(): ReactNode {
    if (this.state.fault === null) return this.props.children
    return (
      <EmptyState icon={TriangleAlert} title={t('This could not be shown')}>
        {t('Your sessions are not affected.')} {this.state.fault}
      </EmptyState>
    )
  }
}
