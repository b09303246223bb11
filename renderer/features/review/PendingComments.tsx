import { MessageSquare } from 'lucide-react'
import { useRef, useState, type ReactNode } from 'react'
import type { AgentId } from '#shared/ids'
import { Button, ToolbarButton } from '../../ui/Button'
import { useAction } from '../../ui/hooks'
import { t } from '../../ui/language'
import { recipientFor } from '../../data/overview/queries'
import { useOverview } from '../../data/overview/store'
import { supervisor } from '../../data/supervisor'
import { CommandError } from '../common/CommandError'
import { CommentBox } from './CommentBox'
import { inReadingOrder, reviewMessage } from './comments'
import { removeSent, useComments } from './review-drafts'

/** Lists the comments and sends them as one message, whatever has become of their files. */
export function PendingComments({ agentId }: { agentId: AgentId }): ReactNode {
  const comments = useComments(agentId)
  const written = comments.filter(({ text }) => text.trim())
  const [isListed, setIsListed] = useState(false)
  const [sentCount, setSentCount] = useState(0)
  const { run, pending, error } = useAction()
  const barRef = useRef<HTMLDivElement>(null)
  if (sentCount > 0 && written.length > 0 && !pending) setSentCount(0)
  if (written.length === 0 && sentCount === 0 && !(isListed && comments.length > 0)) return null

  const focusBar = (): void => barRef.current?.focus()
  const send = async (): Promise<void> => {
    const id = recipientFor(useOverview.getState(), agentId)
    await supervisor.call('agents.send', { id, text: reviewMessage(written, t) })
    focusBar()
    for (const comment of written) removeSent(agentId, comment)
    setSentCount(written.length)
    setIsListed(false)
  }

  return (
    <section className="changes-pending pane" aria-label={t('Unsent comments')}>
      {isListed && (
        <div className="changes-pending-list">
          {inReadingOrder(comments).map((comment) => (
            <CommentBox
              key={comment.id}
              agentId={agentId}
              comment={comment}
              heading={comment.path}
              onLeave={focusBar}
            />
          ))}
        </div>
      )}
      <div ref={barRef} className="changes-actions actions" tabIndex={-1}>
        <span className="muted small" role="status">
          {sentCount > 0 &&
            t('{{count}} comments were sent.', { count: sentCount, one: 'Your comment was sent.' })}
        </span>
        {sentCount === 0 && (
          <>
            <ToolbarButton
              icon={MessageSquare}
              aria-expanded={isListed}
              onClick={() => setIsListed(!isListed)}
            >
              {t('{{count}} unsent comments', { count: written.length, one: '1 unsent comment' })}
            </ToolbarButton>
            <Button
              className="button push"
              variant="primary"
              small
              disabled={written.length === 0}
              pending={pending}
              onClick={() => run(send)}
            >
              {t('Send to agent')}
            </Button>
          </>
        )}
        <CommandError error={error} />
      </div>
    </section>
  )
}
