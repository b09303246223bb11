import { TriangleAlert } from 'lucide-react'
import { Component, type ReactNode } from 'react'
import { sayError, t } from './language'
import { EmptyState } from './EmptyState'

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
