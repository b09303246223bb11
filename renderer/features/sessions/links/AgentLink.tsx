import type { ReactNode } from 'react'
import type { AgentId } from '#shared/ids'
import { nameOf } from '../../../data/overview/queries'
import { useOverview } from '../../../data/overview/store'
import { openAgent } from '../../../data/navigation'

/** Reads as the agent's name unless it has children. */
export function AgentLink({ id, children }: { id: AgentId; children?: ReactNode }): ReactNode {
  const name = useOverview((overview) => {
    const agent = overview.agents.get(id)
    return agent && nameOf(overview, agent)
  })
  return (
    <button
      type="button"
      className="link"
      onClick={() => {
        openAgent(id)
      }}
    >
      {children ?? name}
    </button>
  )
}
