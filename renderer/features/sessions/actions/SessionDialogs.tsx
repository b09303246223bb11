import { useState, type ReactNode, type SubmitEvent } from 'react'
import type { Session } from '#shared/sessions'
import { RetryDialog } from '../../archive/import/RetryDialog'
import { supervisor } from '../../../data/supervisor'
import { rich, sayError, t } from '../../../ui/language'
import { ReviewDialog } from '../../review/ReviewDialog'
import { Button } from '../../../ui/Button'
import { ConfirmDialog } from '../../../ui/ConfirmDialog'
import { Dialog } from '../../../ui/Dialog'
import { ErrorText } from '../../../ui/ErrorText'
import { Field } from '../../../ui/Field'
import { TextInput } from '../../../ui/TextInput'
import { useAction } from '../../../ui/use-action'
import { ExportDialog } from './ExportDialog'
import { closeSessionDialog, useSessionDialog } from './store'

export function SessionDialogs(): ReactNode {
  const { dialog } = useSessionDialog()
  switch (dialog?.name) {
    case undefined:
      return null
    case 'rename':
      return <RenameDialog session={dialog.session} />
    case 'export':
      return <ExportDialog session={dialog.session} />
    case 'delete':
      return <DeleteDialog session={dialog.session} />
    case 'review':
      return <ReviewDialog agentId={dialog.agentId} />
    case 'retry':
      return <RetryDialog {...dialog} />
    case 'failure':
      return (
        <Dialog title={dialog.title} onClose={closeSessionDialog}>
          <ErrorText>{dialog.message}</ErrorText>
        </Dialog>
      )
  }
}

function RenameDialog({ session }: { session: Session }): ReactNode {
  const [title, setTitle] = useState(session.title)
  const { run, pending, error } = useAction()

  const submit = (event: SubmitEvent): void => {
    event.preventDefault()
    run(() => supervisor.call('sessions.update', { id: session.id, title }).then(closeSessionDialog))
  }

  return (
    <Dialog title={t('Rename the session')} onClose={closeSessionDialog}>
      <form className="dialog-form" onSubmit={submit}>
        <Field label={t('Title')} error={sayError(error)}>
          {(control) => (
            <TextInput
              {...control}
              data-autofocus
              value={title}
              onFocus={({ target }) => {
                target.select()
              }}
              onChange={setTitle}
            />
          )}
        </Field>
        <footer className="actions">
          <Button onClick={closeSessionDialog}>{t('Cancel')}</Button>
          <Button type="submit" variant="primary" pending={pending}>
            {t('Rename')}
          </Button>
        </footer>
      </form>
    </Dialog>
  )
}

function DeleteDialog({ session: { id, title, agents, imported } }: { session: Session }): ReactNode {
  return (
    <ConfirmDialog
      title={t('Delete this session?')}
      confirmation={t('Delete')}
      action={() => supervisor.call('sessions.delete', { id })}
      onClose={closeSessionDialog}
    >
      <p>
        {rich(
          '{{title}} and its {{transcripts}} will be removed from the archive and from search. This cannot be undone.',
          {
            title: <strong>{title}</strong>,
            transcripts: t('{{count}} transcripts', { count: agents, one: '1 transcript' }),
          },
        )}
      </p>
      <p className="muted">
        {imported
          ? t('Claude Code’s own files stay.')
          : t('Its worktrees and the files that it changed stay.')}
      </p>
    </ConfirmDialog>
  )
}
