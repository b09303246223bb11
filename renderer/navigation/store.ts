import { create } from 'zustand'
import { createJSONStorage, persist } from 'zustand/middleware'
import type { AgentId } from '#shared/ids'

export type View = 'agents' | 'inbox'
export type DialogName = 'new-session' | 'key' | 'shortcuts'

interface Navigation {
  view: View
  selectedId: AgentId | null
  /** Which of the two shows when the window has room for only one. */
  pane: 'tree' | 'agent'
  /** Null leaves it to the window's width. */
  showsDetails: boolean | null
  dialog: DialogName | null
}

export const useNavigation = create<Navigation>()(
  persist(
    (): Navigation => ({ view: 'agents', selectedId: null, pane: 'tree', showsDetails: null, dialog: null }),
    {
      name: 'navigation',
      storage: createJSONStorage(() => sessionStorage),
      partialize: ({ view, selectedId, showsDetails }) => ({ view, selectedId, showsDetails }),
    },
  ),
)

export function showView(view: View): void {
  useNavigation.setState({ view, pane: 'tree' })
}

/** Moves the tree's selection, and stays in the tree. */
export function selectAgent(selectedId: AgentId): void {
  useNavigation.setState({ selectedId })
}

/** Goes to an agent's transcript from anywhere. */
export function openAgent(selectedId: AgentId): void {
  useNavigation.setState({ view: 'agents', selectedId, pane: 'agent' })
}

export function showDetails(showsDetails: boolean): void {
  useNavigation.setState({ showsDetails })
}

export function openDialog(dialog: DialogName): void {
  useNavigation.setState({ dialog })
}

export function closeDialog(): void {
  useNavigation.setState({ dialog: null })
}
