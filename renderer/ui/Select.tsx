import { Select as Base } from '@base-ui/react/select'
import { Check, ChevronDown } from 'lucide-react'
import { useState, type ComponentProps, type ReactNode } from 'react'
import type { PermissionMode } from '#shared/permissions'
import { ConfirmDialog } from './Dialog'
import { Field, type Labelled } from './Field'
import { containKeys } from './keys'
import { t } from './language'

export interface Choice<Value extends string> {
  value: Value
  label: string
}

interface Props<Value extends string> extends Omit<ComponentProps<'button'>, 'onChange' | 'className'> {
  value: Value
  choices: readonly Choice<Value>[]
  quiet?: boolean
  onChange: (value: Value) => void
}

/** A choice applies only when it is confirmed, by a click or Enter in the open list. */
export function Select<Value extends string>({
  value,
  choices,
  quiet,
  disabled,
  onChange,
  ...trigger
}: Props<Value>): ReactNode {
  return (
    <Base.Root
      value={value}
      disabled={disabled}
      onValueChange={(chosen, { reason }) => {
        // Base UI also reports a letter typed at the closed select, and a value that has left the list.
        if (reason === 'item-press' && chosen !== null && chosen !== value) onChange(chosen)
      }}
    >
      <Base.Trigger {...trigger} className={quiet ? 'select quiet-select' : 'select input'}>
        <span className="truncate">{choices.find((choice) => choice.value === value)?.label ?? value}</span>
        <ChevronDown size={13} />
      </Base.Trigger>
      <Base.Portal>
        <Base.Positioner
          className="menu-positioner"
          align="start"
          sideOffset={4}
          alignItemWithTrigger={false}
        >
          <Base.Popup className="menu" aria-label={t('Choices')} onKeyDown={containKeys}>
            {choices.map((choice) => (
              <Base.Item key={choice.value} className="menu-item" value={choice.value}>
                <Base.ItemText className="truncate">{choice.label}</Base.ItemText>
                <Base.ItemIndicator className="push" render={<Check size={13} />} />
              </Base.Item>
            ))}
          </Base.Popup>
        </Base.Positioner>
      </Base.Portal>
    </Base.Root>
  )
}

/** A select of the mode that agents will run in. It asks before it lets them bypass prompts. */
export function ModeSelect<Mode extends PermissionMode | ''>({
  onChange,
  ...select
}: ComponentProps<typeof Select<Mode>>): ReactNode {
  const [asked, setAsked] = useState<Mode>()
  return (
    <>
      <Select
        {...select}
        onChange={(mode) => {
          if (mode === 'bypassPermissions') setAsked(mode)
          else onChange(mode)
        }}
      />
      {asked && (
        <ConfirmDialog
          title={t('Bypass prompts in this session?')}
          confirmation={t('Bypass prompts')}
          action={() => onChange(asked)}
          onClose={() => setAsked(undefined)}
        >
          <p>
            {t(
              'Its agents will run commands and change files without asking you, including any call that is waiting now. Your deny rules still apply.',
            )}
          </p>
        </ConfirmDialog>
      )}
    </>
  )
}

export function SelectField<Value extends string>({
  label,
  error,
  ...select
}: Labelled & Props<Value>): ReactNode {
  return (
    <Field label={label} error={error}>
      {(control) => <Select {...control} {...select} />}
    </Field>
  )
}

/** Choices that are shown as they are spelt. */
export function plainChoices<Value extends string>(values: readonly Value[]): Choice<Value>[] {
  return values.map((value) => ({ value, label: value }))
}
