import type { LucideIcon } from 'lucide-react'
import type { ComponentProps, MouseEvent, ReactNode } from 'react'
import { ErrorText } from './Field'
import { useAction } from './hooks'
import { sayError } from './language'

export interface ButtonProps extends Omit<ComponentProps<'button'>, 'onClick'> {
  variant?: 'primary' | 'quiet' | 'danger'
  small?: boolean
  icon?: LucideIcon
  /** The name of a button that shows only its icon. */
  label?: string
  /** The key to show beside the text. */
  hint?: string
  /** Unlike `disabled`, it keeps the focus. */
  pending?: boolean
  /** Every quick click counts. Otherwise a double click acts once. */
  repeatable?: boolean
  onClick?: () => void
}

export function Button({
  variant,
  small,
  icon: Icon,
  label,
  hint,
  pending,
  repeatable,
  onClick,
  children,
  ...rest
}: ButtonProps): ReactNode {
  const handleClick = (event: MouseEvent): void => {
    event.stopPropagation()
    // The second click of a double click could land on the next prompt's button.
    if ((event.detail > 1 && !repeatable) || pending) event.preventDefault()
    else onClick?.()
  }
  return (
    <button
      type="button"
      className="button"
      data-variant={variant}
      data-small={small ? '' : undefined}
      data-icon-only={children ? undefined : ''}
      aria-label={label}
      aria-disabled={pending ? true : undefined}
      title={label}
      onClick={handleClick}
      {...rest}
    >
      {Icon && <Icon size={small ? 13 : 15} />}
      {children}
      {hint && <kbd aria-hidden>{hint}</kbd>}
    </button>
  )
}

/** A button for one command, with its failure beside it. */
export function ActionButton({
  action,
  ...rest
}: ButtonProps & { action: () => Promise<unknown> }): ReactNode {
  const { run, pending, error } = useAction()
  return (
    <>
      <Button {...rest} pending={pending} onClick={() => run(action)} />
      <ErrorText>{sayError(error)}</ErrorText>
    </>
  )
}

/** Small and frameless, for a header, a row or a status bar. */
export function ToolbarButton(props: ButtonProps): ReactNode {
  return <Button variant="quiet" small {...props} />
}
