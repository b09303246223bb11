import {
  Fragment,
  memo,
  useEffect,
  useMemo,
  useRef,
  useState,
  type KeyboardEvent,
  type MouseEvent,
  type ReactNode,
} from 'react'
import type { AgentId } from '#shared/ids'
import { diffLines, sideBySide, type DiffLine } from '../../ui/diff-lines'
import { DiffRow, useHighlightedDiff } from '../../ui/Diff'
import type { Token } from '../../ui/highlight/tokenize'
import { chordOf } from '../../ui/keys'
import { t } from '../../ui/language'
import { CommentBox } from './CommentBox'
import { findPassage, passageOf, placeOf, type Comment } from './comments'
import { removeComment, saveComment } from './review-drafts'

interface Props {
  agentId: AgentId
  path: string
  diff: string
  isSplit: boolean
  /** Undefined where the agent takes none. */
  comments: readonly Comment[] | undefined
}

/** Indexes of lines. `head` has the focus, and Shift moves it away from `anchor`. */
interface Selection {
  anchor: number
  head: number
}

const LINE_BUTTON = 'button[data-line]'

/** One file's diff. It is a single stop for Tab, and the arrows move among its lines. */
export function FileDiff({ agentId, path, diff, isSplit, comments }: Props): ReactNode {
  const lines = useMemo(() => diffLines(diff), [diff])
  const tokens = useHighlightedDiff(lines, path)
  const rows = useMemo(
    () => (isSplit ? sideBySide(lines) : lines.map((_, index) => [index])),
    [lines, isSplit],
  )
  const placed = useMemo(
    () => (comments ?? []).map((comment) => ({ comment, start: findPassage(lines, comment) })),
    [comments, lines],
  )
  const [selection, setSelection] = useState<Selection>()
  const [newId, setNewId] = useState<string>()
  const ref = useRef<HTMLDivElement>(null)
  const { anchor, head } = selection && lines[selection.head]?.number ? selection : { anchor: 0, head: 0 }

  // The agent is told where the lines are now.
  useEffect(() => {
    for (const { comment, start } of placed) {
      if (start !== undefined && lines[start]?.number !== comment.lines[0]?.number)
        saveComment(agentId, { ...comment, ...passageOf(lines, start, start + comment.lines.length - 1) })
    }
  }, [agentId, placed, lines])

  const focusLine = (index: number): void =>
    ref.current?.querySelector<HTMLElement>(`[data-line="${index}"]`)?.focus()

  const handleKey = (event: KeyboardEvent): void => {
    const step = { arrowup: -1, arrowdown: 1 }[chordOf(event)]
    const index = lineAt(event.target)
    if (!step || index === undefined) return
    event.preventDefault()
    let next = index + step
    while (lines[next]?.kind === 'note') next += step
    if (!lines[next]) return
    setSelection({ anchor: event.shiftKey ? anchor : next, head: next })
    focusLine(next)
  }

  const handleClick = (event: MouseEvent): void => {
    const index = lineAt(event.target)
    if (index === undefined) return
    const isByKey = event.detail === 0
    const other = selection && (event.shiftKey || (isByKey && index === head)) ? anchor : index
    const [from, to] = [Math.min(other, index), Math.max(other, index)]
    for (const comment of comments ?? []) if (!comment.text) removeComment(agentId, comment)
    const id = crypto.getRandomValues(new Uint32Array(2)).join('-')
    saveComment(agentId, { id, path, text: '', ...passageOf(lines, from, to) })
    setSelection({ anchor: other, head: index })
    setNewId(id)
  }

  const boxOf = (comment: Comment, end: number | undefined): ReactNode => (
    <CommentBox
      key={comment.id}
      agentId={agentId}
      comment={comment}
      heading={end === undefined ? t('The lines have changed since') : undefined}
      autoFocus={comment.id === newId}
      onLeave={() => {
        setSelection({ anchor: end ?? 0, head: end ?? 0 })
        focusLine(end ?? 0)
      }}
    />
  )
  const ends = placed.map(({ comment, start }) => ({
    comment,
    end: start === undefined ? start : start + comment.lines.length - 1,
  }))

  return (
    <div
      ref={ref}
      className="diff mono"
      data-split={isSplit ? '' : undefined}
      onKeyDown={handleKey}
      onClick={handleClick}
      onFocus={({ target }) => target.matches('textarea') && setNewId(undefined)}
    >
      {ends.map(({ comment, end }) => end === undefined && boxOf(comment, end))}
      {rows.map((row, rowIndex) => (
        <Fragment key={rowIndex}>
          {row.map((index, side) => {
            const line = index === undefined ? undefined : lines[index]
            if (index === undefined || !line) return <div key={side} className="diff-gap" />
            // A line that both sides have is chosen on the right.
            const isCopy = side === 0 && row[1] === index
            return (
              <Line
                key={side}
                line={line}
                tokens={tokens[index]}
                number={isCopy ? line.oldNumber : line.number}
                index={comments && !isCopy && line.kind !== 'note' ? index : undefined}
                isCurrent={index === head}
                isSelected={
                  anchor !== head && index >= Math.min(anchor, head) && index <= Math.max(anchor, head)
                }
              />
            )
          })}
          {ends.map(({ comment, end }) => end !== undefined && row.includes(end) && boxOf(comment, end))}
        </Fragment>
      ))}
    </div>
  )
}

function lineAt(target: EventTarget): number | undefined {
  return target instanceof HTMLElement && target.matches(LINE_BUTTON)
    ? Number(target.dataset.line)
    : undefined
}

interface LineProps {
  line: DiffLine
  tokens: Token[] | undefined
  number: number | undefined
  /** Undefined for a line that takes no comment. */
  index: number | undefined
  isCurrent: boolean
  isSelected: boolean
}

const Line = memo(function Line({
  line,
  tokens,
  number,
  index,
  isCurrent,
  isSelected,
}: LineProps): ReactNode {
  const gutter =
    index === undefined ? (
      <span className="diff-number" aria-hidden>
        {number}
      </span>
    ) : (
      <button
        type="button"
        className="diff-number"
        data-line={index}
        data-selected={isSelected ? '' : undefined}
        tabIndex={isCurrent ? 0 : -1}
        aria-label={t('Comment on {{place}}', { place: placeOf([line], t) })}
        title={t('Comment on this line. With Shift, on several.')}
      >
        {number}
      </button>
    )
  return <DiffRow line={line} tokens={tokens} gutter={gutter} />
})
