import { Check } from 'lucide-react'
import { useState, type ReactNode, type SubmitEvent } from 'react'
import type { ExportFormat } from '#shared/archive'
import type { Session } from '#shared/sessions'
import { supervisor } from '../../../data/supervisor'
import { FolderField } from '../../settings/folders/FolderField'
import { sayError, t } from '../../../ui/language'
import { useOverview } from '../../../data/overview/store'
import { Banner } from '../../../ui/Banner'
import { Button } from '../../../ui/Button'
import { Dialog } from '../../../ui/Dialog'
import { useDraft } from '../../../ui/drafts'
import { Field } from '../../../ui/Field'
import { typedPath, withTilde } from '../../../ui/paths'
import { Select, type Choice } from '../../../ui/Select'
import { useAction } from '../../../ui/use-action'
import { closeSessionDialog } from './store'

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
