import { useState, type ReactNode, type SubmitEvent } from 'react'
import { supervisor } from '../../../data/supervisor'
import { FolderField } from '../../settings/folders/FolderField'
import { rich, t } from '../../../ui/language'
import { closeDialog, showView } from '../../../data/navigation'
import { useOverview } from '../../../data/overview/store'
import { ActionButton } from '../../../ui/ActionButton'
import { Button } from '../../../ui/Button'
import { Dialog } from '../../../ui/Dialog'
import { typedPath, withTilde } from '../../../ui/paths'
import { useAction } from '../../../ui/use-action'
import { ImportProgress, ImportSummary } from './ImportReport'
import { forgetOutcome, runImport, useClaudeCode } from './store'
import { WatchSwitch } from './WatchSwitch'

function close(): void {
  forgetOutcome()
  closeDialog()
}

export function ImportDialog(): ReactNode {
  const { status, outcome } = useClaudeCode()
  const home = useOverview(({ app }) => app.home)
  const [typed, setTyped] = useState<string>()
  const { run, pending } = useAction()
  const claudeFolder = withTilde(status?.claudeFolder ?? '', home)
  const path = typed ?? claudeFolder
  const report = outcome && 'report' in outcome ? outcome.report : undefined

  const submit = (event: SubmitEvent): void => {
    event.preventDefault()
    if (!status?.importing) run(() => runImport(typedPath(path, home)))
  }

  return (
    <Dialog title={t('Import from Claude Code')} wide onClose={close}>
      <form className="dialog-form" onSubmit={submit}>
        <p className="muted">
          {rich(
            'Treeline copies the transcripts in a folder, or one {{extension}} file, and never changes them. Importing again adds only what is new.',
            { extension: <code>.jsonl</code> },
          )}
        </p>
        <FolderField
          value={path}

          error={outcome && 'fault' in outcome ? outcome.fault : undefined}
          onChange={(next) => {
            setTyped(next)
            forgetOutcome()
          }}
        />
        {status?.importing ? (
          <ImportProgress report={status.importing} />
        ) : (
          report && <ImportSummary report={report} />
        )}
        <footer className="actions">
          {report && (
            <Button
              variant="primary"
              onClick={() => {
                close()
                showView('archive')
              }}
            >
              {t('Browse the archive')}
            </Button>
          )}
          {status?.importing && (
            <ActionButton action={() => supervisor.call('import.cancel', {})}>
              {t('Cancel the import')}
            </ActionButton>
          )}
          <Button
            type="submit"
            variant={report ? undefined : 'primary'}
            pending={pending || Boolean(status?.importing)}
            data-autofocus
          >
            {t('Import')}
          </Button>
        </footer>
      </form>
      <div className="import-watch">
        <WatchSwitch />
        <p className="muted">
          {rich(
            'Sessions that it runs appear in the live tree, read-only, as they are written to {{folder}}.',
            { folder: <code>{claudeFolder}</code> },
          )}
        </p>
      </div>
    </Dialog>
  )
}
