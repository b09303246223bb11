import { ChevronRight } from 'lucide-react'
import type { ReactNode } from 'react'
import { useShallow } from 'zustand/shallow'
import type { AgentId } from '#shared/ids'
import { t } from '../../../ui/language'
import { lineage } from '../../../data/overview/queries'
import { useOverview } from '../../../data/overview/store'
import { AgentLink } from './AgentLink'
import './breadcrumb.css'

/** An agent's place in the tree, from its session down. */
export function Breadcrumb({ id }: { id: AgentId }): ReactNode {
  const ids = useOverview(useShallow((overview) => lineage(overview, id).map((agent) => agent.id)))
  return (
    <ol className="breadcrumb" aria-label={t('Place in the tree')}>
      {ids.map((stepId, index) => (
        <li key={stepId}>
          {index > 0 && <ChevronRight size={12} />}
          <AgentLink id={stepId} />
        </li>
      ))}
    </ol>
  )
}
