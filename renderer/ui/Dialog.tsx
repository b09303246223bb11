import { X } from 'lucide-react'
import { useId, useLayoutEffect, useRef, type ReactNode } from 'react'
import { t } from '../language'
import { Button } from './Button'
import './dialog.css'

interface Props {
  title: string
  wide?: boolean
  onClose: () => void
  children: ReactNode
}

/** Open for as long as it is mounted. The focus starts on the element marked `data-autofocus`. */
export function Dialog({ title, wide, onClose, children }: Props): ReactNode {
  const ref = useRef<HTMLDialogElement>(null)
  const titleId = useId()

  useLayoutEffect(() => {
    const dialog = ref.current
    dialog?.showModal()
    dialog?.querySelector<HTMLElement>('[data-autofocus]')?.focus()
    // Closing before removal returns the focus to where it was.
    return () => dialog?.close()
  }, [])

  return (
    <dialog
      ref={ref}
      className="dialog"
      data-wide={wide ? '' : undefined}
      aria-labelledby={titleId}
      onCancel={onClose}
    >
      <header>
        <h2 id={titleId}>{title}</h2>
        <Button variant="quiet" small icon={X} label={t('Close')} onClick={onClose} />
      </header>
      {children}
    </dialog>
  )
}
