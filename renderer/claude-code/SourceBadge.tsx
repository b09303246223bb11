import type { ReactNode } from 'react'
import type { Session } from '#shared/sessions'
import { SOURCE_LABELS, STATE_LABELS, type ShownState } from '../ui/labels'

/** Nothing for a session of Treeline's own. */
export function SourceBadge({ session }: { session: Session }): ReactNode {
  if (!session.imported) return null
  return (
    <span className="badge" title={`Read-only, from ${session.imported.path}`}>
      {SOURCE_LABELS[session.source]}
    </span>
  )
}

/** Treeline cannot see a watched agent's process, only what it has written. */
export function stateLabel(state: ShownState, isWatched = false): string {
  return isWatched ? `${STATE_LABELS[state]}, inferred from the file` : STATE_LABELS[state]
}
