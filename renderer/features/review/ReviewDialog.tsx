import type { ReactNode } from 'react'
import type { AgentId } from '#shared/ids'
import { ChangesTab } from './ChangesTab'
import { t } from '../../ui/language'
import { sessionOf } from '../../data/overview/queries'
import { useAgent, useOverview } from '../../data/overview/store'
import { closeSessionDialog } from '../sessions/actions/store'
import { Dialog } from '../../ui/Dialog'
import { NextReview } from './NextReview'
import './review.css'

/** The Changes tab, with the room that reading a whole piece of work takes. */
export function ReviewDialog({ agentId }: { agentId: AgentId }): ReactNode {
  const agent = useAgent(agentId)
  const session = useOverview((overview) => sessionOf(overview, agentId))
  if (!agent || !session) return null
  return (
    <Dialog title={t('Review: {{title}}', { title: session.title })} onClose={closeSessionDialog}>
      <div key={agentId} className="review">
        <ChangesTab agent={agent} session={session} afterRemoval={<NextReview agentId={agentId} />} />
      </div>
    </Dialog>
  )
}
