import {
  Ban,
  GitFork,
  Lock,
  Pin,
  Server,
  Shield,
  UserRound,
  Users,
  Wrench,
  type LucideIcon,
} from 'lucide-react'
import type { ReactNode } from 'react'
import { DEFAULT_RUNTIME } from '#shared/capabilities'
import { runtimeTitle } from '#shared/runtimes'
import type { Agent, AgentKind, Session } from '#shared/sessions'
import { formatCost, type Usage } from '#shared/usage'
import { costLabel } from './format'
import { t } from './language'

/** The `color` of the agent's definition, if that is one. */
export function ColorMark({ agent: { color } }: { agent: Agent }): ReactNode {
  return color && CSS.supports('color', color) && <span className="color-mark" style={{ color }} />
}

const LOOKS: Partial<Record<AgentKind, { Icon: LucideIcon; label: string; meaning: string }>> = {
  fork: { Icon: GitFork, label: t('fork'), meaning: t('Began with its parent’s whole conversation') },
  tool: { Icon: Wrench, label: t('tool'), meaning: t('Called as a tool by its parent') },
  teammate: { Icon: Users, label: t('teammate'), meaning: t('Shares the lead’s task list') },
}

/** Renders nothing for a lead or a plain subagent. */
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

const UNTYPED = ['lead', 'fork', 'general-purpose']

/** The type of an agent that is shown by title or name. A handoff changes it. */
export function AgentTypeBadge({ agent: { type, name } }: { agent: Agent }): ReactNode {
  if (UNTYPED.includes(type) || type === name) return null
  return (
    <span className="badge icon-badge type-badge" title={t('{{type}} holds the conversation', { type })}>
      <UserRound size={11} />
      <span className="truncate">{type}</span>
    </span>
  )
}

export function RuntimeBadge({ runtime }: { runtime: string }): ReactNode {
  const title = runtimeTitle(runtime)
  return (
    <span className="badge" data-runtime={runtime} title={t('Runs with {{title}}', { title })}>
      {title}
    </span>
  )
}

/** Renders nothing for this machine. */
export function MachineBadge({ name }: { name: string | null }): ReactNode {
  if (name === null) return null
  return (
    <span className="badge icon-badge machine-badge" title={t('On the machine {{name}}', { name })}>
      <Server size={10} />
      <span className="truncate">{name}</span>
    </span>
  )
}

/** Where a session was imported from, or which other agent runs it. */
export function SourceBadge({ session }: { session: Session }): ReactNode {
  if (!session.imported)
    return session.runtime !== DEFAULT_RUNTIME && <RuntimeBadge runtime={session.runtime} />
  return (
    <span className="badge icon-badge" title={t('Read-only, from {{path}}', { path: session.imported.path })}>
      <Lock size={10} role="img" aria-label={t('Read-only')} />
      {runtimeTitle(session.source)}
    </span>
  )
}

/** What follows a session's title wherever it is listed. */
export function SessionMarks({ session }: { session: Session }): ReactNode {
  return (
    <>
      {session.pinned && <Pin size={12} className="muted" role="img" aria-label={t('Pinned')} />}
      {session.sandbox && (
        <Shield size={12} className="muted" role="img" aria-label={t('Commands run in the sandbox')}>
          <title>{t('Commands run in the sandbox')}</title>
        </Shield>
      )}
      <MachineBadge name={session.machine} />
      <SourceBadge session={session} />
    </>
  )
}

export function Denials({ open, resolved }: { open: number; resolved: number }): ReactNode {
  const count = open || resolved
  if (count === 0) return null
  const label =
    open > 0
      ? t('{{count}} open denials', { count, one: '1 open denial' })
      : t('{{count}} resolved denials', { count, one: '1 resolved denial' })
  return (
    <span
      className="tree-denials toned numeric row"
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

/** A cost for a narrow column, with any "not billed" on a line below it. */
export function CostCell({ usage }: { usage: Usage }): ReactNode {
  const { costUsd, notBilledUsd } = usage
  if (notBilledUsd === undefined) return costLabel(usage)
  const isPartly = costUsd !== null && formatCost(costUsd) !== formatCost(notBilledUsd)
  return (
    <span className="cost-cell" title={costLabel(usage)}>
      {costLabel({ costUsd })} <small>{t(isPartly ? 'partly billed' : 'not billed')}</small>
    </span>
  )
}
