import type { ReactNode } from 'react'
import type { AgentId } from '#shared/ids'
import type { Agent } from '#shared/sessions'
import { useActivity } from '../agent/use-activity'
import { t } from '../../../ui/language'
import { openAgent } from '../../../data/navigation'
import { shownStateOf } from '../../../data/overview/queries'
import { useOverview } from '../../../data/overview/store'
import { formatCost } from '../../../ui/format'
import { StateIcon } from '../../../ui/StateIcon'
import { handleOf } from './members'

export function MemberList({
  members,
  selectedId,
}: {
  members: readonly Agent[]
  selectedId: AgentId
}): ReactNode {
  return (
    <section className="team-members" aria-label={t('Members')}>
      <header>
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
        className="team-member"
        aria-current={isSelected}
        onClick={() => {
          openAgent(member.id)
        }}
      >
        <StateIcon state={state} />
        <span className="team-name truncate">{handleOf(member)}</span>
        <span className="team-fill truncate muted">{activity}</span>
        <span className="numeric muted">{formatCost(member.usage.costUsd)}</span>
      </button>
    </li>
  )
}
