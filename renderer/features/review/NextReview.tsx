import type { ReactNode } from 'react'
import { useShallow } from 'zustand/shallow'
import type { AgentId } from '#shared/ids'
import { t } from '../../ui/language'
import { liveSessions } from '../../data/overview/queries'
import { useOverview } from '../../data/overview/store'
import { Button } from '../../ui/Button'
import { openReview, useReviews } from './store'

/** Once the work on show is put away, it leads to the next that waits. */
export function NextReview({ agentId }: { agentId: AgentId }): ReactNode {
  const reviews = useReviews()
  const holdsWork = [...reviews.values()].some((review) => review.agentId === agentId)
  const waiting = useOverview(
    useShallow((overview) => liveSessions(overview).filter(({ id, running }) => !running && reviews.has(id))),
  )
  const [next] = waiting
  if (holdsWork || !next) return null
  return (
    <div className="changes-actions actions">
      <span className="muted push">{t('{{count}} more to review', { count: waiting.length })}</span>
      <Button
        autoFocus
        small
        variant="primary"
        hint="↵"
        onClick={() => {
          openReview(next.id, next.leadId)
        }}
      >
        {t('Review the next')}
      </Button>
    </div>
  )
}
