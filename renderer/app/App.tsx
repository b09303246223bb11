import { useEffect, type ReactNode } from 'react'
import { Dialog } from '../ui/Dialog'
import { ErrorBoundary, Loading } from '../ui/EmptyState'
import { ErrorText } from '../ui/Field'
import { MODIFIER } from '../ui/keys'
import { t } from '../ui/language'
import { OnMachine } from '../ui/machine'
import type { Command } from '../ui/Menu'
import { useMenuCommand, useShortcut } from '../ui/shortcuts'
import { routeTyping } from '../data/focus'
import {
  closeSessionDialog,
  useNavigation,
  useSessionDialog,
  type DialogName,
  type View,
} from '../data/navigation'
import { machineOf } from '../data/overview/queries'
import { useIsLoaded, useOverview } from '../data/overview/store'
import { ArchiveView } from '../features/archive/ArchiveView'
import { ImportDialog } from '../features/archive/import/ImportDialog'
import { useImport } from '../features/archive/import/store'
import { useArchiveSize } from '../features/archive/store'
import { PauseBanner } from '../features/inbox/cards/HoldCards'
import { InboxView } from '../features/inbox/InboxView'
import { MergeQueueDialog } from '../features/merge/MergeQueueDialog'
import { MergeSeveralDialog } from '../features/sessions/MergeSeveralDialog'
import { ReviewDialog } from '../features/review/ReviewDialog'
import { RewindDialog } from '../features/rewind/RewindDialog'
import { DeleteDialog, ExportDialog, RenameDialog } from '../features/sessions/dialogs'
import { NewSessionDialog } from '../features/sessions/new-session/NewSessionDialog'
import { RetryDialog } from '../features/sessions/RetryDialog'
import { DefinitionsView } from '../features/settings/definitions/DefinitionsView'
import { KeyBanner, KeyDialog } from '../features/settings/KeyForm'
import { SettingsView } from '../features/settings/SettingsView'
import { UsageView } from '../features/usage/UsageView'
import { AgentsView } from './AgentsView'
import { openPalette, VIEW_COMMANDS, WINDOW_COMMANDS } from './commands'
import { ConnectionBanner } from './ConnectionBanner'
import { FirstRun } from './FirstRun'
import { Palette } from './palette/Palette'
import { CompareDialog } from '../features/tries/CompareDialog'
import { ShortcutsDialog } from './ShortcutsDialog'
import { StatusBar } from './StatusBar'
import { TopBar } from './TopBar'

export function App(): ReactNode {
  const isLoaded = useIsLoaded()
  return (
    <div className="app pane">
      <ConnectionBanner />
      {isLoaded ? <WelcomeOrWorkspace /> : <Loading>{t('Connecting to the supervisor…')}</Loading>}
    </div>
  )
}

/** The welcome screen shows only while there is no key, no session, no other machine and no archive. */
function WelcomeOrWorkspace(): ReactNode {
  const isBare = useOverview(
    ({ app, sessions, totals }) =>
      app.keySource === null && sessions.size === 0 && !totals[''] && app.machines.length === 0,
  )
  const skipsWelcome = useNavigation(({ skipsWelcome, view }) => skipsWelcome || view === 'archive')
  const isWatching = useImport(({ status }) => status?.watching)
  const mayBeNew = isBare && !skipsWelcome && !isWatching
  const archiveSize = useArchiveSize(mayBeNew)

  if (mayBeNew && archiveSize === undefined) return <Loading>{t('Opening the archive…')}</Loading>
  return mayBeNew && archiveSize === 0 ? <FirstRun /> : <Workspace />
}

const VIEWS: Record<View, ReactNode> = {
  agents: <AgentsView />,
  inbox: <InboxView />,
  archive: <ArchiveView />,
  usage: <UsageView />,
  definitions: <DefinitionsView />,
  settings: <SettingsView />,
}
const DIALOGS: Record<DialogName, ReactNode> = {
  'new-session': <NewSessionDialog />,
  key: <KeyDialog />,
  shortcuts: <ShortcutsDialog />,
  import: <ImportDialog />,
  palette: <Palette />,
  'merge-queue': <MergeQueueDialog />,
}

function Workspace(): ReactNode {
  const view = useNavigation((navigation) => navigation.view)
  const dialog = useNavigation((navigation) => navigation.dialog)

  return (
    <>
      <Bindings />
      <TopBar />
      <KeyBanner />
      <PauseBanner />
      <main className="app-view">
        <ErrorBoundary key={view}>{VIEWS[view]}</ErrorBoundary>
      </main>
      <StatusBar />
      {dialog && DIALOGS[dialog]}
      <SessionDialogs />
      <RewindDialog />
    </>
  )
}

function SessionDialogs(): ReactNode {
  const { dialog } = useSessionDialog()
  const machine = useOverview((overview) => {
    // An export is written on this machine.
    if (!dialog || dialog.name === 'export') return null
    if ('session' in dialog) return dialog.session.machine
    if ('agentId' in dialog) return machineOf(overview, dialog.agentId)
    const [first = null, ...others] = new Set(
      'agentIds' in dialog ? dialog.agentIds.map((id) => machineOf(overview, id)) : [],
    )
    return others.length === 0 ? first : null
  })
  return (
    <OnMachine name={machine}>
      <SessionDialog />
    </OnMachine>
  )
}

function SessionDialog(): ReactNode {
  const { dialog } = useSessionDialog()
  switch (dialog?.name) {
    case undefined:
      return null
    case 'rename':
      return <RenameDialog session={dialog.session} />
    case 'export':
      return <ExportDialog session={dialog.session} />
    case 'delete':
      return <DeleteDialog session={dialog.session} />
    case 'review':
      return <ReviewDialog agentId={dialog.agentId} />
    case 'tries':
      return <CompareDialog session={dialog.session} />
    case 'merge':
      return <MergeSeveralDialog agentIds={dialog.agentIds} />
    case 'retry':
      return <RetryDialog {...dialog} />
    case 'failure':
      return (
        <Dialog title={dialog.title} onClose={closeSessionDialog}>
          <ErrorText>{dialog.message}</ErrorText>
        </Dialog>
      )
  }
}

/** Ties the window's commands to their keys and to the application menu. */
function Bindings(): ReactNode {
  useEffect(routeTyping, [])
  useShortcut(`${MODIFIER.chord}+k`, openPalette)
  useMenuCommand('show-palette', openPalette)
  return [...VIEW_COMMANDS, ...WINDOW_COMMANDS].map((command) => (
    <Binding key={command.phrase} {...command} />
  ))
}

function Binding({ shortcut, menu, act }: Command): ReactNode {
  useShortcut(shortcut, act)
  useMenuCommand(menu, act)
  return null
}
