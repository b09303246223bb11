import { Check } from 'lucide-react'
import { useState, type ReactNode, type SubmitEvent } from 'react'
import type { ExportFormat } from '#shared/archive'
import type { AgentId } from '#shared/ids'
import type { Session } from '#shared/sessions'
import { Banner } from '../../ui/Banner'
import { Button } from '../../ui/Button'
import { ConfirmDialog, Dialog } from '../../ui/Dialog'
import { useDraft } from '../../ui/drafts'
import { Field, TextInput } from '../../ui/Field'
import { useAction } from '../../ui/hooks'
import { rich, sayError, t } from '../../ui/language'
import { typedPath, withTilde } from '../../ui/paths'
import { Select, type Choice } from '../../ui/Select'
import { retryInForeground } from '../../data/actions'
import { closeSessionDialog } from '../../data/navigation'
import { useOverview } from '../../data/overview/store'
import { supervisor } from '../../data/supervisor'
import { FolderField } from '../common/FolderField'

export function RenameDialog({ session }: { session: Session }): ReactNode {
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
              onFocus={({ target }) => target.select()}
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

export function DeleteDialog({ session: { id, title, agents, imported } }: { session: Session }): ReactNode {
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

const FORMATS: Choice<ExportFormat>[] = [
  { value: 'md', label: t('Markdown, to read or share') },
  { value: 'jsonl', label: t('JSONL, in Claude Code’s layout') },
]

export function ExportDialog({ session: { id } }: { session: Session }): ReactNode {
  const home = useOverview(({ app }) => app.home)
  const folder = useDraft('export-folder')
  const [format, setFormat] = useState<ExportFormat>('md')
  const [files, setFiles] = useState<string[]>([])
  const { run, pending, error } = useAction()

  const submit = (event: SubmitEvent): void => {
    event.preventDefault()
    setFiles([])
    run(async () => {
      setFiles(
        (await supervisor.call('sessions.export', { id, folder: typedPath(folder.text, home), format }))
          .files,
      )
    })
  }

  return (
    <Dialog title={t('Export the session')} onClose={closeSessionDialog}>
      <form className="dialog-form" onSubmit={submit}>
        <Field label={t('Format')}>
          {(control) => (
            <Select {...control} data-autofocus value={format} choices={FORMATS} onChange={setFormat} />
          )}
        </Field>
        <FolderField value={folder.text} error={sayError(error)} onChange={folder.setText} />
        {files[0] && (
          <Banner
            tone="success"
            icon={Check}
            title={t('Wrote {{count}} files.', { count: files.length, one: 'Wrote 1 file.' })}
          >
            <code>{withTilde(files[0], home)}</code>
          </Banner>
        )}
        <footer className="actions">
          <Button onClick={closeSessionDialog}>{files[0] ? t('Done') : t('Cancel')}</Button>
          <Button type="submit" variant="primary" pending={pending}>
            {t('Export')}
          </Button>
        </footer>
      </form>
    </Dialog>
  )
}

interface Props {
  agentId: AgentId
  /** The one that was refused. */
  folder: string
}

/** An imported agent's folder may be gone, or on another machine. */
export function RetryDialog({ agentId, folder }: Props): ReactNode {
  const home = useOverview(({ app }) => app.home)
  const [typed, setTyped] = useState(withTilde(folder, home))
  const { run, pending, error } = useAction()

  const submit = (event: SubmitEvent): void => {
    event.preventDefault()
    run(() => retryInForeground(agentId, typedPath(typed, home)).then(closeSessionDialog))
  }

  return (
    <Dialog title={t('Retry in another folder')} onClose={closeSessionDialog}>
      <form className="dialog-form" onSubmit={submit}>
        <p>{t('The folder that this agent worked in cannot be used. Choose where to do its task again.')}</p>
        <FolderField takesFocus value={typed} error={sayError(error)} onChange={setTyped} />
        <footer className="actions">
          <Button onClick={closeSessionDialog}>{t('Cancel')}</Button>
          <Button type="submit" variant="primary" pending={pending}>
            {t('Retry in foreground')}
          </Button>
        </footer>
      </form>
    </Dialog>
  )
}
