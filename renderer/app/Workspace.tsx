import type { ReactNode } from 'react'
import { ArchiveView } from '../features/archive/ArchiveView'
import { ImportDialog } from '../features/archive/import/ImportDialog'
import { DefinitionsView } from '../features/settings/definitions/DefinitionsView'
import { PauseBanner } from '../features/inbox/cards/PauseBanner'
import { InboxView } from '../features/inbox/InboxView'
import { useNavigation, type DialogName, type View } from '../data/navigation'
import { NewSessionDialog } from '../features/sessions/new-session/NewSessionDialog'
import { Palette } from './palette/Palette'
import { SessionDialogs } from '../features/sessions/actions/SessionDialogs'
import { SettingsView } from '../features/settings/SettingsView'
import { KeyBanner } from '../features/settings/setup/KeyBanner'
import { KeyDialog } from '../features/settings/setup/KeyDialog'
import { ErrorBoundary } from '../ui/ErrorBoundary'
import { UsageView } from '../features/usage/UsageView'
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
