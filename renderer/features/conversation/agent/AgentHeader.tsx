import { ArrowLeft, PanelRight, Search } from 'lucide-react'
import type { ReactNode } from 'react'
import type { Agent, Session } from '#shared/sessions'
import { SourceBadge } from '../../archive/import/SourceBadge'
import { openFind } from '../find/store'
import { t } from '../../../ui/language'
import { AgentLink } from '../../sessions/links/AgentLink'
import { Breadcrumb } from '../../sessions/links/Breadcrumb'
import { showDetails, showTree } from '../../../data/navigation'
import { shownSessionState, shownStateOf } from '../../../data/overview/queries'
import { useOverview } from '../../../data/overview/store'
import { SessionMenu } from '../../sessions/actions/SessionMenu'
import { Button } from '../../../ui/Button'
import { stateLabel } from '../../../ui/labels'
import { withTilde } from '../../../ui/paths'
import { StateIcon, toneOf } from '../../../ui/StateIcon'
import { ColorMark } from './ColorMark'
import { HolderBadge } from './HolderBadge'
import { KindBadge } from './KindBadge'

interface Props {
  agent: Agent
  session: Session
  showsDetails: boolean
}

export function AgentHeader({ agent, session, showsDetails }: Props): ReactNode {
  const home = useOverview(({ app }) => app.home)
  const title = agent.parentId ? agent.description || agent.type : session.title
  const state = useOverview((overview) =>
    agent.parentId ? shownStateOf(overview, agent) : shownSessionState(session),
  )
  return (
    <header className="agent-header">
      <div className="agent-bar">
        <span className="agent-back">
          <Button variant="quiet" small icon={ArrowLeft} label={t('Back to the tree')} onClick={showTree} />
        </span>
        {agent.parentId ? (
          <Breadcrumb id={agent.id} />
        ) : (
          <span className="caption truncate" title={session.cwd}>
            {withTilde(session.cwd, home)}
          </span>
        )}
        <SourceBadge session={session} />
        <span className="push" />
        <Button variant="quiet" small icon={Search} label={t('Find in the transcript')} onClick={openFind} />
        <SessionMenu session={session} agentId={agent.id} />
        <Button
          variant="quiet"
          small
          icon={PanelRight}
          label={t('Details')}
          aria-pressed={showsDetails}
          onClick={() => {
            showDetails(!showsDetails)
          }}
        />
      </div>
      <div className="agent-title column">
        <h2 className="truncate" title={title}>
          {title}
        </h2>
        <ColorMark agent={agent} />
        <KindBadge kind={agent.kind} />
        <HolderBadge agent={agent} />
        {agent.retryOf && (
          <span className="caption numeric">
            <AgentLink id={agent.retryOf}>{t('Retry of an earlier run')}</AgentLink>
          </span>
        )}
        <span className="agent-state push" data-tone={toneOf(state)}>
          <span aria-hidden>
            <StateIcon state={state} />
          </span>
          {stateLabel(state, session.watched)}
        </span>
      </div>
    </header>
  )
}
