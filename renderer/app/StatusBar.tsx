import type { ReactNode } from 'react'
import type { AppInfo } from '#shared/protocol'
import { type Plan } from '#shared/usage'
import { Button, ToolbarButton } from '../ui/Button'
import { useAction } from '../ui/hooks'
import { spendingLabel } from '../ui/labels'
import { t } from '../ui/language'
import { Toasts } from '../ui/Toasts'
import { pauseAll } from '../data/actions'
import type { Phase } from '../data/connection'
import { openDialog } from '../data/navigation'
import { useOverview } from '../data/overview/store'
import { useConnection } from '../data/supervisor'
import { ImportStatus } from '../features/archive/import/controls'
import { limitLevel, limitReset, limitUse } from '../features/common/plan-limits'
import { MachinesStatus } from '../features/machines/notices'
import { MergeQueueButton } from '../features/merge/MergeQueueDialog'

const PHASES: Record<Phase, string> = {
  connecting: t('Connecting'),
  connected: t('Supervisor running'),
  reconnecting: t('Not connected'),
  stopped: t('Not connected'),
}

const KEY_SOURCES: Record<NonNullable<AppInfo['keySource']>, string> = {
  environment: t('API key from the environment'),
  keychain: t('API key in the keychain'),
  memory: t('API key in memory'),
}

/** The limit of any plan that is nearest to being reached. */
function TightestLimit({ plans }: { plans: Plan[] }): ReactNode {
  const [limit] = plans.flatMap(({ limits }) => limits).sort((a, b) => limitLevel(b) - limitLevel(a))
  return (
    limit &&
    limitLevel(limit) > 0 && (
      <span className="numeric truncate" title={limitReset(limit)}>
        {limit.label}: {limitUse(limit)}
      </span>
    )
  )
}

export function StatusBar(): ReactNode {
  const phase = useConnection((connection) => connection.phase)
  const { keySource, demo, spending, machines } = useOverview(({ app }) => app)
  const working = useOverview(
    ({ agents }) => [...agents.values()].filter(({ state }) => state === 'working').length,
  )
  // A session in a terminal goes on whatever Treeline does.
  const canPause = useOverview(({ agents, sessions }) =>
    [...agents.values()].some(
      ({ state, sessionId }) => state === 'working' && sessions.get(sessionId)?.capabilities.stop,
    ),
  )
  const { run, pending } = useAction()
  const isConnected = phase === 'connected'
  const spent =
    machines.length > 0 ? `${t('This machine')}: ${spendingLabel(spending)}` : spendingLabel(spending)

  return (
    <footer className="status-bar row">
      <span className="status-bar-phase" data-tone={isConnected ? 'success' : 'warning'}>
        {PHASES[phase]}
      </span>
      {isConnected && (
        <span className="numeric">
          {t('{{count}} agents working', { count: working, one: '1 agent working' })}
        </span>
      )}
      <span className="numeric truncate" title={spent}>
        {spent}
      </span>
      <TightestLimit plans={spending.plans} />
      {isConnected && (canPause || spending.paused) && (
        <Button
          variant={spending.paused ? 'primary' : 'quiet'}
          small
          pending={pending}
          onClick={() => run(() => pauseAll(!spending.paused))}
        >
          {spending.paused ? t('Paused: resume all') : t('Pause all')}
        </Button>
      )}
      {isConnected && <MachinesStatus />}
      <Toasts />
      <div className="status-bar-buttons push">
        <MergeQueueButton />
        <ImportStatus />
        {!demo && (
          <ToolbarButton
            title={keySource ? t('Replace the API key') : t('Add an API key')}
            onClick={() => openDialog('key')}
          >
            {keySource ? KEY_SOURCES[keySource] : t('No API key')}
          </ToolbarButton>
        )}
        <ToolbarButton hint="?" onClick={() => openDialog('shortcuts')}>
          {t('Shortcuts')}
        </ToolbarButton>
      </div>
    </footer>
  )
}
