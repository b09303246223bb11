import { useEffect } from 'react'
import { useShallow } from 'zustand/shallow'
import type { AgentId } from '#shared/ids'
import { lineage } from '../../../data/overview/queries'
import { useOverview } from '../../../data/overview/store'
import { groupOf } from './layout'
import { setExpanded, useTreeView } from './store'

/** Unfolds the way to the selected agent, and keeps its session from folding when it finishes. */
export function useSelectionInSight(selectedId: AgentId | null): void {
  const path = useOverview(useShallow((overview) => lineage(overview, selectedId).map(({ id }) => id)))
  const liveLeadId = useOverview((overview) => {
    const agent = selectedId && overview.agents.get(selectedId)
    const session = agent && overview.sessions.get(agent.sessionId)
    return session && groupOf(session) !== 'Done' ? session.leadId : undefined
  })

  useEffect(() => {
    setExpanded(path.slice(0, -1), true)
  }, [path])

  useEffect(() => {
    if (liveLeadId && !useTreeView.getState().expanded.has(liveLeadId)) setExpanded([liveLeadId], true)
  }, [liveLeadId])
}
