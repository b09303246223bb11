import type { ReactNode } from 'react'
import { sayError, t } from './language'
import { Button } from './Button'
import { Dialog } from './Dialog'
import { ErrorText } from './ErrorText'
import { useAction } from './use-action'

interface Props {
  title: string
  confirmation: string
  /** False for an action that destroys nothing. */
  isDanger?: boolean
  action: () => Promise<unknown>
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
}: Props): ReactNode {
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
