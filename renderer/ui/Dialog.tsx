import { X } from 'lucide-react'
import { useId, type ReactNode } from 'react'
import { t } from '../language'
import { Button } from './Button'
import { useModal } from './use-modal'
import './dialog.css'

interface Props {
  title: string
  wide?: boolean
  onClose: () => void
  children: ReactNode
}

/** Open for as long as it is mounted. The focus starts on the element marked `data-autofocus`. */
export function Dialog({ title, wide, onClose, children }: Props): ReactNode {
  const ref = useModal()
  const titleId = useId()

  return (
    <dialog
      ref={ref}
      className="dialog"
      data-wide={wide ? '' : undefined}
      aria-labelledby={titleId}
      onCancel={({ target, currentTarget }) => {
        // React passes on the cancelling of a dialog or a file picker inside this one.
        if (target === currentTarget) onClose()
      }}
    >
      <header>
        <h2 id={titleId}>{title}</h2>
        <Button variant="quiet" small icon={X} label={t('Close')} onClick={onClose} />
      </header>
      {children}
    </dialog>
  )
}
