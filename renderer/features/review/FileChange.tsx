import { useMemo, useState, type KeyboardEvent, type ReactNode } from 'react'
import type { AgentId } from '#shared/ids'
import { MAX_DIFF_LINES, MAX_DIFF_MEGABYTES, type ChangedFile } from '#shared/review'
import { oneLine } from '#shared/text'
import { Button, ToolbarButton } from '../../ui/Button'
import { Exact } from '../../ui/Code'
import { diffLines, type DiffLine } from '../../ui/diff-lines'
import { DiffRow, LineCounts, useHighlightedDiff } from '../../ui/Diff'
import { useDraft } from '../../ui/drafts'
import { ErrorText, TextArea } from '../../ui/Field'
import { Fold } from '../../ui/Fold'
import { useAction } from '../../ui/hooks'
import { rich, t } from '../../ui/language'
import { recipientFor } from '../../data/overview/queries'
import { useOverview } from '../../data/overview/store'
import { supervisor } from '../../data/supervisor'
import { useQuery } from '../../data/use-query'
import { CommandError } from '../common/CommandError'

interface FileChangeProps {
  agentId: AgentId
  file: ChangedFile
  revision: number
  readOnly: boolean
}

export function FileChange(props: FileChangeProps): ReactNode {
  const { path, oldPath, status, lines } = props.file
  const summary = (
    <>
      <span className="mono exact truncate" title={path}>
        <Exact>{path}</Exact>
      </span>
      {status !== 'modified' && <span className="badge">{t(status)}</span>}
      {lines ? <LineCounts {...lines} /> : <span className="muted push">{t('binary or large')}</span>}
    </>
  )
  return (
    <Fold id={`${props.agentId} ${path}`} summary={summary}>
      {oldPath && (
        <p className="muted verbatim">{rich('Was {{path}}', { path: <Exact>{oldPath}</Exact> })}</p>
      )}
      {!lines ? (
        <p className="muted">
          {t('Not shown: the file is binary, or over {{limit}} MB.', { limit: MAX_DIFF_MEGABYTES })}
        </p>
      ) : lines.added + lines.removed === 0 ? (
        <p className="muted">{t('No line changed.')}</p>
      ) : (
        <FileDiff {...props} />
      )}
    </Fold>
  )
}

function FileDiff({ agentId, file: { path, oldPath }, revision, readOnly }: FileChangeProps): ReactNode {
  const { result: diff, fault } = useQuery('changes.diff', { id: agentId, path, oldPath }, revision)
  // The diff is frozen while a comment is being written, so that its line cannot move.
  const [comment, setComment] = useState<{ diff: string; index: number }>()
  const [sentPlace, setSentPlace] = useState<string>()
  const shown = comment?.diff ?? diff
  const lines = useMemo(() => (shown ? diffLines(shown) : []), [shown])
  const tokens = useHighlightedDiff(lines, path)

  if (shown === null)
    return (
      <p className="muted">{t('Not shown: the diff is over {{count}} lines.', { count: MAX_DIFF_LINES })}</p>
    )
  if (shown === undefined) return <ErrorText>{fault}</ErrorText>
  return (
    <>
      <div className="diff mono">
        {lines.map((line, index) => (
          <div key={index}>
            <DiffRow
              line={line}
              tokens={tokens[index]}
              gutter={
                readOnly || line.number === undefined ? undefined : (
                  <button
                    type="button"
                    className="diff-number"
                    aria-label={t('Comment on {{place}}', { place: placeOf(line) })}
                    title={t('Comment on this line')}
                    onClick={() => {
                      setComment({ diff: shown, index })
                      setSentPlace(undefined)
                    }}
                  >
                    {line.number}
                  </button>
                )
              }
            />
            {comment?.index === index && (
              <CommentForm
                agentId={agentId}
                path={path}
                line={line}
                onClose={(wasSent) => {
                  setComment(undefined)
                  if (wasSent) setSentPlace(placeOf(line))
                }}
              />
            )}
          </div>
        ))}
      </div>
      <p className="muted" role="status">
        {sentPlace && t('Your comment on {{place}} was sent.', { place: sentPlace })}
      </p>
    </>
  )
}

const QUOTED_CHARACTERS = 300

interface CommentFormProps {
  agentId: AgentId
  path: string
  line: DiffLine
  onClose: (wasSent: boolean) => void
}

function placeOf({ kind, number = 0 }: DiffLine): string {
  return t(kind === 'removed' ? 'removed line {{number}}' : 'line {{number}}', { number })
}

/** In a message, "@name" attaches a file or calls an agent. A file's own text must do neither, so it gets a wide @. */
function quoted(text: string): string {
  return text.replace(/(?<![\p{L}\p{N}/])@/gu, '＠')
}

function CommentForm({ agentId, path, line, onClose }: CommentFormProps): ReactNode {
  const place = placeOf(line)
  const draft = useDraft(`comment ${agentId} ${place} ${path}`)
  const { run, pending, error } = useAction()
  const [opener] = useState(document.activeElement)

  const close = (wasSent: boolean): void => {
    if (opener instanceof HTMLElement) opener.focus()
    onClose(wasSent)
  }
  const send = (): void => {
    if (!draft.text.trim()) return
    const subject = quoted(
      `${t('About {{place}} of {{path}}:', { place, path })}\n> ${oneLine(line.text, QUOTED_CHARACTERS)}`,
    )
    run(async () => {
      await supervisor.call('agents.send', {
        id: recipientFor(useOverview.getState(), agentId),
        text: `${subject}\n\n${draft.text}`,
      })
      draft.clearSent()
      close(true)
    })
  }
  const handleKey = (event: KeyboardEvent): void => {
    if (event.key !== 'Escape' || event.nativeEvent.isComposing) return
    // Escape would otherwise also close the drawer or the dialog.
    event.preventDefault()
    close(false)
  }

  return (
    <div className="changes-comment stack" onKeyDown={handleKey}>
      <TextArea
        className="input"
        autoFocus
        aria-label={t('Comment on {{place}}', { place })}
        placeholder={t('Tell the agent what to change')}
        value={draft.text}
        onChange={draft.setText}
        onSend={send}
      />
      <CommandError error={error} />
      <div className="actions">
        <ToolbarButton onClick={() => close(false)}>{t('Cancel')}</ToolbarButton>
        <Button variant="primary" small disabled={!draft.text.trim()} pending={pending} onClick={send}>
          {t('Send to agent')}
        </Button>
      </div>
    </div>
  )
}
