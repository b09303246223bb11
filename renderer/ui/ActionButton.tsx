import type { ReactNode } from 'react'
import { Button, type ButtonProps } from './Button'
import { ErrorText } from './ErrorText'
import { useAction } from './use-action'
import { sayError } from './language'

/** A button for one command, with its failure beside it. */
export function ActionButton({
  action,
  ...rest
}: ButtonProps & { action: () => Promise<unknown> }): ReactNode {
  const { run, pending, error } = useAction()
  return (
    <>
      <Button
        {...rest}
        pending={pending}
        onClick={() => {
          run(action)
        }}
      />
      <ErrorText>{sayError(error)}</ErrorText>
    </>
  )
}
