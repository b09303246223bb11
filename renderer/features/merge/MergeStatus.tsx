import { useReducer, useState, type ReactNode } from 'react'
import type { AgentId } from '#shared/ids'
import { coded } from '#shared/language/coded'
import { isOutcome, type Merge, type MergeState } from '#shared/merging'
import { Button } from '../../ui/Button'
import { OutputBlock } from '../../ui/Code'
import { ErrorText } from '../../ui/Field'
import { useAction, useInterval } from '../../ui/hooks'
import type { ShownState } from '../../ui/labels'
import { say, sayError, t } from '../../ui/language'
import { StateIcon, toneOf } from '../../ui/StateIcon'
import { sessionOf } from '../../data/overview/queries'
import { useOverview } from '../../data/overview/store'
import { supervisor } from '../../data/supervisor'
import { useQuery } from '../../data/use-query'

const WHILE_CHECKING_MS = 500

const STATES: Record<MergeState, { label: string; look: ShownState }> = {
  queued: { label: t('Waiting to merge'), look: 'queued' },
  preparing: { label: t('Merging'), look: 'working' },
  checking: { label: t('Running the check'), look: 'working' },
  fixing: { label: t('The agent is fixing it'), look: 'working' },
  merged: { label: t('Merged'), look: 'merged' },
  conflict: { label: t('Merge conflict'), look: 'failed' },
  'check-failed': { label: t('Check failed'), look: 'failed' },
  refused: { label: t('Not merged'), look: 'needs-input' },
}

/** For a session's row. */
export function MergeActivity({ merge: { state, why } }: { merge: Merge }): ReactNode {
  const { label, look } = STATES[state]
  return (
    <span className="tree-activity truncate toned" data-tone={toneOf(look)} title={why ? say(why) : label}>
      {label}
    </span>
  )
}

interface Props {
  agentId: AgentId
  merge: Merge
  /** What is being merged, where the place does not say so. */
  name?: ReactNode
  /** The place has a Cancel button of its own. */
  hidesCancel?: boolean
  startsUnfolded?: boolean
  onAsked?: () => void
  /** More that can be done while it has yet to end. */
  children?: ReactNode
}

/** How one merge stands, and what can be done about it. */
export function MergeStatus({
  agentId: id,
  merge,
  name,
  hidesCancel,
  startsUnfolded,
  onAsked,
  children,
}: Props): ReactNode {
  const { state, why, canFix, hasOutput } = merge
  const isUnknown = useOverview(
    (overview) => !isOutcome(state) && sessionOf(overview, id)?.lastSeenAt !== undefined,
  )
  const { label, look } = isUnknown ? ({ label: t('Offline'), look: 'offline' } as const) : STATES[state]
  const [showsOutput, setShowsOutput] = useState(startsUnfolded ?? false)
  const { run, pending, error } = useAction()
  const canCancel = !isOutcome(state) && !hidesCancel
  const hasFailed = isOutcome(state) && state !== 'merged'

  return (
    <div className="merge-status">
      <StateIcon state={look} label={label} />
      <div className="merge-status-head">
        {name}
        <span className="toned" data-tone={toneOf(look)} role="status">
          {label}
        </span>
      </div>
      {why && state !== 'fixing' && (
        <p className="muted verbatim">{say(hasFailed ? coded('worktree.unchanged', { cause: why }) : why)}</p>
      )}
      {hasOutput && showsOutput && <Output id={id} state={state} />}
      <ErrorText>{sayError(error)}</ErrorText>
      {(canFix || hasOutput || canCancel) && (
        <div className="actions">
          {canFix && (
            <Button
              small
              pending={pending}
              onClick={() => run(() => supervisor.call('merges.fix', { id }).then(onAsked))}
            >
              {t('Ask the agent to fix it')}
            </Button>
          )}
          {hasOutput && (
            <Button
              small
              variant="quiet"
              aria-expanded={showsOutput}
              onClick={() => setShowsOutput(!showsOutput)}
            >
              {showsOutput ? t('Hide the output') : t('Show the output')}
            </Button>
          )}
          {children}
          {canCancel && (
            <Button
              small
              variant="quiet"
              pending={pending}
              onClick={() => run(() => supervisor.call('merges.cancel', { id }))}
            >
              {t('Cancel the merge')}
            </Button>
          )}
        </div>
      )}
    </div>
  )
}

function Output({ id, state }: { id: AgentId; state: MergeState }): ReactNode {
  const [ticks, tick] = useReducer((count: number) => count + 1, 0)
  useInterval(tick, state === 'checking' ? WHILE_CHECKING_MS : null)
  const { result } = useQuery('merges.output', { id }, `${state} ${ticks}`)
  return result ? (
    <OutputBlock>{result.trimEnd()}</OutputBlock>
  ) : (
    <p className="muted">{t('No output yet.')}</p>
  )
}
