import { Dialog as Base } from '@base-ui/react/dialog'
import { X } from 'lucide-react'
import { useRef, useState, type ComponentProps, type ReactNode, type SubmitEvent } from 'react'
import { Button, ToolbarButton } from './Button'
import { ErrorText } from './Field'
import { useAction } from './hooks'
import { containKeys } from './keys'
import { sayError, t } from './language'

interface DialogProps {
  title: string
  wide?: boolean
  onClose: () => void
  children: ReactNode
}

export function Dialog({ title, wide, onClose, children }: DialogProps): ReactNode {
  return (
    <Modal data-wide={wide ? '' : undefined} onClose={onClose} onKeyDown={containKeys}>
      <header className="row">
        <Base.Title>{title}</Base.Title>
        <ToolbarButton icon={X} label={t('Close')} onClick={onClose} />
      </header>
      {children}
    </Modal>
  )
}

interface ModalProps extends ComponentProps<'div'> {
  /** A click outside closes it, which suits one that holds nothing to lose. */
  isLight?: boolean
  onClose: () => void
}

/** Open for as long as it is mounted. The focus starts on the element marked `data-autofocus`. */
export function Modal({ isLight, className = '', onClose, ...popup }: ModalProps): ReactNode {
  const ref = useRef<HTMLDivElement>(null)
  return (
    <Base.Root open disablePointerDismissal={!isLight} onOpenChange={dismissWith(onClose)}>
      <Base.Portal>
        <Base.Backdrop className="dialog-backdrop" forceRender />
        <Base.Popup
          {...popup}
          ref={ref}
          className={`dialog ${className}`}
          aria-modal
          initialFocus={() => {
            // Base UI would wait a frame, and the first keys would go to the page behind.
            const target = ref.current?.querySelector<HTMLElement>('[data-autofocus]') ?? ref.current
            target?.focus()
            return false
          }}
        />
      </Base.Portal>
    </Base.Root>
  )
}

interface DrawerProps {
  label: string
  onClose: () => void
  children: ReactNode
}

/** A pane that takes the focus and closes on Escape. It stands in the page's flow, and so covers nothing. */
export function Drawer({ label, onClose, children }: DrawerProps): ReactNode {
  const [place, setPlace] = useState<HTMLElement | null>(null)
  const ref = useRef<HTMLDivElement>(null)
  return (
    <div ref={setPlace} className="drawer">
      <Base.Root open modal={false} disablePointerDismissal onOpenChange={dismissWith(onClose)}>
        <Base.Portal container={place} className="drawer-layer">
          <Base.Popup
            ref={ref}
            className="drawer-layer"
            aria-label={label}
            initialFocus={() => ref.current?.querySelector<HTMLElement>('[aria-selected=true]') ?? true}
          >
            {children}
          </Base.Popup>
        </Base.Portal>
      </Base.Root>
    </div>
  )
}

/** Ignores an Escape that was already handled, such as one that closed a list of suggestions. */
function dismissWith(onClose: () => void): Base.Root.Props['onOpenChange'] {
  return (_isOpen, details) => {
    if (details.event.defaultPrevented) details.cancel()
    else onClose()
  }
}

interface ConfirmDialogProps {
  title: string
  confirmation: string
  /** False for an action that destroys nothing. */
  isDanger?: boolean
  action: () => unknown
  onClose: () => void
  children: ReactNode
}

/** Asks before something that cannot be undone. The focus starts on Cancel. */
export function ConfirmDialog({
  title,
  confirmation,
  isDanger = true,
  action,
  onClose,
  children,
}: ConfirmDialogProps): ReactNode {
  const { run, pending, error } = useAction()
  return (
    <Dialog title={title} onClose={onClose}>
      <div className="dialog-form verbatim">
        {children}
        <ErrorText>{sayError(error)}</ErrorText>
        <footer className="actions">
          <Button data-autofocus onClick={onClose}>
            {t('Cancel')}
          </Button>
          <Button
            variant={isDanger ? 'danger' : 'primary'}
            pending={pending}
            onClick={() => run(() => Promise.resolve(action()).then(onClose))}
          >
            {confirmation}
          </Button>
        </footer>
      </div>
    </Dialog>
  )
}

interface FormDialogProps extends DialogProps {
  submitLabel: string
  cancelLabel?: string
  /** A further button, at the start of the footer. */
  secondary?: ReactNode
  pending: boolean
  disabled?: boolean
  onSubmit: () => void
}

export function FormDialog({
  submitLabel,
  cancelLabel = t('Cancel'),
  secondary,
  pending,
  disabled,
  onSubmit,
  children,
  ...dialog
}: FormDialogProps): ReactNode {
  const submit = (event: SubmitEvent): void => {
    event.preventDefault()
    onSubmit()
  }
  return (
    <Dialog {...dialog}>
      <form className="dialog-form" onSubmit={submit}>
        {children}
        <footer className="actions">
          {secondary}
          <Button className="button push" onClick={dialog.onClose}>
            {cancelLabel}
          </Button>
          <Button type="submit" variant="primary" disabled={disabled} pending={pending}>
            {submitLabel}
          </Button>
        </footer>
      </form>
    </Dialog>
  )
}
