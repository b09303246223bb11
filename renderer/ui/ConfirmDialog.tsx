import type { ReactNode } from 'react'
import { t } from '../language'
import { Button } from './Button'
import { Dialog } from './Dialog'
import { ErrorText } from './ErrorText'
import { useAction } from './use-action'

interface Props {
  title: string
  confirmation: string
  action: () => Promise<unknown>
  onClose: () => void
  children: ReactNode
}

/** Asks before something that cannot be undone. The focus starts on Cancel. */
export function ConfirmDialog({ title, confirmation, action, onClose, children }: Props): ReactNode {
  const { run, pending, error } = useAction()
  return (
    <Dialog title={title} onClose={onClose}>
      <div className="dialog-form">
        <p className="verbatim">{children}</p>
        <ErrorText>{error?.message}</ErrorText>
        <footer className="actions">
          <Button data-autofocus onClick={onClose}>
            {t('Cancel')}
          </Button>
          <Button
            variant="danger"
            pending={pending}
            onClick={() => {
              run(() => action().then(onClose))
            }}
          >
            {confirmation}
          </Button>
        </footer>
      </div>
    </Dialog>
  )
}
