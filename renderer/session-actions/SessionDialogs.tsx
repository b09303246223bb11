import { useState, type ReactNode, type SubmitEvent } from 'react'
import type { Session } from '#shared/sessions'
import { plural } from '#shared/text'
import { supervisor } from '../connection/supervisor'
import { Button } from '../ui/Button'
import { Dialog } from '../ui/Dialog'
import { ErrorText } from '../ui/ErrorText'
import { Field } from '../ui/Field'
import { useAction } from '../ui/use-action'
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
    case 'failure':
      return (
        <Dialog title="The session was not changed" onClose={closeSessionDialog}>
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
    <Dialog title="Rename the session" onClose={closeSessionDialog}>
      <form className="dialog-form" onSubmit={submit}>
        <Field label="Title" error={error?.message}>
          {(control) => (
            <input
              {...control}
              className="input"
              autoComplete="off"
              data-autofocus
              value={title}
              onFocus={({ target }) => {
                target.select()
              }}
              onChange={({ target }) => {
                setTitle(target.value)
              }}
            />
          )}
        </Field>
        <footer className="actions">
          <Button onClick={closeSessionDialog}>Cancel</Button>
          <Button type="submit" variant="primary" pending={pending}>
            Rename
          </Button>
        </footer>
      </form>
    </Dialog>
  )
}

function DeleteDialog({ session: { id, title, agents, imported } }: { session: Session }): ReactNode {
  const { run, pending, error } = useAction()
  return (
    <Dialog title="Delete this session?" onClose={closeSessionDialog}>
      <div className="dialog-form">
        <p className="verbatim">
          <strong>{title}</strong> and its {plural(agents, 'transcript')} will be removed from the archive and
          from search. This cannot be undone.
        </p>
        <p className="muted">
          {imported ? 'Claude Code’s own files stay.' : 'Its worktrees and the files that it changed stay.'}
        </p>
        <ErrorText>{error?.message}</ErrorText>
        <footer className="actions">
          <Button data-autofocus onClick={closeSessionDialog}>
            Cancel
          </Button>
          <Button
            variant="danger"
            pending={pending}
            onClick={() => {
              run(() => supervisor.call('sessions.delete', { id }).then(closeSessionDialog))
            }}
          >
            Delete
          </Button>
        </footer>
      </div>
    </Dialog>
  )
}
