import { create } from 'zustand'
import type { AgentId } from '#shared/ids'
import type { Group, TreeView } from './layout'

export const useTreeView = create<TreeView>(() => ({
  filter: '',
  expanded: new Map(),
  foldedGroups: new Set(),
}))

export function setFilter(filter: string): void {
  useTreeView.setState({ filter })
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
