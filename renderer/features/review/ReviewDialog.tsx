import type { ReactNode } from 'react'
import { useShallow } from 'zustand/shallow'
import type { AgentId } from '#shared/ids'
import { Button } from '../../ui/Button'
import { Dialog } from '../../ui/Dialog'
import { t } from '../../ui/language'
import { closeSessionDialog } from '../../data/navigation'
import { liveSessions, sessionOf } from '../../data/overview/queries'
import { useAgent, useOverview } from '../../data/overview/store'
import { openReview, useReviews } from '../../data/reviews'
import { ChangesTab } from './ChangesTab'

/** The Changes tab in a large dialog. */
export function ReviewDialog({ agentId }: { agentId: AgentId }): ReactNode {
  const agent = useAgent(agentId)
  const session = useOverview((overview) => sessionOf(overview, agentId))
  if (!agent || !session) return null
  return (
    <Dialog title={t('Review: {{title}}', { title: session.title })} onClose={closeSessionDialog}>
      <div key={agentId} className="review pane">
        <ChangesTab agent={agent} session={session} isLarge afterRemoval={<NextReview agentId={agentId} />} />
      </div>
    </Dialog>
  )
}

/** Once this worktree is merged, kept or discarded, offers the next one that awaits review. */
function NextReview({ agentId }: { agentId: AgentId }): ReactNode {
  const reviews = useReviews()
  const holdsWork = [...reviews.values()].some((review) => review.agentId === agentId)
  const waiting = useOverview(
    useShallow((overview) => liveSessions(overview).filter(({ id, running }) => !running && reviews.has(id))),
  )
  const [next] = waiting
  if (holdsWork || !next) return null
  return (
    <div className="changes-actions actions">
      <span className="muted small push">{t('{{count}} more to review', { count: waiting.length })}</span>
      <Button autoFocus small variant="primary" hint="↵" onClick={() => openReview(next.id, next.leadId)}>
        {t('Review the next')}
      </Button>
    </div>
  )
}
