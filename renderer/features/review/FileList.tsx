import { Check } from 'lucide-react'
import { memo, useEffect, useId, type KeyboardEvent, type ReactNode } from 'react'
import type { ListedFile } from '#shared/review'
import { Exact } from '../../ui/Code'
import { chordOf } from '../../ui/keys'
import { t } from '../../ui/language'
import type { Comment } from './comments'
import { CommentCount } from './FileChange'

const LETTERS = { added: 'A', modified: 'M', deleted: 'D', renamed: 'R' }
const TONES = { added: 'success', modified: 'neutral', deleted: 'danger', renamed: 'info' }
const PAGE_ROWS = 10

interface Props {
  files: readonly ListedFile[]
  current: number
  isViewed: (file: ListedFile) => boolean
  commentsOn: (file: ListedFile) => readonly Comment[]
  onShow: (index: number) => void
  onEnter: () => void
  onToggleViewed: () => void
}

export function FileList({
  files,
  current,
  isViewed,
  commentsOn,
  onShow,
  onEnter,
  onToggleViewed,
}: Props): ReactNode {
  const id = useId()
  useEffect(() => {
    document.getElementById(`${id}-${current}`)?.scrollIntoView({ block: 'nearest' })
  }, [id, current])

  const handleKey = (event: KeyboardEvent): void => {
    const chord = chordOf(event)
    const step = {
      arrowup: -1,
      arrowdown: 1,
      pageup: -PAGE_ROWS,
      pagedown: PAGE_ROWS,
      home: -files.length,
      end: files.length,
    }[chord]
    if (step) onShow(current + step)
    else if (chord === 'enter') onEnter()
    else if (chord === ' ') onToggleViewed()
    else return
    event.preventDefault()
  }

  return (
    <div
      ref={focusInNewDialog}
      className="changes-list"
      role="listbox"
      tabIndex={0}
      aria-label={t('Go to a file')}
      aria-activedescendant={`${id}-${current}`}
      onKeyDown={handleKey}
      onClick={({ target, currentTarget }) => {
        const index = [...currentTarget.children].findIndex((row) => row.contains(target as Node))
        if (index >= 0) onShow(index)
      }}
    >
      {files.map((file, index) => (
        <Row
          key={file.path}
          id={`${id}-${index}`}
          file={file}
          isCurrent={index === current}
          isViewed={isViewed(file)}
          comments={commentsOn(file)}
        />
      ))}
    </div>
  )
}

/** The files arrive after the dialog has opened. */
function focusInNewDialog(list: HTMLElement | null): void {
  if (list?.closest('.dialog') === document.activeElement) list.focus()
}

interface RowProps {
  id: string
  file: ListedFile
  isCurrent: boolean
  isViewed: boolean
  comments: readonly Comment[]
}

const Row = memo(function Row({
  id,
  file: { path, status },
  isCurrent,
  isViewed,
  comments,
}: RowProps): ReactNode {
  const cut = path.lastIndexOf('/')
  return (
    <div id={id} className="list-row row" role="option" aria-selected={isCurrent} title={path}>
      <span className="changes-status mono toned" data-tone={TONES[status]} aria-hidden>
        {LETTERS[status]}
      </span>
      <span className="truncate exact fill">
        <span className={isViewed ? 'muted' : undefined}>
          <Exact>{path.slice(cut + 1)}</Exact>
        </span>{' '}
        <span className="changes-folder muted">
          <Exact>{path.slice(0, Math.max(cut, 0))}</Exact>
        </span>
      </span>
      <CommentCount comments={comments} />
      {isViewed && (
        <Check size={13} className="toned" data-tone="success" role="img" aria-label={t('Viewed')} />
      )}
    </div>
  )
})
