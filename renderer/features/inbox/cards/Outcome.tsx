import { CornerDownRight } from 'lucide-react'
import type { ReactNode } from 'react'
import type { Item } from '#shared/inbox'
import { t } from '../../../ui/language'
import { latestRetryOf } from '../../../data/overview/queries'
import { useOverview } from '../../../data/overview/store'
import { AgentLink } from '../../common/AgentLink'
import { OUTCOMES } from './wording'

/** How an item was settled. Nothing while it is open. */
export function Outcome({ item }: { item: Item }): ReactNode {
  const retryId = useOverview((overview) =>
    item.status === 'retried' ? latestRetryOf(overview, item.agentId)?.id : undefined,
  )
  if (item.status === 'open' || (item.cause === 'user' && !item.reply)) return null
  return (
    <p className="card-outcome">
      <CornerDownRight size={14} />
      <span className="verbatim">
        {OUTCOMES[item.status]}
        {item.reply ? `: ${item.reply}` : '.'}{' '}
        {retryId && <AgentLink id={retryId}>{t('Open the retry')}</AgentLink>}
      </span>
    </p>
  )
}
