import { Trash2 } from 'lucide-react'
import type { KeyboardEvent, ReactNode } from 'react'
import type { AgentId } from '#shared/ids'
import { ToolbarButton } from '../../ui/Button'
import { Exact } from '../../ui/Code'
import { DiffRow } from '../../ui/Diff'
import { TextArea } from '../../ui/Field'
import { t } from '../../ui/language'
import { placeOf, type Comment } from './comments'
import { removeComment, saveComment } from './review-drafts'

interface Props {
  agentId: AgentId
  comment: Comment
  /** For a comment that stands apart from its lines, which it then quotes. */
  heading?: string
  autoFocus?: boolean
  /** Moves the focus on, since the box may be about to go. */
  onLeave: () => void
}

/** A comment is saved as it is typed, and can be edited until it is sent. */
export function CommentBox({ agentId, comment, heading, autoFocus, onLeave }: Props): ReactNode {
  const place = placeOf(comment.lines, t)
  const remove = (): void => {
    onLeave()
    removeComment(agentId, comment)
  }
  const leave = comment.text.trim() ? onLeave : remove
  const handleKey = (event: KeyboardEvent): void => {
    if (event.key !== 'Escape' || event.nativeEvent.isComposing) return
    // Escape would otherwise also close the drawer or the dialog.
    event.preventDefault()
    leave()
  }

  return (
    <div className="changes-comment stack" onKeyDown={handleKey}>
      <div className="row muted">
        <span className="truncate fill" title={heading}>
          {heading && (
            <>
              <Exact>{heading}</Exact> ·{' '}
            </>
          )}
          {place}
        </span>
        <ToolbarButton icon={Trash2} label={t('Remove the comment')} onClick={remove} />
      </div>
      {heading && (
        <div className="diff mono">
          {comment.lines.map((line, index) => (
            <DiffRow key={index} line={line} tokens={undefined} />
          ))}
        </div>
      )}
      <TextArea
        className="input"
        autoFocus={autoFocus}
        aria-label={t('Comment on {{place}}', { place })}
        placeholder={t('Tell the agent what to change')}
        value={comment.text}
        onChange={(text) => saveComment(agentId, { ...comment, text })}
        onSend={leave}
      />
    </div>
  )
}
