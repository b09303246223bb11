import { useState, type ReactNode } from 'react'
import type { AgentId } from '#shared/ids'
import { coded } from '#shared/language/coded'
import type { RewindPart, RewindPreview, SkipReason } from '#shared/rewind'
import { runtimeTitle } from '#shared/runtimes'
import { oneLine } from '#shared/text'
import { shownText } from '#shared/transcript'
import { FormDialog } from '../../ui/Dialog'
import { Diff } from '../../ui/Diff'
import { Checkbox, ErrorText } from '../../ui/Field'
import { Fold } from '../../ui/Fold'
import { useAction } from '../../ui/hooks'
import { say, sayError, t } from '../../ui/language'
import { focusComposer } from '../../data/focus'
import { nameOf, sessionOf } from '../../data/overview/queries'
import { useOverview } from '../../data/overview/store'
import { supervisor } from '../../data/supervisor'
import { useQuery } from '../../data/use-query'
import { askToRewind, offerUndo, returnToComposer, useDestination, type Destination } from './store'

const MAX_LISTED = 200

const ACTIONS = {
  restore: { label: t('Will be changed back'), tone: 'neutral' },
  recreate: { label: t('Will be brought back'), tone: 'success' },
  delete: { label: t('Will be deleted'), tone: 'danger' },
}
const REASONS: Record<SkipReason, string> = {
  others: t('Skipped: someone else changed it'),
  shared: t('Skipped: another session may have changed it'),
  uncovered: t('Skipped: not in the checkpoints'),
}

/** The files whose boxes the user has changed. */
type Ticks = ReadonlyMap<string, boolean>

export function RewindDialog(): ReactNode {
  const destination = useDestination()
  return destination && <Rewind destination={destination} />
}

function Rewind({ destination }: { destination: Destination }): ReactNode {
  const { agentId: id } = destination
  const message = 'message' in destination ? destination.message : undefined
  const list = useQuery('checkpoints.list', message ? { id } : null)
  const checkpoint =
    'undo' in destination
      ? destination.undo
      : list.result?.find(({ agentId, seq }) => agentId === id && seq === message?.seq)?.id
  const [revision, setRevision] = useState(0)
  const { result: preview, fault } = useQuery(
    'checkpoints.preview',
    checkpoint ? { id, checkpoint } : null,
    revision,
  )
  const runtime = useOverview((overview) => sessionOf(overview, id)?.runtime ?? '')
  const [chosen, setChosen] = useState<Partial<Record<RewindPart, boolean>>>({})
  const [ticks, setTicks] = useState<Ticks>(new Map())
  const { run, pending, error } = useAction()

  const keep = preview?.changes.flatMap(({ path }) => (ticks.get(path) === false ? [path] : [])) ?? []
  const overwrite =
    preview?.skipped.flatMap(({ path, reason }) =>
      ticks.get(path) && reason !== 'uncovered' ? [path] : [],
    ) ?? []
  const can = {
    files: (preview?.changes.length ?? 0) + overwrite.length > keep.length,
    conversation: !!preview?.canRewindConversation,
  }
  const isOn = (part: RewindPart): boolean => can[part] && (chosen[part] ?? (preview?.only ?? part) === part)
  const close = (): void => askToRewind(null)
  const rewind = async (): Promise<void> => {
    if (!checkpoint || !preview) return
    const only = !isOn('files') ? 'conversation' : !isOn('conversation') ? 'files' : 'both'
    const result = await supervisor
      .call('checkpoints.rewind', { id, checkpoint, only, keep, overwrite, shown: preview.digest })
      .catch((failure: unknown) => {
        setRevision(revision + 1)
        // A file may be skipped now for an edit that nobody has agreed to lose.
        setTicks(new Map([...ticks].filter(([, isTicked]) => !isTicked)))
        throw failure
      })
    close()
    if (!message) return
    const returns = isOn('conversation') || !can.conversation
    offerUndo(id, t('Rewound'), result, returns ? returnToComposer(id, message) : undefined)
    focusComposer()
  }
  const choice = (part: RewindPart, label: string): ReactNode => (
    <Checkbox
      checked={isOn(part)}
      disabled={!can[part]}
      onChange={(on) => setChosen({ ...chosen, [part]: on })}
    >
      {label}
    </Checkbox>
  )
  const failure =
    fault ?? list.fault ?? (list.result && !checkpoint ? say(coded('checkpoint.none')) : undefined)

  return (
    <FormDialog
      wide
      title={message ? t('Rewind to before this message') : t('Undo the rewind')}
      submitLabel={message ? t('Rewind') : t('Undo')}
      pending={pending}
      disabled={!isOn('files') && !isOn('conversation')}
      onSubmit={() => run(rewind)}
      onClose={close}
    >
      {message && <blockquote className="rewind-message">{oneLine(shownText(message), 200)}</blockquote>}
      {!preview && !failure && <p className="muted">{t('Comparing the files…')}</p>}
      {preview && (
        <>
          <section className="stack">
            {choice('conversation', t('Take the conversation back'))}
            <p className="rewind-part caption">
              {can.conversation
                ? t('The agent forgets what came after. The transcript keeps it, folded.')
                : say(coded('rewind.filesOnly', { runtime: runtimeTitle(runtime) }))}
            </p>
          </section>
          <section className="stack">
            {choice('files', t('Restore the files'))}
            {checkpoint && (
              <Files
                key={preview.digest}
                preview={preview}
                at={{ id, checkpoint }}
                ticks={ticks}
                onTick={(path, isTicked) => setTicks(new Map(ticks).set(path, isTicked))}
              />
            )}
          </section>
          {preview.stops.length > 0 && <Stopped ids={preview.stops} />}
        </>
      )}
      <ErrorText>{failure ?? sayError(error)}</ErrorText>
    </FormDialog>
  )
}

interface At {
  id: AgentId
  checkpoint: string
}

interface FilesProps {
  preview: RewindPreview
  at: At
  ticks: Ticks
  onTick: (path: string, isTicked: boolean) => void
}

function Files({ preview, at, ticks, onTick }: FilesProps): ReactNode {
  const { changes, skipped, tooLarge, faults } = preview
  const changeRow = ({ path, action, isUnsure }: RewindPreview['changes'][number]): Row => {
    if (ticks.get(path) === false)
      return { path, isTicked: false, label: t('Stays as it is'), tone: 'neutral' }
    return { path, isTicked: true, isUnsure, ...ACTIONS[action] }
  }
  const skippedRow = ({ path, reason }: RewindPreview['skipped'][number]): Row => {
    const isTicked = reason === 'uncovered' ? undefined : (ticks.get(path) ?? false)
    return isTicked
      ? { path, isTicked, label: t('Will be changed back, whoever changed it'), tone: 'danger' }
      : { path, isTicked, label: REASONS[reason], tone: 'warning' }
  }
  const rows: Row[] = [
    ...changes.slice(0, MAX_LISTED).map(changeRow),
    ...skipped.slice(0, MAX_LISTED).map(skippedRow),
    ...tooLarge
      .slice(0, MAX_LISTED)
      .map((path) => ({ path, label: t('Too large for a checkpoint'), tone: 'warning' })),
  ]
  const unlisted = changes.length + skipped.length + tooLarge.length - rows.length
  return (
    <div className="rewind-part stack">
      {rows.length > 0 && (
        <ul className="rewind-files well" aria-label={t('What happens to each file')} tabIndex={0}>
          {rows.map((row) =>
            row.isTicked === undefined ? (
              <li key={`${row.path} ${row.label}`} className="row">
                <Outcome {...row} />
              </li>
            ) : (
              <li key={row.path} className="rewind-choice">
                <Checkbox
                  aria-label={t('Restore {{path}}', { path: row.path })}
                  checked={row.isTicked}
                  onChange={(isTicked) => onTick(row.path, isTicked)}
                />
                <Fold summary={<Outcome {...row} />}>
                  <FileDiff {...at} path={row.path} />
                </Fold>
              </li>
            ),
          )}
          {unlisted > 0 && <li className="muted">{say(coded('list.more', { count: unlisted }))}</li>}
        </ul>
      )}
      {changes.some(({ isUnsure }) => isUnsure) && (
        <p className="caption">
          {t(
            'Treeline cannot tell your edits to a marked file from the agent’s. Untick one that you worked on. Undo can bring it back later, too.',
          )}
        </p>
      )}
      {faults.map(say).map((fault) => (
        <p key={fault} className="toned verbatim" data-tone="warning">
          {fault}
        </p>
      ))}
      <p className="caption">
        {changes.length === 0 && ticks.size === 0 && faults.length === 0 && `${t('No file would change.')} `}
        {t('Commits stay, and so does what commands did to ignored files or outside the folder.')}
      </p>
    </div>
  )
}

interface Row {
  path: string
  label: string
  tone: string
  /** Undefined where there is no choice. */
  isTicked?: boolean
  isUnsure?: boolean
}

function Outcome({ path, label, tone, isUnsure }: Row): ReactNode {
  return (
    <>
      <code className="fill">{path}</code>
      {isUnsure && <span className="badge">{t('May hold your edits')}</span>}
      <span className="toned" data-tone={tone}>
        {label}
      </span>
    </>
  )
}

function FileDiff(params: At & { path: string }): ReactNode {
  const { result: diff, fault } = useQuery('checkpoints.diff', params)
  if (fault) return <ErrorText>{fault}</ErrorText>
  if (diff === undefined) return <p className="muted">{t('Comparing the files…')}</p>
  if (!diff?.includes('\n@@ '))
    return <p className="muted">{t('This change has no lines to show, or too many.')}</p>
  return <Diff diff={diff} path={params.path} />
}

function Stopped({ ids }: { ids: AgentId[] }): ReactNode {
  const names = useOverview((overview) =>
    say(ids.flatMap((id) => overview.agents.get(id) ?? []).map((agent) => nameOf(overview, agent))),
  )
  return (
    <p className="toned" data-tone="warning">
      {t('This stops the work of: {{names}}', { names })}
    </p>
  )
}
