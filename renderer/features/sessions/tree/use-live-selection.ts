import { useEffect, useRef } from 'react'
import type { AgentId } from '#shared/ids'
import { selectAgent } from '../../../data/navigation'
import { isLive } from '../../../data/overview/queries'
import { useOverview } from '../../../data/overview/store'
import type { Row } from './layout'

/** When the selected session leaves the tree, selects the one that takes its place, and at first the top one. */
export function useLiveSelection(rows: readonly Row[], selectedId: AgentId | null): void {
  const isSelectionLive = useOverview((overview) => isLive(overview, selectedId))
  const sessionsAbove = useRef(0)

  useEffect(() => {
    const leads = rows.filter((row) => row.kind === 'agent').filter(({ level }) => level === 1)
    if (isSelectionLive) {
      const index = rows.findIndex(({ id }) => id === selectedId)
      const lead = rows.findLast((row, at) => at <= index && row.kind === 'agent' && row.level === 1)
      sessionsAbove.current = lead?.kind === 'agent' ? lead.position - 1 : 0
    } else {
      const successor = leads[sessionsAbove.current] ?? leads.at(-1)
      if (successor) selectAgent(successor.id)
    }
  }, [rows, selectedId, isSelectionLive])
}
