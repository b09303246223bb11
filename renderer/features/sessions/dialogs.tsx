import { Check } from 'lucide-react'
import { useState, type ReactNode } from 'react'
import type { ExportFormat } from '#shared/archive'
import type { Session } from '#shared/sessions'
import { Banner } from '../../ui/Banner'
import { ConfirmDialog, FormDialog } from '../../ui/Dialog'
import { useDraft } from '../../ui/drafts'
import { TextField } from '../../ui/Field'
import { useAction } from '../../ui/hooks'
import { rich, sayError, t } from '../../ui/language'
import { typedPath, withTilde } from '../../ui/paths'
import { SelectField, type Choice } from '../../ui/Select'
import { useHome } from '../../data/machines'
import { closeSessionDialog } from '../../data/navigation'
import { supervisor } from '../../data/supervisor'
import { FolderField } from '../common/FolderField'

export function RenameDialog({ session }: { session: Session }): ReactNode {
  const [title, setTitle] = useState(session.title)
  const { run, pending, error } = useAction()

  const submit = (): void => {
    run(() => supervisor.call('sessions.update', { id: session.id, title }).then(closeSessionDialog))
  }

  return (
    <FormDialog
      title={t('Rename the session')}
      onClose={closeSessionDialog}
      submitLabel={t('Rename')}
      pending={pending}
      onSubmit={submit}
    >
      <TextField
        label={t('Title')}
        error={sayError(error)}
        data-autofocus
        value={title}
        onFocus={({ target }) => target.select()}
        onChange={setTitle}
      />
    </FormDialog>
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
          : t(
              'Its worktrees and the files that it changed stay. Its checkpoints go, and so do the ignored files of a worktree that was removed.',
            )}
      </p>
    </ConfirmDialog>
  )
}

const FORMATS: Choice<ExportFormat>[] = [
  { value: 'md', label: t('Markdown, to read or share') },
  { value: 'jsonl', label: t('JSONL, in Claude Code’s layout') },
]

export function ExportDialog({ session: { id } }: { session: Session }): ReactNode {
  const home = useHome()
  const folder = useDraft('export-folder')
  const [format, setFormat] = useState<ExportFormat>('md')
  const [files, setFiles] = useState<string[]>([])
  const { run, pending, error } = useAction()

  const submit = (): void => {
    setFiles([])
    run(async () => {
      const written = await supervisor.call('sessions.export', {
        id,
        folder: typedPath(folder.text, home),
        format,
      })
      setFiles(written.files)
    })
  }

  return (
    <FormDialog
      title={t('Export the session')}
      onClose={closeSessionDialog}
      submitLabel={t('Export')}
      cancelLabel={files[0] && t('Done')}
      pending={pending}
      onSubmit={submit}
    >
      <SelectField label={t('Format')} data-autofocus value={format} choices={FORMATS} onChange={setFormat} />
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
    </FormDialog>
  )
}
