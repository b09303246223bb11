import type { ReactNode } from 'react'
import { ConnectionBanner } from '../connection/ConnectionBanner'
import { useIsLoaded, useOverview } from '../overview/store'
import { FirstRun } from '../setup/FirstRun'
import { Loading } from '../ui/EmptyState'
import { Workspace } from './Workspace'
import './app.css'

export function App(): ReactNode {
  const isLoaded = useIsLoaded()
  const isFirstRun = useOverview(({ app, sessions }) => app.keySource === null && sessions.size === 0)
  return (
    <div className="app">
      <ConnectionBanner />
      {isLoaded ? (
        isFirstRun ? (
          <FirstRun />
        ) : (
          <Workspace />
        )
      ) : (
        <Loading>Connecting to the supervisor…</Loading>
      )}
    </div>
  )
}
