import { ChevronDown } from 'lucide-react'
import type { ComponentProps, ReactNode } from 'react'

export interface Choice<Value extends string> {
  value: Value
  label: string
}

interface Props<Value extends string> extends Omit<ComponentProps<'select'>, 'onChange'> {
  value: Value
  choices: readonly Choice<Value>[]
  quiet?: boolean
  onChange: (value: Value) => void
}

export function Select<Value extends string>({ choices, quiet, onChange, ...rest }: Props<Value>): ReactNode {
  return (
    <span className={quiet ? 'select quiet-select' : 'select'}>
      {quiet && (
        <span className="truncate" aria-hidden>
          {choices.find(({ value }) => value === rest.value)?.label}
        </span>
      )}
      <select
        {...rest}
        className={quiet ? undefined : 'input'}
        onChange={(event) => {
          onChange(event.target.value as Value)
        }}
      >
        {choices.map(({ value, label }) => (
          <option key={value} value={value}>
            {label}
          </option>
        ))}
      </select>
      <ChevronDown size={13} />
    </span>
  )
}
