import { ArrowLeft, Ban, CircleAlert, PanelRight, Search } from 'lucide-react'
import { useRef, type ReactNode } from 'react'
import { useShallow } from 'zustand/shallow'
import type { AgentId } from '#shared/ids'
import { canBeRetried, type Agent, type Session } from '#shared/sessions'
import { AgentTypeBadge, ColorMark, KindBadge, MachineBadge, SourceBadge } from '../../ui/badges'
import { Banner } from '../../ui/Banner'
import { Button, ToolbarButton } from '../../ui/Button'
import { ErrorBoundary } from '../../ui/EmptyState'
import { ErrorText } from '../../ui/Field'
import { useAction } from '../../ui/hooks'
import { STATE_LABELS } from '../../ui/labels'
import { rich, t } from '../../ui/language'
import { withTilde } from '../../ui/paths'
import { useShortcut } from '../../ui/shortcuts'
import { StateIcon, toneOf } from '../../ui/StateIcon'
import { retryInForeground } from '../../data/actions'
import { useConfigFolder, useConfigReport } from '../../data/config'
import { useHome } from '../../data/machines'
import { openAgent, showDetails, showTree } from '../../data/navigation'
import {
  folderOf,
  lineage,
  pressingItems,
  shownSessionState,
  shownStateOf,
} from '../../data/overview/queries'
import { useOverview } from '../../data/overview/store'
import { AgentLink, Breadcrumb } from '../common/AgentLink'
import { CommandError } from '../common/CommandError'
import { ConfigNotices } from '../common/ConfigNotices'
import { ConflictNotice } from '../common/Conflicts'
import { headline } from '../inbox/cards/wording'
import { OfflineNotice } from '../machines/notices'
import { useMarkRead } from '../sessions/absence'
import { SessionMenu } from '../sessions/SessionMenu'
import { CommandList } from './CommandList'
import { Composer } from './composer/Composer'
import { ContinueForm } from './composer/ContinueForm'
import { Find, openFind } from './find/Find'
import { ResumeCommand } from './ResumeCommand'
import { TranscriptView } from './transcript/TranscriptView'

interface AgentPaneProps {
  agent: Agent
  session: Session
  showsDetails: boolean
}

export function AgentPane({ agent, session, showsDetails }: AgentPaneProps): ReactNode {
  const pane = useRef<HTMLElement>(null)
  useMarkRead(session, agent.parentId ? null : agent.endedAt, pane)
  return (
    <section ref={pane} className="agent-pane pane" aria-label={t('Selected agent')}>
      <AgentHeader agent={agent} session={session} showsDetails={showsDetails} />
      <div className="agent-notices column stack">
        {session.capabilities.modelRequests && !session.archived && (
          <SessionConfig session={session} isLead={!agent.parentId} />
        )}
        <ConflictNotice key={agent.id} agentId={agent.id} />
      </div>
      <ErrorBoundary key={agent.id}>
        <Find agentId={agent.id} />
        <TranscriptView agentId={agent.id} />
        <div className="agent-foot column stack">
          <OfflineNotice />
          <NeedsYouBelow agentId={agent.id} />
          {session.capabilities.message && <CommandList sessionId={session.id} />}
          {session.resumeCommand && <ResumeCommand command={session.resumeCommand} />}
          <RetryKey agent={agent} session={session} />
          {!session.capabilities.message ? (
            <ContinueForm agent={agent} session={session} />
          ) : (
            <Composer agent={agent} session={session} />
          )}
        </div>
      </ErrorBoundary>
    </section>
  )
}

/** Configuration problems show only above the lead, so that they are not repeated for every agent. */
function SessionConfig({ session, isLead }: { session: Session; isLead: boolean }): ReactNode {
  const cwd = useConfigFolder(session)
  const { report, fault } = useConfigReport(cwd)
  if (!report) return <ErrorText>{fault}</ErrorText>
  return <ConfigNotices cwd={cwd} report={isLead ? report : { ...report, problems: [] }} />
}

function RetryKey({ agent, session }: { agent: Agent; session: Session }): ReactNode {
  const { run, error } = useAction()
  useShortcut('alt+r', () => {
    if (agent.openDenials > 0 && canBeRetried(agent, session.capabilities))
      run(() => retryInForeground(agent.id))
  })
  return <CommandError error={error} />
}

/** Points to a descendant that needs the user, since its ancestors only show as waiting. */
function NeedsYouBelow({ agentId }: { agentId: AgentId }): ReactNode {
  const [first, ...others] = useOverview(
    useShallow((overview) =>
      pressingItems(overview, (item) =>
        lineage(overview, item.agentId).some(({ parentId }) => parentId === agentId),
      ),
    ),
  )
  const text = useOverview((overview) => first && headline(first, folderOf(overview, first.agentId)))
  if (!first) return null

  const isDenial = first.kind === 'denial'
  return (
    <Banner
      tone={isDenial ? 'danger' : 'warning'}
      icon={isDenial ? Ban : CircleAlert}
      title={rich('{{agent}} needs you.', { agent: <AgentLink id={first.agentId} /> })}
      action={<Button onClick={() => openAgent(first.agentId)}>{t('Show')}</Button>}
    >
      {text}
      {others.length > 0 && (
        <span className="muted"> {t('and {{count}} more', { count: others.length })}</span>
      )}
    </Banner>
  )
}

function AgentHeader({ agent, session, showsDetails }: AgentPaneProps): ReactNode {
  const home = useHome()
  const title = agent.parentId ? agent.description || agent.type : session.title
  const state = useOverview((overview) =>
    agent.parentId ? shownStateOf(overview, agent) : shownSessionState(session),
  )
  return (
    <header>
      <div className="agent-bar row">
        <span className="agent-back">
          <ToolbarButton icon={ArrowLeft} label={t('Back to the tree')} onClick={showTree} />
        </span>
        {agent.parentId ? (
          <Breadcrumb id={agent.id} />
        ) : (
          <span className="caption truncate" title={session.cwd}>
            {withTilde(session.cwd, home)}
          </span>
        )}
        <MachineBadge name={session.machine} />
        <SourceBadge session={session} />
        <span className="push" />
        <ToolbarButton icon={Search} label={t('Find in the transcript')} onClick={openFind} />
        <SessionMenu session={session} agentId={agent.id} />
        <ToolbarButton
          icon={PanelRight}
          label={t('Details')}
          aria-pressed={showsDetails}
          onClick={() => showDetails(!showsDetails)}
        />
      </div>
      <div className="agent-title column">
        <h2 className="truncate" title={title}>
          {title}
        </h2>
        <ColorMark agent={agent} />
        <KindBadge kind={agent.kind} />
        <AgentTypeBadge agent={agent} />
        {agent.retryOf && (
          <span className="caption numeric">
            <AgentLink id={agent.retryOf}>{t('Retry of an earlier run')}</AgentLink>
          </span>
        )}
        <span className="agent-state push row" data-tone={toneOf(state)}>
          <span aria-hidden>
            <StateIcon state={state} />
          </span>
          {STATE_LABELS[state]}
        </span>
      </div>
    </header>
  )
}
