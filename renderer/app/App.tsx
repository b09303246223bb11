import type { ReactNode } from 'react'
import { useArchiveSize } from '../features/archive/revision'
import { useClaudeCode } from '../features/archive/import/store'
import { ConnectionBanner } from './ConnectionBanner'
import { t } from '../ui/language'
import { useNavigation } from '../data/navigation'
import { useIsLoaded, useOverview } from '../data/overview/store'
import { FirstRun } from '../features/settings/setup/FirstRun'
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
