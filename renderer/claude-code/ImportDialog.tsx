import { useState, type ReactNode, type SubmitEvent } from 'react'
import { supervisor } from '../connection/supervisor'
import { closeDialog, showView } from '../navigation/store'
import { FolderField } from '../new-session/FolderField'
import { useOverview } from '../overview/store'
import { ActionButton } from '../ui/ActionButton'
import { Button } from '../ui/Button'
import { Dialog } from '../ui/Dialog'
import { withTilde } from '../ui/paths'
import { useAction } from '../ui/use-action'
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
    if (!status?.importing) run(() => runImport(path.trim()))
  }

  return (
    <Dialog title="Import from Claude Code" wide onClose={close}>
      <form className="dialog-form" onSubmit={submit}>
        <p className="muted">
          Treeline copies the transcripts in a folder, or one <code>.jsonl</code> file, and never changes
          them. Importing again adds only what is new.
        </p>
        <FolderField
          value={path}
          recent={[]}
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
              Browse the archive
            </Button>
          )}
          {status?.importing && (
            <ActionButton action={() => supervisor.call('import.cancel', {})}>Cancel the import</ActionButton>
          )}
          <Button
            type="submit"
            variant={report ? undefined : 'primary'}
            pending={pending || Boolean(status?.importing)}
            data-autofocus
          >
            Import
          </Button>
        </footer>
      </form>
      <div className="import-watch">
        <WatchSwitch />
        <p className="muted">
          Sessions that it runs appear in the live tree, read-only, as they are written to{' '}
          <code>{claudeFolder}</code>.
        </p>
      </div>
    </Dialog>
  )
}
