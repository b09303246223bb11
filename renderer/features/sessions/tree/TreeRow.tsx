import { Check, ChevronRight, RotateCw } from 'lucide-react'
import { memo, type CSSProperties, type MouseEvent, type ReactNode } from 'react'
import type { AgentId } from '#shared/ids'
import { isDelegate } from '#shared/sessions'
import { useChecked } from '../bulk/store'
import { retryInForeground } from '../../inbox/cards/commands'
import { sayError, t } from '../../../ui/language'
import { sessionOf, shownSessionState, shownStateOf } from '../../../data/overview/queries'
import { useAgent, useOverview } from '../../../data/overview/store'
import { openReview, useReviews, type Review } from '../../review/store'
import { Button } from '../../../ui/Button'
import { formatCost } from '../../../ui/format'
import { stateLabel } from '../../../ui/labels'
import { StateIcon } from '../../../ui/StateIcon'
import { useAction } from '../../../ui/use-action'
import { Denials } from './Denials'
import type { AgentRow } from './layout'
import { RowActivity } from './RowActivity'
import { AgentName, SessionName } from './RowName'
import { setExpanded } from './store'

interface Props extends AgentRow {
  selected: boolean
  /** Some session in the tree is checked, so each shows its box. */
  isChecking: boolean
  top: number
  height: number
}

export function rowElementId(id: AgentId): string {
  return `row-${id}`
}

export const TreeRow = memo(function TreeRow(props: Props): ReactNode {
  const { id, level, position, siblings, expanded, selected, isChecking, top, height } = props
  const agent = useAgent(id)
  const session = useOverview(({ sessions }) =>
    agent && level === 1 ? sessions.get(agent.sessionId) : undefined,
  )
  const state = useOverview((overview) =>
    session ? shownSessionState(session) : agent && shownStateOf(overview, agent),
  )
  const isWatched = useOverview((overview) => sessionOf(overview, id)?.watched)
  const isChecked = useChecked((checked) => session !== undefined && checked.has(session.id))
  const review = useReviews((reviews) => (session?.running === false ? reviews.get(session.id) : undefined))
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
      className="tree-row"
      role="treeitem"
      aria-level={level}
      aria-posinset={position}
      aria-setsize={siblings}
      aria-expanded={expanded}
      aria-selected={selected}
      aria-checked={isChecking && session ? isChecked : undefined}
      style={{ top, height, '--depth': level - 1 } as CSSProperties}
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
      <StateIcon state={state} label={stateLabel(state, isWatched)} />
      {session ? (
        <SessionName session={session} lead={agent} folded={expanded === false} />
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
      ) : review && state !== 'failed' && state !== 'denied' && state !== 'asked' ? (
        <span className="tree-activity truncate muted">{summaryOf(review)}</span>
      ) : (
        <RowActivity agent={agent} state={state} speaksForTree={session !== undefined && !expanded} />
      )}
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
          onClick={() => {
            retry.run(() => retryInForeground(id))
          }}
        >
          <span className="tree-retry-label">{t('Retry')}</span>
        </Button>
      )}
      {review && (
        <Button
          small
          tabIndex={-1}
          onClick={() => {
            openReview(agent.sessionId, id)
          }}
        >
          {t('Review')}
        </Button>
      )}
      <span className="tree-cost numeric">{formatCost(usage.costUsd)}</span>
    </div>
  )
})

function summaryOf({ files, added, removed }: Review): string {
  const lines = `+${added} −${removed}`
  return t('{{lines}} in {{count}} files', { lines, count: files, one: '{{lines}} in 1 file' })
}
