import { Check, ChevronRight, RotateCw } from 'lucide-react'
import { memo, type CSSProperties, type MouseEvent, type ReactNode } from 'react'
import { DEFAULT_RUNTIME } from '#shared/capabilities'
import type { AgentId } from '#shared/ids'
import {
  closingQuestion,
  isCountedInLead,
  isDelegate,
  type Agent,
  type Session,
  type TeamSummary,
} from '#shared/sessions'
import {
  CostCell,
  ColorMark,
  Denials,
  AgentTypeBadge,
  KindBadge,
  RuntimeBadge,
  SessionMarks,
} from '../../../ui/badges'
import { Button } from '../../../ui/Button'
import { useAction, useActivity } from '../../../ui/hooks'
import type { ShownState } from '../../../ui/labels'
import { sayError, t } from '../../../ui/language'
import { baseName } from '../../../ui/paths'
import { StateIcon } from '../../../ui/StateIcon'
import { retryInForeground } from '../../../data/actions'
import {
  folderOf,
  labelOf,
  pressingItems,
  shownSessionState,
  shownStateOf,
} from '../../../data/overview/queries'
import { useAgent, useOverview } from '../../../data/overview/store'
import { openReview, useReviews, type Review } from '../../../data/reviews'
import { ConflictMark } from '../../common/Conflicts'
import { headline } from '../../inbox/cards/wording'
import { lastSeenLabel } from '../../machines/wording'
import { TryName } from '../../tries/TriesHeading'
import { PullBadge } from '../../pulls/PullBadge'
import { MergeActivity } from '../../merge/MergeStatus'
import { useChecked } from '../checked'
import type { AgentRow } from './layout'
import { setExpanded } from './store'

interface TreeRowProps extends AgentRow {
  selected: boolean
  /** Some session in the tree is checked, so each shows its box. */
  isChecking: boolean
  /** Another agent runs some session. Until then, naming Treeline on each row would only take room from the titles. */
  namesRuntime: boolean
  top: number
  height: number
}

export function rowElementId(id: AgentId): string {
  return `row-${id}`
}

export const TreeRow = memo(function TreeRow(props: TreeRowProps): ReactNode {
  const { id, level, position, siblings, expanded, selected, isChecking, top, height } = props
  const agent = useAgent(id)
  const session = useOverview(({ sessions }) =>
    agent && level === 1 ? sessions.get(agent.sessionId) : undefined,
  )
  const state = useOverview((overview) =>
    session ? shownSessionState(session) : agent && shownStateOf(overview, agent),
  )
  const isChecked = useChecked((checked) => session !== undefined && checked.has(session.id))
  const review = useReviews((reviews) => (session?.running === false ? reviews.get(session.id) : undefined))
  const merge = useAgent(review?.agentId)?.merge
  const retry = useAction()
  if (!agent || !state) return null

  const { usage } = session ?? agent
  const toggle = (event: MouseEvent): void => {
    if (expanded === undefined) return
    event.stopPropagation()
    setExpanded([id], !expanded)
  }

  return (
    <div
      id={rowElementId(id)}
      className="tree-row list-row row"
      role="treeitem"
      aria-level={level}
      aria-posinset={position}
      aria-setsize={siblings}
      aria-expanded={expanded}
      aria-selected={selected}
      aria-checked={isChecking && session ? isChecked : undefined}
      style={{ top, height, '--depth': props.isInTries ? level : level - 1 } as CSSProperties}
    >
      {isChecking && session && (
        <span className="tree-check">{isChecked && <Check size={11} strokeWidth={3} />}</span>
      )}
      {session?.unread && (
        <span className="tree-unread" role="img" aria-label={t('Unread')} title={t('Unread')} />
      )}
      <span className="tree-guides" />
      <span className="tree-toggle" onClick={toggle}>
        {expanded !== undefined && <ChevronRight size={12} />}
      </span>
      <StateIcon state={state} />
      {session ? (
        <SessionName
          session={session}
          lead={agent}
          folded={expanded === false}
          isInTries={props.isInTries}
          namesRuntime={props.namesRuntime}
        />
      ) : (
        <AgentName agent={agent} />
      )}
      {retry.error ? (
        <span
          className="tree-activity truncate toned"
          data-tone="danger"
          role="alert"
          title={sayError(retry.error)}
        >
          {sayError(retry.error)}
        </span>
      ) : session?.lastSeenAt !== undefined ? (
        <span className="tree-activity tree-last-seen muted">{lastSeenLabel(session.lastSeenAt)}</span>
      ) : merge && merge.state !== 'merged' ? (
        <MergeActivity merge={merge} />
      ) : review && state !== 'failed' && state !== 'denied' && state !== 'asked' ? (
        <span className="tree-activity truncate muted">{summaryOf(review)}</span>
      ) : (
        <RowActivity agent={agent} state={state} coversSession={session !== undefined && !expanded} />
      )}
      {agent.pull && <PullBadge pull={agent.pull} tabIndex={-1} />}
      <ConflictMark conflicts={(session ?? agent).conflicts} />
      <Denials
        open={session?.openDenials ?? agent.openDenials}
        resolved={agent.denials - agent.openDenials}
      />
      {isDelegate(agent) && agent.openDenials > 0 && (
        <Button
          small
          tabIndex={-1}
          icon={RotateCw}
          label={t('Retry in foreground')}
          pending={retry.pending}
          onClick={() => retry.run(() => retryInForeground(id))}
        >
          <span className="tree-retry-label">{t('Retry')}</span>
        </Button>
      )}
      {review && session?.lastSeenAt === undefined && (
        <Button small tabIndex={-1} onClick={() => openReview(agent.sessionId, id)}>
          {t('Review')}
        </Button>
      )}
      {isCountedInLead(agent) ? (
        <span className="tree-cost" title={t('Counted in the lead’s cost')}>
          –
        </span>
      ) : (
        <span className="tree-cost numeric">
          <CostCell usage={usage} />
        </span>
      )}
    </div>
  )
})

function summaryOf({ files, added, removed }: Review): string {
  const lines = `+${added} −${removed}`
  return t('{{lines}} in {{count}} files', { lines, count: files, one: '{{lines}} in 1 file' })
}

interface SessionNameProps {
  session: Session
  lead: Agent
  folded: boolean
  isInTries: boolean | undefined
  namesRuntime: boolean
}

function SessionName({ session, lead, folded, isInTries, namesRuntime }: SessionNameProps): ReactNode {
  return (
    <>
      <span className="tree-name truncate" title={session.title}>
        {isInTries ? <TryName session={session} /> : session.title}
      </span>
      <ColorMark agent={lead} />
      <SessionMarks session={session} />
      {namesRuntime && session.runtime === DEFAULT_RUNTIME && <RuntimeBadge runtime={session.runtime} />}
      <AgentTypeBadge agent={lead} />
      {session.team ? (
        <span className="tree-team numeric">{teamProgress(session.team)}</span>
      ) : (
        !session.imported &&
        !isInTries && (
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

function AgentName({ agent }: { agent: Agent }): ReactNode {
  return (
    <>
      <span className="tree-name truncate" title={`${agent.type} · ${agent.description}`}>
        {labelOf(agent)}
      </span>
      <ColorMark agent={agent} />
      <KindBadge kind={agent.kind} />
      {agent.name && <AgentTypeBadge agent={agent} />}
      {isDelegate(agent) && (
        <span className="badge tree-depth" title={t('Depth {{depth}}', { depth: agent.depth })}>
          {t('d{{depth}}', { depth: agent.depth })}
        </span>
      )}
      {isDelegate(agent) && agent.background && (
        <span className="badge" title={t('Runs in the background')}>
          {t('bg')}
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

interface RowActivityProps {
  agent: Agent
  state: ShownState
  coversSession: boolean
}

/**
 * Shows an open item if there is one, else the agent's activity. A collapsed session shows any of its
 * agents' items.
 */
function RowActivity({ agent, state, coversSession }: RowActivityProps): ReactNode {
  const item = useOverview(
    (overview) =>
      pressingItems(overview, ({ agentId, sessionId }) =>
        coversSession ? sessionId === agent.sessionId : agentId === agent.id,
      )[0],
  )
  const doing = useActivity(agent)
  const activity = state === 'asked' ? closingQuestion(agent.result ?? '') : doing
  const asked = useOverview((overview) => item && headline(item, folderOf(overview, item.agentId)))
  // The task tells siblings of one type apart, so it comes first unless an item is open.
  const task = isDelegate(agent) && agent.description !== labelOf(agent) && agent.description
  const isWrong = item ? item.kind === 'denial' : agent.state === 'failed'
  return (
    <span
      className="tree-activity truncate toned"
      data-tone={isWrong ? 'danger' : item ? 'warning' : 'neutral'}
      title={[asked ?? activity, task].filter(Boolean).join(' · ')}
    >
      {task && !asked && <span className="tree-task">{task} · </span>}
      {asked ?? activity}
      {task && asked && <span className="muted"> · {task}</span>}
    </span>
  )
}
