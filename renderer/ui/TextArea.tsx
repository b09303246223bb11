import type { ComponentProps, ReactNode } from 'react'

/** More than enough to fill the field to its greatest height. */
const MEASURED_CHARS = 5000

interface Props extends Omit<ComponentProps<'textarea'>, 'onChange'> {
  value: string
  onChange: (value: string) => void
}

/** Grows with its text. */
export function TextArea({ className = '', onChange, ...rest }: Props): ReactNode {
  return (
    <div className={`text-area ${className}`} data-text={rest.value.slice(0, MEASURED_CHARS)}>
      <textarea
        rows={1}
        {...rest}
        onChange={(event) => {
          onChange(event.target.value)
        }}
      />
    </div>
  )
}
