import { useMemo, useState, type ReactNode } from 'react'
import type { AgentId } from '#shared/ids'
import { MAX_DIFF_LINES, MAX_DIFF_MEGABYTES, type ChangedFile } from '#shared/review'
import { useQuery } from '../../data/use-query'
import { language, rich, t } from '../../ui/language'
import { Exact } from '../../ui/Code'
import { DiffRow, LineCounts } from '../../ui/Diff'
import { diffLines } from '../../ui/diff-lines'
import { ErrorText } from '../../ui/ErrorText'
import { Fold } from '../../ui/Fold'
import { useHighlightedDiff } from '../../ui/highlight/use-highlighted-diff'
import { CommentForm, placeOf } from './CommentForm'

interface Props {
  agentId: AgentId
  file: ChangedFile
  revision: number
  readOnly: boolean
}

export function FileChange(props: Props): ReactNode {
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

function FileDiff({ agentId, file: { path, oldPath }, revision, readOnly }: Props): ReactNode {
  const { result: diff, fault } = useQuery('changes.diff', { id: agentId, path, oldPath }, revision)
  // The diff holds still under a comment, so that the line cannot move while the user writes.
  const [comment, setComment] = useState<{ diff: string; index: number }>()
  const [sentPlace, setSentPlace] = useState<string>()
  const shown = comment?.diff ?? diff
  const lines = useMemo(() => (shown ? diffLines(shown) : []), [shown])
  const tokens = useHighlightedDiff(lines, path)

  if (shown === null)
    return (
      <p className="muted">
        {t('Not shown: the diff is over {{limit}} lines.', {
          limit: MAX_DIFF_LINES.toLocaleString(language),
        })}
      </p>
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
