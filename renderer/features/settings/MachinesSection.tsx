import { Download, Play, RefreshCw } from 'lucide-react'
import { useState, type ReactNode } from 'react'
import { DEFAULT_COMMAND, needsInstall, type Machine } from '#shared/machines'
import { Button } from '../../ui/Button'
import { ConfirmDialog } from '../../ui/Dialog'
import { ErrorText } from '../../ui/Field'
import { useAction } from '../../ui/hooks'
import { spendingLabel } from '../../ui/labels'
import { say, sayError, t } from '../../ui/language'
import { useMachines } from '../../data/machines'
import { supervisor } from '../../data/supervisor'
import { Group } from './Setting'
import { AddMachine } from './AddMachine'
import { lastSeenLabel, MACHINE_STATES } from '../machines/wording'

export function MachinesSection(): ReactNode {
  const machines = useMachines()
  return (
    <>
      <p className="muted">
        {t(
          'Sessions on other machines join the tree, the inbox and the archive, over your own ssh. Each machine keeps its own keys, settings and budgets.',
        )}
      </p>
      {machines.length > 0 && (
        <ul className="settings-card panel" aria-label={t('Machines')}>
          {machines.map((machine) => (
            <MachineRow key={machine.name} machine={machine} />
          ))}
        </ul>
      )}
      <Group title={t('Add a machine')}>
        <AddMachine />
      </Group>
    </>
  )
}

function MachineRow({ machine }: { machine: Machine }): ReactNode {
  const { name, destination, command, state, why, isInstalling, lastSeenAt, build, spending } = machine
  const { label, tone } = MACHINE_STATES[state]
  const { run, pending, error } = useAction()
  const [isRemoving, setIsRemoving] = useState(false)
  const isConnected = state === 'connected'
  const facts = [
    lastSeenAt !== null && lastSeenLabel(lastSeenAt),
    build && `Treeline ${build.version}`,
    spending && spendingLabel(spending),
  ].filter(Boolean)

  return (
    <li className="machine stack">
      <div className="row">
        <strong>{name}</strong>
        <code className="muted truncate">
          ssh {destination} {command !== DEFAULT_COMMAND && command}
        </code>
        {spending?.paused && <span className="badge">{t('Paused')}</span>}
        <span className="machine-state push toned" data-tone={tone} role="status">
          {label}
        </span>
      </div>
      {why && <p className="verbatim">{say(why)}</p>}
      <div className="actions">
        <p className="muted small numeric fill">{facts.join(' · ')}</p>
        {(needsInstall(machine) || isInstalling) && (
          <Button
            small
            variant="primary"
            icon={Download}
            pending={pending || isInstalling}
            onClick={() => run(() => supervisor.call('machines.install', { name }))}
          >
            {isInstalling ? t('Installing…') : t('Install this build')}
          </Button>
        )}
        {isConnected && spending?.paused && (
          <Button
            small
            icon={Play}
            pending={pending}
            onClick={() => run(() => supervisor.call('spending.pause', { paused: false, machine: name }))}
          >
            {t('Resume')}
          </Button>
        )}
        {!isConnected && (
          <Button
            small
            icon={RefreshCw}
            pending={pending || isInstalling || state === 'connecting'}
            onClick={() => run(() => supervisor.call('machines.connect', { name }))}
          >
            {t('Reconnect')}
          </Button>
        )}
        <Button small onClick={() => setIsRemoving(true)}>
          {t('Remove…')}
        </Button>
      </div>
      <ErrorText>{sayError(error)}</ErrorText>
      {isRemoving && (
        <ConfirmDialog
          title={t('Remove {{name}}?', { name })}
          confirmation={t('Remove')}
          isDanger={false}
          action={() => supervisor.call('machines.remove', { name })}
          onClose={() => setIsRemoving(false)}
        >
          <p>
            {t('Its sessions leave this window, and go on working and spending there. Nothing is deleted.')}
          </p>
        </ConfirmDialog>
      )}
    </li>
  )
}
