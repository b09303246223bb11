import type { ReactNode } from 'react'
import { useShallow } from 'zustand/shallow'
import type { AgentId } from '#shared/ids'
import type { Agent, Session } from '#shared/sessions'
import { feedOf } from '#shared/teams'
import { useQuery } from '../../../data/use-query'
import { t } from '../../../ui/language'
import { useOverview } from '../../../data/overview/store'
import { Loading } from '../../../ui/EmptyState'
import { ErrorText } from '../../../ui/ErrorText'
import { MemberList } from './MemberList'
import { membersOf } from './members'
import { MessageFeed } from './MessageFeed'
import { TaskBoard } from './TaskBoard'
import './team.css'

export function TeamTab({ session, selectedId }: { session: Session; selectedId: AgentId }): ReactNode {
  // The overview has the members' states sooner than a read of the team would.
  const members = useOverview(useShallow((overview) => membersOf(overview, session.leadId)))
  return (
    <div className="team">
      <MemberList members={members} selectedId={selectedId} />
      {session.imported ? (
        <p className="muted">{t('Claude Code’s tasks and messages show in each member’s transcript.')}</p>
      ) : (
        <TasksAndMessages session={session} members={members} />
      )}
    </div>
  )
}

function TasksAndMessages({ session, members }: { session: Session; members: readonly Agent[] }): ReactNode {
  const { revision = 0, teammates = 0 } = session.team ?? {}
  const { result: team, fault } = useQuery('team.get', { id: session.id }, revision + teammates)
  return (
    <>
      <ErrorText>{fault}</ErrorText>
      {!team && !fault && <Loading>{t('Loading the team…')}</Loading>}
      {team && <TaskBoard sessionId={session.id} tasks={team.tasks} members={members} />}
      {team && members.length > 1 && (
        <MessageFeed session={session} messages={feedOf(team)} members={members} />
      )}
    </>
  )
}
