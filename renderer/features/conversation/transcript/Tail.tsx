import { Paperclip } from 'lucide-react'
import type { ReactNode } from 'react'
import type { PendingMessage } from '#shared/protocol'
import type { AgentId } from '#shared/ids'
import type { Item } from '#shared/inbox'
import type { Phrase } from '#shared/language/translator'
import { hasEnded, type Agent } from '#shared/sessions'
import { openCalls } from '#shared/transcript'
import { Button } from '../../../ui/Button'
import { changeDraft, useDraft } from '../../../ui/drafts'
import { useAction, useActivity, type Action } from '../../../ui/hooks'
import { STATE_LABELS } from '../../../ui/labels'
import { t } from '../../../ui/language'
import { StateIcon } from '../../../ui/StateIcon'
import { focusComposer } from '../../../data/focus'
import { sessionOf } from '../../../data/overview/queries'
import { useAgent, useOverview } from '../../../data/overview/store'
import { supervisor } from '../../../data/supervisor'
import { restoreAttachments } from '../../common/attachments/use-attachments'
import { CommandError } from '../../common/CommandError'
import { useTranscript } from './store'

/** The end of the transcript: the agent's current activity and its unread messages. */
export function Tail({ agentId }: { agentId: AgentId }): ReactNode {
  const agent = useAgent(agentId)
  const hasOpenCalls = useTranscript(agentId, ({ entries }) => openCalls(entries).length > 0)
  const isBusy = agent !== undefined && !hasEnded(agent.state)

  return (
    <>
      {isBusy && !hasOpenCalls && <ActivityLine agent={agent} />}
      <PendingMessages agentId={agentId} />
    </>
  )
}

function ActivityLine({ agent }: { agent: Agent }): ReactNode {
  const activity = useActivity(agent)
  return (
    <p className="notice muted">
      <StateIcon state={agent.state} />
      <span className="truncate">{activity || STATE_LABELS[agent.state]}</span>
    </p>
  )
}

/** The user's messages that the agent has not read, which they can still take back. */
function PendingMessages({ agentId }: { agentId: AgentId }): ReactNode {
  const messages = useTranscript(agentId, ({ pending }) => pending)
  const awaited = useTranscript(agentId, ({ items }) =>
    [...items.values()].find(
      ({ status, type }) => status === 'open' && ['permission', 'question', 'plan'].includes(type),
    ),
  )
  // Kept in the parent, so that an error still shows after its message has left the queue.
  const action = useAction()
  return (
    <>
      {messages?.map((message) => (
        <Pending key={message.id} agentId={agentId} message={message} awaited={awaited} action={action} />
      ))}
      <CommandError error={action.error} />
    </>
  )
}

interface Props {
  agentId: AgentId
  message: PendingMessage
  /** The open item that must be answered before the agent reads any message. */
  awaited: Item | undefined
  action: Action
}

function Pending({ agentId, message, awaited, action: { run, pending } }: Props): ReactNode {
  const { text, attachments } = message
  const agent = useAgent(agentId)
  const isOwn = useOverview((overview) => sessionOf(overview, agentId)?.capabilities.modelRequests === true)
  // The prompt of a session that could not start stays queued, but nothing will read it.
  const status = agent && hasEnded(agent.state) ? 'unsent' : message.status
  const target = { id: agentId, messageId: message.id }
  // The message must not displace an answer that the user has begun on the card.
  const isBegun = useDraft(awaited?.id ?? '').text !== ''
  const canAnswer =
    status === 'queued' && awaited && awaited.kind !== 'permission' && attachments.length === 0 && !isBegun

  const edit = async (): Promise<void> => {
    const files = attachments.length > 0 ? await supervisor.call('messages.attachments', target) : []
    await supervisor.call('messages.withdraw', target)
    changeDraft(agentId, (draft) => [text, draft].filter(Boolean).join('\n\n'))
    restoreAttachments(agentId, files)
    focusComposer()
  }
  const offer = (label: Phrase, work: () => Promise<unknown>, variant: 'primary' | 'quiet'): ReactNode => (
    <Button small variant={variant} pending={pending} onClick={() => run(work)}>
      {t(label)}
    </Button>
  )

  return (
    <article className="message stack panel" data-origin={status}>
      <p className="message-head caption">{t(headingOf(status, awaited, isOwn))}</p>
      {text && <p className="verbatim">{text}</p>}
      {attachments.length > 0 && (
        <p className="notice caption">
          <Paperclip size={13} /> <span className="verbatim">{attachments.join(', ')}</span>
        </p>
      )}
      <div className="actions">
        {canAnswer &&
          offer(
            awaited.kind === 'plan' ? 'Send as changes to the plan' : 'Send as the answer',
            () => supervisor.call('messages.answer', { ...target, itemId: awaited.id }),
            'primary',
          )}
        {status === 'unsent' &&
          offer('Send now', () => supervisor.call('messages.resend', target), 'primary')}
        {status !== 'offered' && offer('Edit', edit, 'quiet')}
        {status !== 'offered' &&
          offer('Withdraw', () => supervisor.call('messages.withdraw', target), 'quiet')}
      </div>
    </article>
  )
}

function headingOf(status: PendingMessage['status'], awaited: Item | undefined, isOwn: boolean): Phrase {
  if (status === 'unsent') return 'Not sent: the agent ended before it read this'
  // An outside agent that has not been offered it may take nothing until its turn is over.
  if (status === 'queued' && !isOwn) return 'Queued until the agent takes it, which may be after its turn'
  return awaited ? 'Queued until you answer the agent' : 'Queued until the agent’s next step'
}
