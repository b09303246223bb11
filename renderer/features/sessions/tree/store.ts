import { useEffect, useRef, useState } from 'react'
import { create } from 'zustand'
import { useShallow } from 'zustand/shallow'
import type { AgentId } from '#shared/ids'
import { selectAgent } from '../../../data/navigation'
import { isLive, lineage, sessionOf } from '../../../data/overview/queries'
import { loadSession, useOverview } from '../../../data/overview/store'
import { groupOf, type Group, type Row, type TreeView } from './layout'

export const useTreeView = create<TreeView>(() => ({
  filter: '',
  expanded: new Map(),
  foldedGroups: new Set(),
}))

let collapsedBefore: [AgentId, boolean][] = []

/** A collapsed row would hide the matches below it, so all are open until the filter is cleared. */
export function setFilter(filter: string): void {
  const choices = [...new Map([...collapsedBefore, ...useTreeView.getState().expanded])]
  collapsedBefore = filter.trim() ? choices.filter(([, isExpanded]) => !isExpanded) : []
  const expanded = new Map(filter.trim() ? choices.filter(([, isExpanded]) => isExpanded) : choices)
  useTreeView.setState({ filter, expanded })
}

export function setExpanded(ids: readonly AgentId[], isExpanded: boolean): void {
  const { expanded } = useTreeView.getState()
  if (ids.every((id) => expanded.get(id) === isExpanded)) return
  useTreeView.setState({ expanded: new Map([...expanded, ...ids.map((id) => [id, isExpanded] as const)]) })
}

export function toggleGroup(group: Group): void {
  const foldedGroups = new Set(useTreeView.getState().foldedGroups)
  if (!foldedGroups.delete(group)) foldedGroups.add(group)
  useTreeView.setState({ foldedGroups })
}

/** Unfolds the way to the selected agent, and keeps its session from folding when it finishes. */
export function useRevealSelection(selectedId: AgentId | null): void {
  const path = useOverview(useShallow((overview) => lineage(overview, selectedId).map(({ id }) => id)))
  const liveLeadId = useOverview((overview) => {
    const session = sessionOf(overview, selectedId)
    return session && groupOf(session) !== 'Done' ? session.leadId : undefined
  })

  useEffect(() => {
    setExpanded(path.slice(0, -1), true)
  }, [path])

  useEffect(() => {
    if (liveLeadId && !useTreeView.getState().expanded.has(liveLeadId)) setExpanded([liveLeadId], true)
  }, [liveLeadId])
}

/** When the selected session leaves the tree, selects the one that takes its place, and at first the top one. */
export function useLiveSelection(rows: readonly Row[], selectedId: AgentId | null): void {
  const isSelectionLive = useOverview((overview) => isLive(overview, selectedId))
  const sessionsAbove = useRef(0)
  // A selection from before a reload may only be waiting to be loaded.
  const [soughtId, setSoughtId] = useState<AgentId | null>(null)
  if (isSelectionLive && soughtId !== selectedId) setSoughtId(selectedId)
  const isUnsought = selectedId !== null && soughtId !== selectedId

  useEffect(() => {
    if (!isUnsought) return
    let isWanted = true
    void loadSession(selectedId).then(() => isWanted && setSoughtId(selectedId))
    return () => {
      isWanted = false
    }
  }, [selectedId, isUnsought])

  useEffect(() => {
    const leads = rows.filter((row) => row.kind === 'agent').filter(({ level }) => level === 1)
    if (isSelectionLive) {
      const index = rows.findIndex(({ id }) => id === selectedId)
      const lead = rows.findLast((row, at) => at <= index && row.kind === 'agent' && row.level === 1)
      sessionsAbove.current = lead?.kind === 'agent' ? lead.position - 1 : 0
    } else if (!isUnsought) {
      const successor = leads[sessionsAbove.current] ?? leads.at(-1)
      if (successor) selectAgent(successor.id)
    }
  }, [rows, selectedId, isSelectionLive, isUnsought])
}
