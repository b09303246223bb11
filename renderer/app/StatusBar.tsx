import type { ReactNode } from 'react'
import type { AppInfo } from '#shared/protocol'
import { plural } from '#shared/text'
import { formatSpending } from '#shared/usage'
import { ImportStatus } from '../claude-code/ImportStatus'
import type { Phase } from '../connection/connection'
import { supervisor, useConnection } from '../connection/supervisor'
import { openDialog } from '../navigation/store'
import { useOverview } from '../overview/store'
import { Button } from '../ui/Button'
import { useAction } from '../ui/use-action'

const PHASES: Record<Phase, string> = {
  connecting: 'Connecting',
  connected: 'Supervisor running',
  reconnecting: 'Not connected',
  stopped: 'Not connected',
}

const KEY_SOURCES: Record<NonNullable<AppInfo['keySource']>, string> = {
  environment: 'API key from the environment',
  keychain: 'API key in the keychain',
  memory: 'API key in memory',
}

export function StatusBar(): ReactNode {
  const phase = useConnection((connection) => connection.phase)
  const { keySource, demo, spending } = useOverview(({ app }) => app)
  const working = useOverview(
    ({ agents }) => [...agents.values()].filter(({ state }) => state === 'working').length,
  )
  const { run, pending } = useAction()
  const isConnected = phase === 'connected'

  return (
    <footer className="status-bar">
      <span className="status-bar-phase" data-tone={isConnected ? 'success' : 'warning'}>
        {PHASES[phase]}
      </span>
      {isConnected && <span className="numeric">{plural(working, 'agent')} working</span>}
      <span className="numeric">{formatSpending(spending)}</span>
      {isConnected && (working > 0 || spending.paused) && (
        <Button
          variant={spending.paused ? 'primary' : 'quiet'}
          small
          pending={pending}
          onClick={() => {
            run(() => supervisor.call('spending.pause', { paused: !spending.paused }))
          }}
        >
          {spending.paused ? 'Paused: resume all' : 'Pause all'}
        </Button>
      )}
      <div className="status-bar-buttons push">
        <ImportStatus />
        {!demo && (
          <Button
            variant="quiet"
            small
            title={keySource ? 'Replace the API key' : 'Add an API key'}
            onClick={() => {
              openDialog('key')
            }}
          >
            {keySource ? KEY_SOURCES[keySource] : 'No API key'}
          </Button>
        )}
        <Button
          variant="quiet"
          small
          hint="?"
          onClick={() => {
            openDialog('shortcuts')
          }}
        >
          Shortcuts
        </Button>
      </div>
    </footer>
  )
}
