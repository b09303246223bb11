import type { ReactNode } from 'react'
import { isDelegate, type Agent, type Session } from '#shared/sessions'
import type { TeamSummary } from '#shared/teams'
import { ColorMark } from '../../conversation/agent/ColorMark'
import { HolderBadge } from '../../conversation/agent/HolderBadge'
import { KindBadge } from '../../conversation/agent/KindBadge'
import { t } from '../../../ui/language'
import { labelOf } from '../../../data/overview/queries'
import { baseName } from '../../../ui/paths'
import { SessionMarks } from './SessionMarks'

interface SessionNameProps {
  session: Session
  lead: Agent
  folded: boolean
}

export function SessionName({ session, lead, folded }: SessionNameProps): ReactNode {
  return (
    <>
      <span className="tree-name truncate" title={session.title}>
        {session.title}
      </span>
      <ColorMark agent={lead} />
      <SessionMarks session={session} />
      <HolderBadge agent={lead} />
      {session.team ? (
        <span className="tree-team numeric">{teamProgress(session.team)}</span>
      ) : (
        !session.imported && (
          <span className="tree-project truncate" title={session.cwd}>
            {baseName(session.project)}
          </span>
        )
      )}
      {folded && !session.team?.teammates && (
        <span className="badge tree-size">
          {t('{{count}} agents', { count: session.agents, one: '1 agent' })}
        </span>
      )}
    </>
  )
}

function teamProgress({ teammates, tasks, completedTasks }: TeamSummary): string {
  const progress = t('{{done}} of {{count}} tasks', {
    done: completedTasks,
    count: tasks,
    one: '{{done}} of 1 task',
  })
  if (teammates === 0) return progress
  return tasks > 0 ? `${t('team')} · ${progress}` : t('team')
}

export function AgentName({ agent }: { agent: Agent }): ReactNode {
  return (
    <>
      <span className="tree-name truncate" title={`${agent.type} · ${agent.description}`}>
        {labelOf(agent)}
      </span>
      <ColorMark agent={agent} />
      <KindBadge kind={agent.kind} />
      {agent.name && <HolderBadge agent={agent} />}
      {isDelegate(agent) && (
        <span className="badge tree-depth" title={t('Depth {{depth}}', { depth: agent.depth })}>
          d{agent.depth}
        </span>
      )}
      {isDelegate(agent) && agent.background && (
        <span className="badge" title={t('Runs in the background')}>
          bg
        </span>
      )}
      {agent.retryOf && (
        <span className="badge" title={t('A retry in the foreground')}>
          {t('retry')}
        </span>
      )}
    </>
  )
}
