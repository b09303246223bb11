import {
  Archive,
  ChartColumn,
  CircleAlert,
  FileText,
  GitMerge,
  Import,
  Inbox,
  Keyboard,
  KeyRound,
  ListTree,
  Plus,
  Server,
  Settings,
  type LucideIcon,
} from 'lucide-react'
import type { Phrase } from '#shared/language/translator'
import type { Command } from '../ui/Menu'
import {
  openAgent,
  openDialog,
  openImport,
  showSettings,
  showView,
  useNavigation,
  type View,
} from '../data/navigation'
import { liveSessions } from '../data/overview/queries'
import { useOverview } from '../data/overview/store'

const VIEWS: [View, Phrase, LucideIcon][] = [
  ['agents', 'Agents', ListTree],
  ['inbox', 'Inbox', Inbox],
  ['archive', 'Archive', Archive],
  ['usage', 'Usage', ChartColumn],
  ['definitions', 'Definitions', FileText],
  ['settings', 'Settings', Settings],
]

export const VIEW_COMMANDS = VIEWS.map(([view, phrase, icon], index): Command & { view: View } => ({
  view,
  phrase,
  icon,
  shortcut: `alt+${index + 1}`,
  menu: `show-${view}`,
  act: () => showView(view),
}))

export const WINDOW_COMMANDS: Command[] = [
  {
    phrase: 'New session',
    icon: Plus,
    shortcut: 'alt+n',
    menu: 'new-session',
    act: () => openDialog('new-session'),
  },
  { phrase: 'Next agent that needs you', icon: CircleAlert, shortcut: 'alt+u', act: openNextNeedingUser },
  { phrase: 'Merge queue', icon: GitMerge, act: () => openDialog('merge-queue') },
  { phrase: 'Import from Claude Code', icon: Import, act: openImport },
  { phrase: 'Add or manage machines', icon: Server, act: () => showSettings('machines') },
  {
    phrase: 'Set the API key',
    icon: KeyRound,
    act: () => openDialog('key'),
  },
  {
    phrase: 'Keyboard shortcuts',
    icon: Keyboard,
    shortcut: '?',
    menu: 'show-shortcuts',
    act: () => openDialog('shortcuts'),
  },
]

/** Cycles through the agents with an open item, longest waiting first, then the failed sessions. */
function openNextNeedingUser(): void {
  const overview = useOverview.getState()
  const asking = [...overview.items.values()].map(({ agentId }) => agentId)
  const failed = liveSessions(overview).flatMap(({ state, leadId }) => (state === 'failed' ? leadId : []))
  const ids = [...new Set([...asking, ...failed])]
  const { view, selectedId } = useNavigation.getState()
  const current = view === 'agents' && selectedId ? ids.indexOf(selectedId) : -1
  const next = ids[(current + 1) % ids.length]
  if (next) openAgent(next)
}

export function openPalette(): void {
  openDialog('palette')
}
