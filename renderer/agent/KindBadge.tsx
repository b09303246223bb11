import { GitFork, Users, Wrench, type LucideIcon } from 'lucide-react'
import type { ReactNode } from 'react'
import type { AgentKind } from '#shared/sessions'

const LOOKS: Partial<Record<AgentKind, { Icon: LucideIcon; meaning: string }>> = {
  fork: { Icon: GitFork, meaning: 'Began with its parent’s whole conversation' },
  tool: { Icon: Wrench, meaning: 'Called as a tool by its parent' },
  teammate: { Icon: Users, meaning: 'Shares the lead’s task list' },
}

/** Nothing for a lead or a plain subagent. */
export function KindBadge({ kind }: { kind: AgentKind }): ReactNode {
  const look = LOOKS[kind]
  if (!look) return null
  return (
    <span className="badge icon-badge" title={look.meaning}>
      <look.Icon size={11} />
      {kind}
    </span>
  )
}
