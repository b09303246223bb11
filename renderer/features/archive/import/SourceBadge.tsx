import type { ReactNode } from 'react'
import type { Session } from '#shared/sessions'
import { t } from '../../../ui/language'
import { SOURCE_LABELS } from '../../../ui/labels'

/** Nothing for a session of Treeline's own. */
export function SourceBadge({ session }: { session: Session }): ReactNode {
  if (!session.imported) return null
  return (
    <span className="badge" title={t('Read-only, from {{path}}', { path: session.imported.path })}>
      {SOURCE_LABELS[session.source]}
    </span>
  )
}
