import { use, type ReactNode } from 'react'
import { Button, type ButtonProps } from '../../../ui/Button'
import { keyLabel } from '../../../ui/keys'
import { useShortcut } from '../../../ui/shortcuts'
import { InInbox } from './use-card-action'

interface Props extends ButtonProps {
  /** With Alt, it presses the button in the inbox. */
  letter: string
  onClick: () => void
}

export function CardButton({ letter, ...button }: Props): ReactNode {
  return use(InInbox) ? <KeyedButton letter={letter} {...button} /> : <Button {...button} />
}

export function KeyedButton({ letter, ...button }: Props): ReactNode {
  const shortcut = `alt+${letter.toLowerCase()}` as const
  useShortcut(shortcut, () => {
    if (!button.pending && !button.disabled) button.onClick()
  })
  return <Button hint={keyLabel(shortcut)} aria-keyshortcuts={`Alt+${letter}`} {...button} />
}
