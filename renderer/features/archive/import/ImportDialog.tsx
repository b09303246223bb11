import { Check, CircleStop, SearchX } from 'lucide-react'
import { useState, type ReactNode, type SubmitEvent } from 'react'
import type { ImportReport } from '#shared/archive'
import { Banner } from '../../../ui/Banner'
import { ActionButton, Button } from '../../../ui/Button'
import { Dialog } from '../../../ui/Dialog'
import { useAction } from '../../../ui/hooks'
import { rich, say, t } from '../../../ui/language'
import { shortPath, typedPath, withTilde } from '../../../ui/paths'
import { useHome } from '../../../data/machines'
import { closeDialog, showView } from '../../../data/navigation'
import { supervisor } from '../../../data/supervisor'
import { ConnectButton } from '../../common/ConnectButton'
import { FolderField } from '../../common/FolderField'
import { WatchSwitch } from './controls'
import { forgetOutcome, runImport, shareDone, useImport } from './store'

function close(): void {
  forgetOutcome()
  closeDialog()
}

export function ImportDialog(): ReactNode {
  const { status, outcome } = useImport()
  const home = useHome()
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
          )}{' '}
          {t('Once connected, you can answer their prompts from the inbox.')}
        </p>
        <ConnectButton />
      </div>
    </Dialog>
  )
}

function additions({ agents, messages, denials }: ImportReport): string {
  return [
    t('{{count}} subagents', { count: agents, one: '1 subagent' }),
    t('{{count}} messages', { count: messages, one: '1 message' }),
    t('{{count}} denials', { count: denials, one: '1 denial' }),
  ].join(', ')
}

function ImportProgress({ report }: { report: ImportReport }): ReactNode {
  const { bytesDone, bytesTotal, sessions } = report
  return (
    <div className="import-progress stack">
      <progress aria-label={t('Import')} value={bytesDone} max={bytesTotal || 1} />
      <p className="caption numeric">
        {bytesTotal
          ? `${t('{{count}} sessions', { count: sessions, one: '1 session' })}, ${additions(report)}`
          : t('Looking for transcripts…')}
        <span className="push">{shareDone(report)}</span>
      </p>
    </div>
  )
}

function ImportSummary({ report }: { report: ImportReport }): ReactNode {
  return (
    <>
      <ResultBanner report={report} />
      {report.problemCount > 0 && <Problems report={report} />}
    </>
  )
}

function ResultBanner({ report }: { report: ImportReport }): ReactNode {
  const { sessions, updated, unchanged, cancelled } = report
  if (cancelled) {
    return (
      <Banner
        tone="neutral"
        icon={CircleStop}
        title={t('Cancelled after {{count}} sessions.', {
          count: sessions,
          one: 'Cancelled after 1 session.',
        })}
      >
        {t('What was copied stays, and the next import completes it.')}
      </Banner>
    )
  }
  if (sessions + updated + unchanged === 0) {
    return <Banner tone="warning" icon={SearchX} title={t('No Claude Code session was found there.')} />
  }
  const hasAdded = sessions + updated > 0
  const title = updated
    ? t('Imported {{count}} sessions and updated {{updated}}.', {
        count: sessions,
        updated,
        one: 'Imported 1 session and updated {{updated}}.',
      })
    : t('Imported {{count}} sessions.', { count: sessions, one: 'Imported 1 session.' })
  return (
    <Banner tone="success" icon={Check} title={hasAdded ? title : t('Nothing is new.')}>
      {hasAdded && `${additions(report)}. `}
      {unchanged > 0 &&
        t('{{count}} sessions were here already.', { count: unchanged, one: '1 session was here already.' })}
    </Banner>
  )
}

function Problems({ report: { problems, problemCount, path: folder } }: { report: ImportReport }): ReactNode {
  const home = useHome()
  return (
    <div className="field">
      <h3 className="caption">
        {problems.length < problemCount
          ? t('{{count}} problems, the first {{shown}} shown. The rest was kept.', {
              count: problemCount,
              shown: problems.length,
            })
          : t('{{count}} problems. The rest was kept.', {
              count: problemCount,
              one: '1 problem. The rest was kept.',
            })}
      </h3>
      <ul className="import-problems well" aria-label={t('Problems')} tabIndex={0}>
        {problems.map(({ path, line, coded }, index) => (
          <li key={index} className="verbatim">
            <code>
              {shortPath(path, folder, home)}
              {line !== undefined && `:${line}`}
            </code>
            <p className="muted">{say(coded)}</p>
          </li>
        ))}
      </ul>
    </div>
  )
}
