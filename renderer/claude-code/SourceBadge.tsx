import type { ReactNode } from 'react'
import type { Session } from '#shared/sessions'
import { t } from '../language'
import { SOURCE_LABELS, STATE_LABELS, type ShownState } from '../ui/labels'

/** Nothing for a session of Treeline's own. */
export function SourceBadge({ session }: { session: Session }): ReactNode {
  if (!session.imported) return null
  return (
    <span className="badge" title={t('Read-only, from {{path}}', { path: session.imported.path })}>
      {SOURCE_LABELS[session.source]}
    </span>
  )
}

/** Treeline cannot see a watched agent's process, only what it has written. */
export function stateLabel(state: ShownState, isWatched = false): string {
  return isWatched
    ? t('{{state}}, inferred from the file', { state: STATE_LABELS[state] })
    : STATE_LABELS[state]
}
