import { use, type ReactNode } from 'react'
import { useShortcut } from '../navigation/shortcuts'
import { Button, type ButtonProps } from '../ui/Button'
import { InInbox } from './use-card-action'

interface Props extends ButtonProps {
  /** The key that presses it in the inbox. */
  letter: string
  onClick: () => void
}

export function CardButton({ letter, ...button }: Props): ReactNode {
  return use(InInbox) ? <KeyedButton letter={letter} {...button} /> : <Button {...button} />
}

export function KeyedButton({ letter, ...button }: Props): ReactNode {
  useShortcut(letter.toLowerCase(), () => {
    if (!button.pending) button.onClick()
  })
  return <Button hint={letter} aria-keyshortcuts={letter} {...button} />
}

/** Beside the field that `M` leads to. */
export function ReplyHint(): ReactNode {
  return use(InInbox) && <kbd aria-hidden>M</kbd>
}
