import { create } from 'zustand'
import { createJSONStorage, persist } from 'zustand/middleware'
import type { TreelineError } from '#shared/errors'
import type { AgentId, SessionId } from '#shared/ids'
import type { Session } from '#shared/sessions'
import { useOverview } from './overview/store'

export type View = 'agents' | 'inbox' | 'archive' | 'usage' | 'definitions' | 'settings'
export type DialogName = 'new-session' | 'key' | 'shortcuts' | 'import' | 'palette' | 'merge-queue'

/** The session that is open in the archive, and the agent selected in it. */
export interface Visit {
  sessionId: SessionId
  agentId: AgentId
}

/** An entry of the shown transcript that a search led to, and the words to mark in it. */
export interface SearchTarget {
  seq: number
  words: readonly string[]
  /** The search was closed. The entry stays unfolded, without highlights. */
  isDone?: boolean
}

interface Navigation {
  view: View
  settingsSection: SettingsSection
  selectedId: AgentId | null
  visit: Visit | null
  searchTarget: SearchTarget | null
  /** Which of the two shows when the window has room for only one. */
  pane: 'tree' | 'agent'
  /** Whether the details show in a wide window, beside the tree and the transcript. */
  showsDetails: boolean
  /** Whether they show in a narrower window, as a drawer in place of the tree. */
  showsDrawer: boolean
  dialog: DialogName | null
  /** The user went on from the welcome without a key. */
  skipsWelcome: boolean
}

export const useNavigation = create<Navigation>()(
  persist(
    (): Navigation => ({
      view: 'agents',
      settingsSection: 'general',
      selectedId: null,
      visit: null,
      searchTarget: null,
      skipsWelcome: false,
      pane: 'tree',
      showsDetails: true,
      showsDrawer: false,
      dialog: null,
    }),
    {
      name: 'navigation',
      storage: createJSONStorage(() => sessionStorage),
      partialize: ({ view, settingsSection, selectedId, visit, showsDetails, skipsWelcome }) => ({
        view,
        settingsSection,
        selectedId,
        visit,
        showsDetails,
        skipsWelcome,
      }),
    },
  ),
)

export function showView(view: View): void {
  useNavigation.setState({ view, visit: null, searchTarget: null, pane: 'tree', showsDrawer: false })
}

/** An agent of the session that is open in the archive is shown there, and any other in the Agents view. */
function navigationTo(agentId: AgentId): Partial<Navigation> {
  const { visit } = useNavigation.getState()
  return visit && useOverview.getState().agents.get(agentId)?.sessionId === visit.sessionId
    ? { visit: { ...visit, agentId }, searchTarget: null }
    : { view: 'agents', selectedId: agentId, visit: null, searchTarget: null }
}

/** Moves the tree's selection, and stays in the tree. */
export function selectAgent(id: AgentId): void {
  useNavigation.setState(navigationTo(id))
}

/** Goes to an agent's transcript from anywhere. */
export function openAgent(id: AgentId): void {
  useNavigation.setState({ ...navigationTo(id), pane: 'agent' })
}

/** Opens any session in the archive, live or not. */
export function visitAgent(
  sessionId: SessionId,
  agentId: AgentId,
  searchTarget: SearchTarget | null = null,
): void {
  useNavigation.setState({ view: 'archive', visit: { sessionId, agentId }, searchTarget, pane: 'agent' })
}

export function leaveVisit(): void {
  showView('archive')
}

export function revealEntry(searchTarget: SearchTarget | null): void {
  useNavigation.setState({ searchTarget })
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

/** Importing needs no key, so this also skips the welcome screen. */
export function openImport(): void {
  useNavigation.setState({ dialog: 'import', skipsWelcome: true })
}

/** Another agent needs no key, so this also skips the welcome screen. */
export function openFirstSession(): void {
  useNavigation.setState({ dialog: 'new-session', skipsWelcome: true })
}

export function closeDialog(): void {
  useNavigation.setState({ dialog: null })
}

export const SETTINGS_SECTIONS = [
  'general',
  'api',
  'runtimes',
  'machines',
  'models',
  'limits',
  'permissions',
  'trust',
] as const
export type SettingsSection = (typeof SETTINGS_SECTIONS)[number]

/** Settings need no key, so this also skips the welcome screen. */
export function showSettings(section: SettingsSection): void {
  useNavigation.setState({ settingsSection: section, skipsWelcome: true })
  showView('settings')
}

type SessionDialog =
  | { name: 'rename' | 'export' | 'delete' | 'tries'; session: Session }
  | { name: 'review'; agentId: AgentId }
  | { name: 'merge'; agentIds: AgentId[] }
  | { name: 'retry'; agentId: AgentId; session: Session; refusal: TreelineError }
  | { name: 'failure'; title: string; message: string }

/** Kept outside the row that opened it, which may scroll away or move while the dialog is open. */
export const useSessionDialog = create<{ dialog: SessionDialog | null }>(() => ({ dialog: null }))

export function openSessionDialog(dialog: SessionDialog): void {
  useSessionDialog.setState({ dialog })
}

export function closeSessionDialog(): void {
  useSessionDialog.setState({ dialog: null })
}
