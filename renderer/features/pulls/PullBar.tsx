import { GitPullRequest, RefreshCw } from 'lucide-react'
import { useState, type ReactNode } from 'react'
import type { AgentId } from '#shared/ids'
import type { Agent } from '#shared/sessions'
import { ActionButton, Button } from '../../ui/Button'
import { t } from '../../ui/language'
import { lineage } from '../../data/overview/queries'
import { useOverview } from '../../data/overview/store'
import { supervisor } from '../../data/supervisor'
import { FeedbackDialog } from './FeedbackDialog'
import { PullBadge, statesOf } from './PullBadge'
import { PullDialog } from './PullDialog'

/** The agent whose pull request concerns this one. */
function useHolder(agentId: AgentId): Agent | undefined {
  return useOverview((overview) =>
    lineage(overview, agentId).findLast(({ pull, worktree, parentId }) => pull ?? worktree ?? !parentId),
  )
}

/** How the agent's pull request stands, if it has one. */
export function PullBar({ agentId, takesMessages }: { agentId: AgentId; takesMessages: boolean }): ReactNode {
  const holder = useHolder(agentId)
  const [isReading, setIsReading] = useState(false)
  if (!holder?.pull) return null
  const { id, pull } = holder
  return (
    <div className="pull-bar actions">
      <PullBadge pull={pull} />
      <span className="muted small fill">{statesOf(pull)}</span>
      {pull.state === 'open' && (
        <>
          {takesMessages && (
            <Button small onClick={() => setIsReading(true)}>
              {t('Feedback…')}
            </Button>
          )}
          <ActionButton
            small
            variant="quiet"
            icon={RefreshCw}
            label={t('Ask GitHub again')}
            action={() => supervisor.call('pulls.get', { id })}
          />
        </>
      )}
      {isReading && <FeedbackDialog agentId={id} number={pull.number} onClose={() => setIsReading(false)} />}
    </div>
  )
}

export function PullButton({ agentId }: { agentId: AgentId }): ReactNode {
  const holder = useHolder(agentId)
  const [isOpen, setIsOpen] = useState(false)
  if (!holder) return null
  return (
    <>
      <Button small icon={GitPullRequest} onClick={() => setIsOpen(true)}>
        {t(holder.pull?.state === 'open' ? 'Push…' : 'Pull request…')}
      </Button>
      {isOpen && <PullDialog agent={holder} onClose={() => setIsOpen(false)} />}
    </>
  )
}
