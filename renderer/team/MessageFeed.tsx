import { ArrowRight, ArrowUp } from 'lucide-react'
import type { ReactNode } from 'react'
import type { AgentId } from '#shared/ids'
import type { Agent } from '#shared/sessions'
import type { FeedMessage } from '#shared/teams'
import { supervisor } from '../connection/supervisor'
import { t } from '../language'
import { AgentLink } from '../navigation/AgentLink'
import { useAgent } from '../overview/store'
import { CommandError } from '../setup/CommandError'
import { useStickToBottom } from '../transcript/use-stick-to-bottom'
import { Age } from '../ui/Age'
import { Button } from '../ui/Button'
import { useDraft } from '../ui/drafts'
import { isSendKey } from '../ui/keys'
import { Markdown } from '../ui/Markdown'
import { Select } from '../ui/Select'
import { TextArea } from '../ui/TextArea'
import { useAction } from '../ui/use-action'
import { handleOf } from './members'

/** The whole of a longer message is in its recipient's transcript. */
const SHOWN_CHARS = 600

function shortened(text: string): string {
  if (text.length <= SHOWN_CHARS) return text
  return `${text.slice(0, SHOWN_CHARS).replace(/\p{Surrogate}$/u, '')}…`
}

interface Props {
  leadId: AgentId
  members: readonly Agent[]
}

export function MessageFeed({ messages, ...team }: Props & { messages: readonly FeedMessage[] }): ReactNode {
  const { scrollerRef, contentRef } = useStickToBottom()
  return (
    <section className="team-messages" aria-label={t('Messages')}>
      <header>
        <h3 className="caption">{t('Messages')}</h3>
      </header>
      <div ref={scrollerRef} className="team-scroller" tabIndex={0}>
        <div ref={contentRef}>
          {messages.map(({ id, from, to, text, at }) => (
            <article key={id} className="team-message">
              <p className="muted">
                <Correspondent id={from} />
                <ArrowRight size={11} role="img" aria-label={t('to')} />
                <Correspondent id={to} />
                <Age since={at} />
              </p>
              <Markdown>{shortened(text)}</Markdown>
            </article>
          ))}
          {messages.length === 0 && <p className="muted">{t('No messages yet.')}</p>}
        </div>
      </div>
      <MessageForm {...team} />
    </section>
  )
}

function Correspondent({ id }: { id: AgentId | null }): ReactNode {
  const agent = useAgent(id)
  if (!id) return <strong>{t('You')}</strong>
  return agent && <AgentLink id={id}>{handleOf(agent)}</AgentLink>
}

function MessageForm({ leadId, members }: Props): ReactNode {
  // It is part of the draft, which would otherwise come back addressed to the lead.
  const recipient = useDraft(`team ${leadId} recipient`)
  const recipientId = members.find(({ id }) => id === recipient.text)?.id ?? leadId
  const draft = useDraft(`team ${leadId}`)
  const { run, pending, error } = useAction()
  const isEmpty = !draft.text.trim()
  const send = (): void => {
    if (!isEmpty)
      run(() => supervisor.call('agents.send', { id: recipientId, text: draft.text }).then(draft.clearSent))
  }

  return (
    <footer>
      <CommandError error={error} />
      <div className="team-composer input">
        <Select
          quiet
          aria-label={t('Recipient')}
          value={recipientId}
          choices={members.map((member) => ({
            value: member.id,
            label: t('To {{name}}', { name: handleOf(member) }),
          }))}
          onChange={recipient.setText}
        />
        <TextArea
          aria-label={t('Write to a member')}
          placeholder={t('Write a message')}
          value={draft.text}
          onChange={draft.setText}
          onKeyDown={(event) => {
            if (!isSendKey(event)) return
            event.preventDefault()
            send()
          }}
        />
        <Button
          variant="primary"
          small
          icon={ArrowUp}
          label={t('Send to the member')}
          disabled={isEmpty}
          pending={pending}
          onClick={send}
        />
      </div>
    </footer>
  )
}
