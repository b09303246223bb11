import type { ReactNode } from 'react'
import { t } from '../../ui/language'
import { useMachine } from '../../ui/machine'
import { SelectField } from '../../ui/Select'
import { useMachines } from '../../data/machines'
import { OfflineNotice } from './notices'
import { MACHINE_STATES } from './wording'

/** Renders nothing while there is only this machine. */
export function MachineField({ onChange }: { onChange: (name: string | null) => void }): ReactNode {
  const chosen = useMachine()
  const others = useMachines().map(({ name, state }) => ({
    value: name,
    label: state === 'connected' ? name : `${name} (${MACHINE_STATES[state].label})`,
  }))
  if (others.length === 0) return null
  return (
    <>
      <SelectField
        label={t('Machine')}
        value={chosen ?? ''}
        choices={[{ value: '', label: t('This machine') }, ...others]}
        onChange={(name) => onChange(name || null)}
      />
      <OfflineNotice />
    </>
  )
}
