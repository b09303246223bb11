import { ChevronRight } from 'lucide-react'
import type { ReactNode } from 'react'
import { useShallow } from 'zustand/shallow'
import type { AgentId } from '#shared/ids'
import { t } from '../../ui/language'
import { openAgent } from '../../data/navigation'
import { lineage, nameOf } from '../../data/overview/queries'
import { useOverview } from '../../data/overview/store'

/** Its text defaults to the agent's name. */
export function AgentLink({ id, children }: { id: AgentId; children?: ReactNode }): ReactNode {
  const name = useOverview((overview) => {
    const agent = overview.agents.get(id)
    return agent && nameOf(overview, agent)
  })
  return (
    <button type="button" className="link" onClick={() => openAgent(id)}>
      {children ?? name}
    </button>
  )
}

/** An agent's place in the tree, from its session down. */
export function Breadcrumb({ id }: { id: AgentId }): ReactNode {
  const ids = useOverview(useShallow((overview) => lineage(overview, id).map((agent) => agent.id)))
  return (
    <ol className="breadcrumb" aria-label={t('Place in the tree')}>
      {ids.map((stepId, index) => (
        <li key={stepId} className="row">
          {index > 0 && <ChevronRight size={12} />}
          <AgentLink id={stepId} />
        </li>
      ))}
    </ol>
  )
}
