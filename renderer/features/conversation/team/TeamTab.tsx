import type { ReactNode } from 'react'
import { useShallow } from 'zustand/shallow'
import type { AgentId } from '#shared/ids'
import type { Agent, Session } from '#shared/sessions'
import { feedOf } from '#shared/teams'
import { Loading } from '../../../ui/EmptyState'
import { ErrorText } from '../../../ui/Field'
import { costLabel } from '../../../ui/format'
import { useActivity } from '../../../ui/hooks'
import { t } from '../../../ui/language'
import { StateIcon } from '../../../ui/StateIcon'
import { openAgent } from '../../../data/navigation'
import { shownStateOf } from '../../../data/overview/queries'
import { useOverview } from '../../../data/overview/store'
import { useQuery } from '../../../data/use-query'
import { handleOf, membersOf } from './board'
import { MessageFeed } from './MessageFeed'
import { TaskBoard } from './TaskBoard'

export function TeamTab({ session, selectedId }: { session: Session; selectedId: AgentId }): ReactNode {
  // The overview has the members' states sooner than a read of the team would.
  const members = useOverview(useShallow((overview) => membersOf(overview, session.leadId)))
  return (
    <div className="team pane">
      <MemberList members={members} selectedId={selectedId} />
      {!session.capabilities.teams ? (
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

function MemberList({ members, selectedId }: { members: readonly Agent[]; selectedId: AgentId }): ReactNode {
  return (
    <section className="team-members pane" aria-label={t('Members')}>
      <header className="row">
        <h3 className="caption">{t('Members')}</h3>
        <span className="muted numeric">{members.length}</span>
      </header>
      <ul className="team-scroller">
        {members.map((member) => (
          <Member key={member.id} member={member} isSelected={member.id === selectedId} />
        ))}
      </ul>
      {members.length === 1 && (
        <p className="team-empty muted">
          {t('No teammates. Ask the lead to start some, or add them to a new session.')}
        </p>
      )}
    </section>
  )
}

function Member({ member, isSelected }: { member: Agent; isSelected: boolean }): ReactNode {
  const state = useOverview((overview) => shownStateOf(overview, member))
  const activity = useActivity(member)
  return (
    <li>
      <button
        type="button"
        className="team-member list-row row"
        aria-current={isSelected}
        onClick={() => openAgent(member.id)}
      >
        <StateIcon state={state} />
        <span className="team-name truncate">{handleOf(member)}</span>
        <span className="fill truncate muted">{activity}</span>
        <span className="numeric muted">{costLabel(member.usage)}</span>
      </button>
    </li>
  )
}
