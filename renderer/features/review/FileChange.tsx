import { ChevronRight, MessageSquare, Users } from 'lucide-react'
import { memo, useEffect, useRef, useState, type CSSProperties, type ReactNode, type RefObject } from 'react'
import type { AgentId } from '#shared/ids'
import { MAX_DIFF_LINES, MAX_DIFF_MEGABYTES, type ListedFile } from '#shared/review'
import { Exact } from '../../ui/Code'
import { LineCounts } from '../../ui/Diff'
import { Checkbox, ErrorText } from '../../ui/Field'
import { rich, t } from '../../ui/language'
import { useQuery } from '../../data/use-query'
import type { Comment } from './comments'
import { FileDiff } from './FileDiff'
import { setViewed } from './review-drafts'

/** A longer diff starts folded. It is mostly a generated file. */
const UNFOLDED_LINES = 400
/** A file that is only scrolled past is not fetched. */
const LINGER_MS = 60
const SHARED = t('Someone else may have changed it too')

interface Props {
  agentId: AgentId
  file: ListedFile
  isSplit?: boolean
  /** Without it, the file has no mark. */
  isViewed?: boolean
  /** Without them, its lines take none. */
  comments?: readonly Comment[]
  /** Buttons for its heading. */
  actions?: (file: ListedFile) => ReactNode
}

/** A file's heading, and its diff, which is fetched once it comes into sight. */
export const FileChange = memo(function FileChange(props: Props): ReactNode {
  const { agentId, file, isViewed, comments = [], actions } = props
  const { path, oldPath, status, lines } = file
  const size = lines ? lines.added + lines.removed : 0
  // The user's choice holds until the mark changes.
  const [choice, setChoice] = useState<{ isOpen: boolean; isViewed?: boolean }>()
  if (choice && choice.isViewed !== isViewed) setChoice(undefined)
  const isOpen = choice?.isOpen ?? (!isViewed && size > 0 && size <= UNFOLDED_LINES)
  const ref = useRef<HTMLDivElement>(null)
  // Folding a long file from its middle would otherwise land somewhere in the files after it.
  const keepInSight = (): void => {
    if (isOpen) requestAnimationFrame(() => ref.current?.scrollIntoView({ block: 'nearest' }))
  }

  return (
    <div ref={ref} className="changes-file">
      <div className="changes-file-head row">
        <button
          type="button"
          className="fold-toggle row list-row"
          aria-expanded={isOpen}
          onClick={() => {
            setChoice({ isOpen: !isOpen, isViewed })
            keepInSight()
          }}
        >
          <ChevronRight size={13} className="fold-chevron" />
          <span className="mono exact truncate" title={path}>
            <Exact>{path}</Exact>
          </span>
          {status !== 'modified' && <span className="badge changes-roomy">{t(status)}</span>}
          {file.isShared && (
            <span className="row" role="img" aria-label={SHARED} title={SHARED}>
              <Users size={13} className="toned" data-tone="warning" />
            </span>
          )}
          <CommentCount comments={comments} />
          {lines ? <LineCounts {...lines} /> : <span className="muted push">{t('binary or large')}</span>}
        </button>
        {actions?.(file)}
        {isViewed !== undefined && (
          <Checkbox
            checked={isViewed}
            onChange={(isChecked) => {
              setViewed(agentId, file, isChecked)
              if (isChecked) keepInSight()
            }}
          >
            {t('Viewed')}
          </Checkbox>
        )}
      </div>
      {isOpen && (
        <div className="changes-file-body stack">
          {oldPath && (
            <p className="muted verbatim">{rich('Was {{path}}', { path: <Exact>{oldPath}</Exact> })}</p>
          )}
          {!lines ? (
            <p className="muted">
              {t('Not shown: the file is binary, or over {{limit}} MB.', { limit: MAX_DIFF_MEGABYTES })}
            </p>
          ) : size === 0 ? (
            <p className="muted">{t('No line changed.')}</p>
          ) : (
            <LazyDiff {...props} size={size} />
          )}
        </div>
      )}
    </div>
  )
})

export function CommentCount({ comments }: { comments: readonly Comment[] }): ReactNode {
  const count = comments.filter(({ text }) => text.trim()).length
  if (count === 0) return null
  return (
    <span
      className="badge icon-badge"
      role="img"
      aria-label={t('{{count}} unsent comments', { count, one: '1 unsent comment' })}
    >
      <MessageSquare size={10} />
      {count}
    </span>
  )
}

function LazyDiff({ agentId, file, isSplit = false, comments, size }: Props & { size: number }): ReactNode {
  const { path, oldPath } = file
  const hasTwoSides = file.status !== 'added' && file.status !== 'deleted'
  const ref = useRef<HTMLDivElement>(null)
  const version = useWhenInSight(ref, file.version)
  const { result: diff, fault } = useQuery(
    'changes.diff',
    version ? { id: agentId, path, oldPath } : null,
    version,
  )

  return (
    <div ref={ref}>
      {diff === null ? (
        <p className="muted">
          {t('Not shown: the diff is over {{count}} lines.', { count: MAX_DIFF_LINES })}
        </p>
      ) : diff !== undefined ? (
        <FileDiff
          agentId={agentId}
          path={path}
          diff={diff}
          isSplit={isSplit && hasTwoSides}
          comments={comments}
        />
      ) : fault ? (
        <ErrorText>{fault}</ErrorText>
      ) : (
        <div className="diff changes-placeholder" style={{ '--lines': size } as CSSProperties} aria-busy />
      )}
    </div>
  )
}

/** The value as it was when the element was last in sight. Undefined until it first is. */
function useWhenInSight(ref: RefObject<HTMLElement | null>, value: string): string | undefined {
  const [seen, setSeen] = useState<string>()
  useEffect(() => {
    if (!ref.current || seen === value) return
    let timer: ReturnType<typeof setTimeout> | undefined
    const observer = new IntersectionObserver((entries) => {
      clearTimeout(timer)
      if (entries.at(-1)?.isIntersecting) timer = setTimeout(() => setSeen(value), LINGER_MS)
    })
    observer.observe(ref.current)
    return () => {
      clearTimeout(timer)
      observer.disconnect()
    }
  }, [ref, value, seen])
  return seen
}
