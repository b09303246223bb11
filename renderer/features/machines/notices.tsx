import { Play, Unplug } from 'lucide-react'
import type { ReactNode } from 'react'
import { Banner } from '../../ui/Banner'
import { Button, ToolbarButton } from '../../ui/Button'
import { t } from '../../ui/language'
import { attempt } from '../../data/actions'
import { useAbsentMachine, useMachines } from '../../data/machines'
import { closeDialog, showSettings } from '../../data/navigation'
import { useOverview } from '../../data/overview/store'
import { supervisor } from '../../data/supervisor'
import { lastSeenLabel } from './wording'

function showMachines(): void {
  closeDialog()
  showSettings('machines')
}

/** Stands where the user would send something, while its machine is not connected. */
export function OfflineNotice(): ReactNode {
  const machine = useAbsentMachine()
  if (!machine) return null
  return (
    <Banner
      tone="neutral"
      icon={Unplug}
      title={t('{{name}} is not connected.', { name: machine.name })}
      action={<Button onClick={showMachines}>{t('See why')}</Button>}
    >
      {machine.lastSeenAt !== null && `${lastSeenLabel(machine.lastSeenAt)}. `}
      {t('What you type is kept, for you to send when it is back.')}
    </Banner>
  )
}

/** For an answer that all machines were asked for. */
export function Unanswered({ names = [] }: { names: readonly string[] | undefined }): ReactNode {
  if (names.length === 0) return null
  return (
    <p className="unanswered row small toned" data-tone="warning" role="status">
      <Unplug size={14} />
      {t('This leaves out {{names}}, which did not answer.', { names: names.join(', ') })}
    </p>
  )
}

/** For the status bar: the machines that are away, and those that a resume did not reach. */
export function MachinesStatus(): ReactNode {
  const machines = useMachines()
  const isAllPaused = useOverview(({ app }) => app.spending.paused)
  const away = machines.filter(({ state }) => state !== 'connected').map(({ name }) => name)
  const paused = machines
    .filter(({ state, spending }) => !isAllPaused && state === 'connected' && spending?.paused)
    .map(({ name }) => name)
  const resume = attempt(() =>
    Promise.all(paused.map((machine) => supervisor.call('spending.pause', { paused: false, machine }))),
  )
  return (
    <>
      {away.length > 0 && (
        <span className="machines-away" data-tone="warning">
          <ToolbarButton icon={Unplug} title={away.join(', ')} onClick={showMachines}>
            {t('{{count}} machines offline', {
              count: away.length,
              one: '1 machine offline',
            })}
          </ToolbarButton>
        </span>
      )}
      {paused.length > 0 && (
        <Button variant="primary" small icon={Play} title={paused.join(', ')} onClick={resume}>
          {t('Resume {{count}} paused machines', { count: paused.length, one: 'Resume 1 paused machine' })}
        </Button>
      )}
    </>
  )
}
