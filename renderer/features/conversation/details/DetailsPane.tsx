import { X } from 'lucide-react'
import type { ReactNode } from 'react'
import { create } from 'zustand'
import type { Agent, Session } from '#shared/sessions'
import { ToolbarButton } from '../../../ui/Button'
import { ErrorBoundary } from '../../../ui/EmptyState'
import { ErrorText } from '../../../ui/Field'
import { t } from '../../../ui/language'
import { Tabs } from '../../../ui/Tabs'
import { showDetails } from '../../../data/navigation'
import { useChanges, useQuery } from '../../../data/use-query'
import { TeamTab } from '../team/TeamTab'
import { ChangesTab } from '../../review/ChangesTab'
import { SetupSection } from './SetupSection'
import { PayoffSection, SpendSection } from './SpendSections'
import { TimelineSection, useTimeline } from './TimelineSection'

const TABS = ['Details', 'Changes', 'Team'] as const
const LABELS = { Details: t('Details'), Team: t('Team'), Changes: t('Changes') }

const useTab = create<(typeof TABS)[number]>(() => 'Details')

export function DetailsPane({ agent, session }: { agent: Agent; session: Session }): ReactNode {
  const { teams, message } = session.capabilities
  // An imported session may have had a team.
  const tabs = TABS.filter((each) => each !== 'Team' || teams || !message)
  const chosenTab = useTab()
  const tab = tabs.includes(chosenTab) ? chosenTab : 'Details'
  return (
    <aside className="details pane" aria-label={t('Details')} data-tab={tab}>
      <Tabs
        tabs={tabs}
        labels={LABELS}
        current={tab}
        panelClassName="pane fill"
        onChange={(chosen) => useTab.setState(chosen)}
        action={<ToolbarButton icon={X} label={t('Close details')} onClick={() => showDetails(false)} />}
      >
        <ErrorBoundary key={`${tab} ${session.id}`}>
          {tab === 'Team' ? (
            <TeamTab session={session} selectedId={agent.id} />
          ) : tab === 'Changes' ? (
            <ChangesTab key={agent.id} agent={agent} session={session} />
          ) : (
            <AgentDetails agent={agent} session={session} />
          )}
        </ErrorBoundary>
      </Tabs>
    </aside>
  )
}

const REFRESH_MS = 1000

function AgentDetails({ agent, session }: { agent: Agent; session: Session }): ReactNode {
  const revision = useChanges(session.id, REFRESH_MS)
  const { asked, result, fault } = useQuery('agents.setup', { id: agent.id }, revision)
  const setup = asked?.id === agent.id ? result : undefined
  const { timeline, fault: timelineFault } = useTimeline(session.id, revision)

  return (
    <div className="details-body" tabIndex={0}>
      <ErrorText>{fault ?? timelineFault}</ErrorText>
      <SetupSection agent={agent} session={session} setup={setup} />
      <SpendSection
        agent={agent}
        session={session}
        budget={result?.budget}
        keptOutTokens={setup?.keptOutTokens}
      />
      {timeline && timeline.ms > 0 && (
        <TimelineSection timeline={timeline} session={session} selectedId={agent.id} />
      )}
      {session.agents > 1 && <PayoffSection session={session} timeline={timeline} revision={revision} />}
    </div>
  )
}
