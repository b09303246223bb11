import type { ReactNode } from 'react'
import { ArchiveView } from '../archive/ArchiveView'
import { ImportDialog } from '../claude-code/ImportDialog'
import { DefinitionsView } from '../definitions/DefinitionsView'
import { PauseBanner } from '../faults/PauseBanner'
import { InboxView } from '../inbox/InboxView'
import { useNavigation, type DialogName, type View } from '../navigation/store'
import { NewSessionDialog } from '../new-session/NewSessionDialog'
import { Palette } from '../palette/Palette'
import { SessionDialogs } from '../session-actions/SessionDialogs'
import { SettingsView } from '../settings/SettingsView'
import { KeyBanner } from '../setup/KeyBanner'
import { KeyDialog } from '../setup/KeyDialog'
import { ErrorBoundary } from '../ui/ErrorBoundary'
import { UsageView } from '../usage/UsageView'
import { AgentsView } from './AgentsView'
import { Bindings } from './Bindings'
import { ShortcutsDialog } from './ShortcutsDialog'
import { StatusBar } from './StatusBar'
import { TopBar } from './TopBar'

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
}

export function Workspace(): ReactNode {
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
    </>
  )
}
