import { GitFork, Users, Wrench, type LucideIcon } from 'lucide-react'
import type { ReactNode } from 'react'
import type { AgentKind } from '#shared/sessions'
import { t } from '../../../ui/language'

const LOOKS: Partial<Record<AgentKind, { Icon: LucideIcon; label: string; meaning: string }>> = {
  fork: { Icon: GitFork, label: t('fork'), meaning: t('Began with its parent’s whole conversation') },
  tool: { Icon: Wrench, label: t('tool'), meaning: t('Called as a tool by its parent') },
  teammate: { Icon: Users, label: t('teammate'), meaning: t('Shares the lead’s task list') },
}

/** Nothing for a lead or a plain subagent. */
export function KindBadge({ kind }: { kind: AgentKind }): ReactNode {
  const look = LOOKS[kind]
  if (!look) return null
  return (
    <span className="badge icon-badge" title={look.meaning}>
      <look.Icon size={11} />
      {look.label}
    </span>
  )
}
