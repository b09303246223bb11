import { UserRound } from 'lucide-react'
import type { ReactNode } from 'react'
import type { Agent } from '#shared/sessions'
import { t } from '../../../ui/language'

const UNTYPED = ['lead', 'fork', 'general-purpose']

/** Who holds the conversation, for an agent that goes by a title or a name. A handoff changes it. */
export function HolderBadge({ agent: { type, name } }: { agent: Agent }): ReactNode {
  if (UNTYPED.includes(type) || type === name) return null
  return (
    <span className="badge icon-badge holder-badge" title={t('{{type}} holds the conversation', { type })}>
      <UserRound size={11} />
      <span className="truncate">{type}</span>
    </span>
  )
}
