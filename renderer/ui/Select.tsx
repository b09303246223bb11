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
    <span className="select">
      <select
        {...rest}
        className={quiet ? 'quiet-select' : 'input'}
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
