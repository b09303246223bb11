import { useId, type ReactNode } from 'react'
import { ErrorText } from './ErrorText'

export interface ControlProps {
  id: string
  'aria-invalid': boolean
  'aria-describedby': string | undefined
}

interface Props {
  label: string
  error?: string
  children: (control: ControlProps) => ReactNode
}

/** Ties a control to its label and its error. */
export function Field({ label, error, children }: Props): ReactNode {
  const id = useId()
  const errorId = `${id}-error`
  return (
    <div className="field">
      <label className="caption" htmlFor={id}>
        {label}
      </label>
      {children({ id, 'aria-invalid': Boolean(error), 'aria-describedby': error && errorId })}
      <ErrorText id={errorId}>{error}</ErrorText>
    </div>
  )
}
