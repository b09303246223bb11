import type { ReactNode } from 'react'
import { useArchiveSize } from '../archive/revision'
import { useClaudeCode } from '../claude-code/store'
import { ConnectionBanner } from '../connection/ConnectionBanner'
import { t } from '../language'
import { useNavigation } from '../navigation/store'
import { useIsLoaded, useOverview } from '../overview/store'
import { FirstRun } from '../setup/FirstRun'
import { Loading } from '../ui/EmptyState'
import { Workspace } from './Workspace'
import './app.css'

export function App(): ReactNode {
  const isLoaded = useIsLoaded()
  return (
    <div className="app">
      <ConnectionBanner />
      {isLoaded ? <WelcomeOrWorkspace /> : <Loading>{t('Connecting to the supervisor…')}</Loading>}
    </div>
  )
}

/** The welcome is for someone with no key and nothing to read or watch. */
function WelcomeOrWorkspace(): ReactNode {
  const isBare = useOverview(({ app, sessions }) => app.keySource === null && sessions.size === 0)
  const skipsWelcome = useNavigation(({ skipsWelcome, view }) => skipsWelcome || view === 'archive')
  const isWatching = useClaudeCode(({ status }) => status?.watching)
  const mayBeNew = isBare && !skipsWelcome && !isWatching
  const archiveSize = useArchiveSize(mayBeNew)

  if (mayBeNew && archiveSize === undefined) return <Loading>{t('Opening the archive…')}</Loading>
  return mayBeNew && archiveSize === 0 ? <FirstRun /> : <Workspace />
}
