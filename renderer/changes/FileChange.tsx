import { useMemo, useState, type ReactNode } from 'react'
import type { AgentId } from '#shared/ids'
import { MAX_DIFF_LINES, MAX_DIFF_MEGABYTES, type ChangedFile } from '#shared/review'
import { plural } from '#shared/text'
import { useQuery } from '../connection/use-query'
import { Exact } from '../ui/Code'
import { diffLines, type DiffLine } from '../ui/diff-lines'
import { ErrorText } from '../ui/ErrorText'
import { Fold } from '../ui/Fold'
import { CommentForm, placeOf } from './CommentForm'

const SIGNS: Record<DiffLine['kind'], string> = { added: '+', removed: '−', context: '', note: '' }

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
      {status !== 'modified' && <span className="badge">{status}</span>}
      {lines ? (
        <>
          <span className="toned numeric push" data-tone="success">
            +{lines.added}
          </span>
          <span className="toned numeric" data-tone="danger">
            −{lines.removed}
          </span>
        </>
      ) : (
        <span className="muted push">binary or large</span>
      )}
    </>
  )
  return (
    <Fold summary={summary}>
      {oldPath && (
        <p className="muted verbatim">
          Was <Exact>{oldPath}</Exact>
        </p>
      )}
      {!lines ? (
        <p className="muted">Not shown: the file is binary, or over {MAX_DIFF_MEGABYTES} MB.</p>
      ) : lines.added + lines.removed === 0 ? (
        <p className="muted">No line changed.</p>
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

  if (shown === null)
    return <p className="muted">Not shown: the diff is over {plural(MAX_DIFF_LINES, 'line')}.</p>
  if (shown === undefined) return <ErrorText>{fault}</ErrorText>
  return (
    <>
      <div className="diff mono">
        {lines.map((line, index) => (
          <div key={index}>
            <div className="diff-line" data-kind={line.kind}>
              {readOnly || line.number === undefined ? (
                <span className="diff-number">{line.number}</span>
              ) : (
                <button
                  type="button"
                  className="diff-number"
                  aria-label={`Comment on ${placeOf(line)}`}
                  title="Comment on this line"
                  onClick={() => {
                    setComment({ diff: shown, index })
                    setSentPlace(undefined)
                  }}
                >
                  {line.number}
                </button>
              )}
              <span className="diff-sign">{SIGNS[line.kind]}</span>
              <span className="exact verbatim">
                <Exact>{line.text}</Exact>
              </span>
            </div>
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
        {sentPlace && `Your comment on ${sentPlace} was sent.`}
      </p>
    </>
  )
}
