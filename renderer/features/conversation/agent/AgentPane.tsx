import { useRef, type ReactNode } from 'react'
import type { Agent, Session } from '#shared/sessions'
import { ContinueForm } from '../../archive/import/ContinueForm'
import { Composer } from '../composer/Composer'
import { Find } from '../find/Find'
import { SessionConfig } from '../../settings/project/SessionConfig'
import { t } from '../../../ui/language'
import { TranscriptView } from '../transcript/TranscriptView'
import { ErrorBoundary } from '../../../ui/ErrorBoundary'
import { useMarkRead } from '../../sessions/unread/marks'
import { AgentHeader } from './AgentHeader'
import { NeedsYouBelow } from './NeedsYouBelow'
import './agent.css'

interface Props {
  agent: Agent
  session: Session
  showsDetails: boolean
}

export function AgentPane({ agent, session, showsDetails }: Props): ReactNode {
  const pane = useRef<HTMLElement>(null)
  useMarkRead(session, agent.parentId ? null : agent.endedAt, pane)
  return (
    <section ref={pane} className="agent-pane" aria-label={t('Selected agent')}>
      <AgentHeader agent={agent} session={session} showsDetails={showsDetails} />
      <div className="agent-notices column">
        {!session.imported && !session.archived && (
          <SessionConfig session={session} isLead={!agent.parentId} />
        )}
      </div>
      <ErrorBoundary key={agent.id}>
        <Find agentId={agent.id} />
        <TranscriptView agentId={agent.id} />
        <div className="agent-foot column">
          <NeedsYouBelow agentId={agent.id} />
          {session.imported ? (
            <ContinueForm agent={agent} session={session} />
          ) : (
            <Composer agent={agent} session={session} />
          )}
        </div>
      </ErrorBoundary>
    </section>
  )
}
