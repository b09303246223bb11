import { ArrowRight, ArrowUp } from 'lucide-react'
import type { ReactNode } from 'react'
import type { AgentId } from '#shared/ids'
import type { Agent, Session } from '#shared/sessions'
import type { FeedMessage } from '#shared/teams'
import { head } from '#shared/text'
import { Age } from '../../../ui/Age'
import { Button } from '../../../ui/Button'
import { useDraft } from '../../../ui/drafts'
import { TextArea } from '../../../ui/Field'
import { t } from '../../../ui/language'
import { Markdown } from '../../../ui/Markdown'
import { Select } from '../../../ui/Select'
import { useAgent } from '../../../data/overview/store'
import { AgentLink } from '../../common/AgentLink'
import { SendNotices } from '../composer/SendNotices'
import { useMessage } from '../composer/use-message'
import { useFollowEnd } from '../use-follow-end'
import { handleOf } from './board'

/** The whole of a longer message is in its recipient's transcript. */
const SHOWN_CHARS = 600

interface Props {
  session: Session
  members: readonly Agent[]
}

export function MessageFeed({ messages, ...team }: Props & { messages: readonly FeedMessage[] }): ReactNode {
  const { scrollRef, contentRef } = useFollowEnd(messages.length)
  const lead = useAgent(team.session.leadId)
  return (
    <section className="team-messages pane" aria-label={t('Messages')}>
      <header className="row">
        <h3 className="caption">{t('Messages')}</h3>
      </header>
      <div ref={scrollRef} className="team-scroller" tabIndex={0}>
        <div ref={contentRef}>
          {messages.map(({ id, from, to, text, at }) => (
            <article key={id} className="team-message">
              <p className="row muted">
                <Participant id={from} />
                <ArrowRight size={11} role="img" aria-label={t('to')} />
                <Participant id={to} />
                <Age since={at} />
              </p>
              <Markdown>{text.length > SHOWN_CHARS ? `${head(text, SHOWN_CHARS)}…` : text}</Markdown>
            </article>
          ))}
          {messages.length === 0 && <p className="muted">{t('No messages yet.')}</p>}
        </div>
      </div>
      {lead && <MessageForm lead={lead} {...team} />}
    </section>
  )
}

function Participant({ id }: { id: AgentId | null }): ReactNode {
  const agent = useAgent(id)
  if (!id) return <strong>{t('You')}</strong>
  return agent && <AgentLink id={id}>{handleOf(agent)}</AgentLink>
}

function MessageForm({ session, lead, members }: Props & { lead: Agent }): ReactNode {
  // The recipient is saved with the draft, or a restored draft would be addressed to the lead.
  const chosen = useDraft(`team ${lead.id} recipient`)
  const recipient = members.find(({ id }) => id === chosen.text) ?? lead
  const message = useMessage(recipient, session, `team ${lead.id}`)
  const { draft, canSend, send, pending } = message

  return (
    <footer className="stack">
      <SendNotices message={message} />
      <div className="team-composer input">
        <Select
          quiet
          aria-label={t('Recipient')}
          value={recipient.id}
          choices={members.map((member) => ({
            value: member.id,
            label: t('To {{name}}', { name: handleOf(member) }),
          }))}
          onChange={chosen.setText}
        />
        <TextArea
          aria-label={t('Write to a member')}
          placeholder={t('Write a message')}
          value={draft.text}
          onChange={draft.setText}
          onSend={send}
        />
        <Button
          variant="primary"
          small
          icon={ArrowUp}
          label={t('Send to the member')}
          disabled={!canSend}
          pending={pending}
          onClick={send}
        />
      </div>
    </footer>
  )
}
