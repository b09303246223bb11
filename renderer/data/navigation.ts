import { create } from 'zustand'
import { createJSONStorage, persist } from 'zustand/middleware'
import type { AgentId, SessionId } from '#shared/ids'
import type { Session } from '#shared/sessions'
import { useOverview } from './overview/store'

export type View = 'agents' | 'inbox' | 'archive' | 'usage' | 'definitions' | 'settings'
export type DialogName = 'new-session' | 'key' | 'shortcuts' | 'import' | 'palette'

/** The session that is open in the archive, and the agent selected in it. */
export interface Visit {
  sessionId: SessionId
  agentId: AgentId
}

/** An entry of the shown transcript that a search led to, and the words to mark in it. */
export interface Sought {
  seq: number
  words: readonly string[]
  /** The search is over. The entry stays as it is, without its marks. */
  isDone?: boolean
}

interface Navigation {
  view: View
  selectedId: AgentId | null
  visit: Visit | null
  sought: Sought | null
  /** Which of the two shows when the window has room for only one. */
  pane: 'tree' | 'agent'
  /** In a window with room for them beside the tree and the transcript. */
  showsDetails: boolean
  /** In a narrower one, where the details take the tree's room for as long as they are open. */
  showsDrawer: boolean
  dialog: DialogName | null
  /** The user went on from the welcome without a key. */
  skipsWelcome: boolean
}

export const useNavigation = create<Navigation>()(
  persist(
    (): Navigation => ({
      view: 'agents',
      selectedId: null,
      visit: null,
      sought: null,
      skipsWelcome: false,
      pane: 'tree',
      showsDetails: true,
      showsDrawer: false,
      dialog: null,
    }),
    {
      name: 'navigation',
      storage: createJSONStorage(() => sessionStorage),
      partialize: ({ view, selectedId, visit, showsDetails, skipsWelcome }) => ({
        view,
        selectedId,
        visit,
        showsDetails,
        skipsWelcome,
      }),
    },
  ),
)

export function showView(view: View): void {
  useNavigation.setState({ view, visit: null, sought: null, pane: 'tree', showsDrawer: false })
}

/** An agent of the visited session is shown where the user is, and any other in the live view. */
function placeOf(agentId: AgentId): Partial<Navigation> {
  const { visit } = useNavigation.getState()
  return visit && useOverview.getState().agents.get(agentId)?.sessionId === visit.sessionId
    ? { visit: { ...visit, agentId }, sought: null }
    : { view: 'agents', selectedId: agentId, visit: null, sought: null }
}

/** Moves the tree's selection, and stays in the tree. */
export function selectAgent(id: AgentId): void {
  useNavigation.setState(placeOf(id))
}

/** Goes to an agent's transcript from anywhere. */
export function openAgent(id: AgentId): void {
  useNavigation.setState({ ...placeOf(id), pane: 'agent' })
}

/** Opens any session in the archive, live or not. */
export function visitAgent(sessionId: SessionId, agentId: AgentId, sought: Sought | null = null): void {
  useNavigation.setState({ view: 'archive', visit: { sessionId, agentId }, sought, pane: 'agent' })
}

export function leaveVisit(): void {
  showView('archive')
}

export function seek(sought: Sought | null): void {
  useNavigation.setState({ sought })
}

export function showTree(): void {
  useNavigation.setState({ pane: 'tree', showsDrawer: false })
}

export const ROOM_FOR_DETAILS = '(min-width: 1280px)'

export function showDetails(isShown: boolean): void {
  useNavigation.setState(
    matchMedia(ROOM_FOR_DETAILS).matches ? { showsDetails: isShown } : { showsDrawer: isShown },
  )
}

export function openDialog(dialog: DialogName): void {
  useNavigation.setState({ dialog })
}

/** Importing needs no key, so it also leads past the welcome. */
export function openImport(): void {
  useNavigation.setState({ dialog: 'import', skipsWelcome: true })
}

export function closeDialog(): void {
  useNavigation.setState({ dialog: null })
}

export const SETTINGS_SECTIONS = ['general', 'api', 'models', 'limits', 'permissions', 'trust'] as const
export type SettingsSection = (typeof SETTINGS_SECTIONS)[number]

export const useSection = create<{ section: SettingsSection }>()(
  persist((): { section: SettingsSection } => ({ section: 'general' }), {
    name: 'settings',
    storage: createJSONStorage(() => sessionStorage),
  }),
)

/** Settings need no key, so this also leads past the welcome. */
export function showSettings(section: SettingsSection): void {
  useSection.setState({ section })
  useNavigation.setState({ skipsWelcome: true })
  showView('settings')
}

type SessionDialog =
  | { name: 'rename' | 'export' | 'delete'; session: Session }
  | { name: 'review'; agentId: AgentId }
  | { name: 'retry'; agentId: AgentId; folder: string }
  | { name: 'failure'; title: string; message: string }

/** Apart from the row that opened it, which may scroll away or move while the dialog is open. */
export const useSessionDialog = create<{ dialog: SessionDialog | null }>(() => ({ dialog: null }))

export function openSessionDialog(dialog: SessionDialog): void {
  useSessionDialog.setState({ dialog })
}

export function closeSessionDialog(): void {
  useSessionDialog.setState({ dialog: null })
}
