import { FileCheck } from 'lucide-react'
import { useCallback, useRef, useState, type FocusEvent, type KeyboardEvent, type ReactNode } from 'react'
import type { AgentId } from '#shared/ids'
import type { ChangeList, ListedFile } from '#shared/review'
import { EmptyState } from '../../ui/EmptyState'
import { chordOf } from '../../ui/keys'
import { t } from '../../ui/language'
import type { Comment } from './comments'
import { FileChange } from './FileChange'
import { FileList } from './FileList'
import { RevertFile } from './RevertFile'
import { setViewed, useComments, useViewed } from './review-drafts'

const NO_COMMENTS: readonly Comment[] = []

interface Props {
  agentId: AgentId
  changes: ChangeList
  isSplit: boolean
  takesComments: boolean
  onReverted: () => void
}

/** The list of files beside their diffs, which it follows as they scroll. */
export function ChangedFiles({ agentId, changes, isSplit, takesComments, onReverted }: Props): ReactNode {
  // Nothing moves while a comment is being written.
  const [held, setHeld] = useState<ChangeList>()
  const { files, total } = held ?? changes
  const [currentPath, setCurrentPath] = useState<string>()
  const current = Math.max(
    files.findIndex(({ path }) => path === currentPath),
    0,
  )
  const isViewed = useViewed(agentId)
  const comments = useComments(agentId)
  const bodyRef = useRef<HTMLUListElement>(null)
  /** The last files cannot reach the top, so only the user's own scrolling says which file is current. */
  const followsScroll = useRef(false)
  const { folder } = changes
  const revertButton = useCallback(
    (file: ListedFile) => <RevertFile agentId={agentId} folder={folder} file={file} onDone={onReverted} />,
    [agentId, folder, onReverted],
  )

  if (total === 0) {
    return (
      <EmptyState icon={FileCheck} title={t('No changes')}>
        {t('Files that are edited, added or deleted will be listed here.')}
      </EmptyState>
    )
  }

  const commentsOn = (file: ListedFile): readonly Comment[] => {
    const own = comments.filter(({ path }) => path === file.path)
    return own.length > 0 ? own : NO_COMMENTS
  }
  const items = (): Element[] => [...(bodyRef.current?.children ?? [])]
  const show = (wanted: number): number => {
    const index = Math.min(Math.max(wanted, 0), files.length - 1)
    followsScroll.current = false
    setCurrentPath(files[index]?.path)
    items()[index]?.scrollIntoView({ block: 'start' })
    return index
  }
  const focusFile = (index: number): void =>
    items()[index]?.querySelector('button')?.focus({ preventScroll: true })
  const toggleViewed = (): number => {
    const file = files[current]
    if (!file) return current
    setViewed(agentId, file, !isViewed(file))
    const next = files.findIndex((each, index) => index > current && !isViewed(each))
    return show(isViewed(file) || next < 0 ? current : next)
  }

  const handleKey = (event: KeyboardEvent): void => {
    if (isComment(event.target)) return
    const chord = chordOf(event)
    const step = { 'alt+arrowup': -1, 'alt+arrowdown': 1 }[chord]
    if (!step && chord !== 'alt+m') return
    event.preventDefault()
    const index = step ? show(current + step) : toggleViewed()
    if (bodyRef.current?.contains(document.activeElement)) focusFile(index)
  }
  const handleFocus = ({ target }: FocusEvent): void => {
    setHeld(isComment(target) ? (held ?? changes) : undefined)
    const file = files[items().findIndex((item) => item.contains(target))]
    if (file) setCurrentPath(file.path)
  }
  const handleScroll = (): void => {
    if (!followsScroll.current) return
    const top = bodyRef.current?.getBoundingClientRect().top ?? 0
    setCurrentPath(files[items().findIndex((item) => item.getBoundingClientRect().bottom > top + 1)]?.path)
  }
  const follow = (): void => void (followsScroll.current = true)

  return (
    <div className="changes-files" onKeyDown={handleKey}>
      {files.length > 1 && (
        <FileList
          files={files}
          current={current}
          isViewed={isViewed}
          commentsOn={commentsOn}
          onShow={show}
          onEnter={() => focusFile(show(current))}
          onToggleViewed={toggleViewed}
        />
      )}
      <ul
        ref={bodyRef}
        className="changes-body"
        aria-label={t('Changed files')}
        onFocus={handleFocus}
        onBlur={() => document.hasFocus() && setHeld(undefined)}
        onScroll={handleScroll}
        onWheel={follow}
        onPointerDown={({ target, currentTarget }) => (followsScroll.current = target === currentTarget)}
        onTouchMove={follow}
      >
        {files.map((file) => (
          <li key={file.path}>
            <FileChange
              agentId={agentId}
              file={file}
              isSplit={isSplit}
              isViewed={isViewed(file)}
              comments={takesComments ? commentsOn(file) : undefined}
              actions={changes.hasCheckpoint ? revertButton : undefined}
            />
          </li>
        ))}
        {total > files.length && (
          <li className="muted">
            {t('And {{count}} more files.', { count: total - files.length, one: 'And 1 more file.' })}
          </li>
        )}
      </ul>
    </div>
  )
}

function isComment(target: EventTarget): boolean {
  return target instanceof HTMLTextAreaElement
}
