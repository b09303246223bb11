import type { ReactNode } from 'react'
import type { Agent, Session } from '#shared/sessions'
import { useChanges } from '../../../data/use-changes'
import { useQuery } from '../../../data/use-query'
import { ErrorText } from '../../../ui/ErrorText'
import { SetupSection } from './SetupSection'
import { PayoffSection, SpendSection } from './SpendSections'
import { TimelineSection } from './timeline/TimelineSection'
import { useTimeline } from './timeline/use-timeline'

const REFRESH_MS = 1000

export function AgentDetails({ agent, session }: { agent: Agent; session: Session }): ReactNode {
  const revision = useChanges(session.id, REFRESH_MS)
  const { asked, result, fault } = useQuery('agents.setup', { id: agent.id }, revision)
  const setup = asked?.id === agent.id ? result : undefined
  const { timeline, fault: timelineFault } = useTimeline(session.id, revision)

  return (
    <div className="details-body" tabIndex={0}>
      <ErrorText>{fault ?? timelineFault}</ErrorText>
      <SetupSection agent={agent} session={session} setup={setup} />
      <SpendSection agent={agent} budget={result?.budget} keptOutTokens={setup?.keptOutTokens} />
      {timeline && timeline.ms > 0 && (
        <TimelineSection timeline={timeline} session={session} selectedId={agent.id} />
      )}
      {session.agents > 1 && <PayoffSection session={session} timeline={timeline} revision={revision} />}
    </div>
  )
}
