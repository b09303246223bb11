import type { ReactNode } from 'react'
import type { AppInfo } from '#shared/protocol'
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

/** Today's spending, and the limit of any plan that is nearest to being reached. */
function Spending(): ReactNode {
  const spent = useOverview(({ app: { machines, spending } }) =>
    machines.length > 0 ? `${t('This machine')}: ${spendingLabel(spending)}` : spendingLabel(spending),
  )
  const limit = useOverview(({ app }) =>
    app.spending.plans
      .flatMap(({ limits }) => limits)
      .sort((a, b) => limitLevel(b) - limitLevel(a))
      .at(0),
  )
  return (
    <>
      <span className="numeric truncate" title={spent}>
        {spent}
      </span>
      {limit && limitLevel(limit) > 0 && (
        <span className="numeric truncate" title={limitReset(limit)}>
          {limit.label}: {limitUse(limit)}
        </span>
      )}
    </>
  )
}

function WorkingCount(): ReactNode {
  const count = useOverview(({ agents }) => {
    let working = 0
    for (const { state } of agents.values()) if (state === 'working') working++
    return working
  })
  return <span className="numeric">{t('{{count}} agents working', { count, one: '1 agent working' })}</span>
}

function PauseButton(): ReactNode {
  const isPaused = useOverview(({ app }) => app.spending.paused)
  // A session in a terminal goes on whatever Treeline does.
  const canPause = useOverview(({ agents, sessions }) => {
    for (const { state, sessionId } of agents.values())
      if (state === 'working' && sessions.get(sessionId)?.capabilities.stop) return true
    return false
  })
  const { run, pending } = useAction()
  return (
    (canPause || isPaused) && (
      <Button
        variant={isPaused ? 'primary' : 'quiet'}
        small
        pending={pending}
        onClick={() => run(() => pauseAll(!isPaused))}
      >
        {isPaused ? t('Paused: resume all') : t('Pause all')}
      </Button>
    )
  )
}

export function StatusBar(): ReactNode {
  const phase = useConnection((connection) => connection.phase)
  const keySource = useOverview(({ app }) => app.keySource)
  const demo = useOverview(({ app }) => app.demo)
  const isConnected = phase === 'connected'

  return (
    <footer className="status-bar row">
      <span className="status-bar-phase" data-tone={isConnected ? 'success' : 'warning'}>
        {PHASES[phase]}
      </span>
      {isConnected && <WorkingCount />}
      <Spending />
      {isConnected && <PauseButton />}
      {isConnected && <MachinesStatus />}
      <Toasts />
      <div className="status-bar-buttons push">
        <MergeQueueButton />
        <ImportStatus />
        {!demo && (
          <ToolbarButton
            data-key-source={keySource ?? undefined}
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
