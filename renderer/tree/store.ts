import { create } from 'zustand'
import type { AgentId } from '#shared/ids'
import type { TreeView } from './layout'

export const useTreeView = create<TreeView>(() => ({ filter: '', expanded: new Map() }))

export function setFilter(filter: string): void {
  useTreeView.setState({ filter })
}

export function setExpanded(ids: readonly AgentId[], isExpanded: boolean): void {
  const { expanded } = useTreeView.getState()
  if (ids.every((id) => expanded.get(id) === isExpanded)) return
  useTreeView.setState({ expanded: new Map([...expanded, ...ids.map((id) => [id, isExpanded] as const)]) })
}
