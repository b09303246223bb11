import { useDeferredValue, type ReactNode } from 'react'
import type { AgentId } from '#shared/ids'
import { hasEnded } from '#shared/sessions'
import { openCalls } from '#shared/transcript'
import { t } from '../language'
import { useAgent } from '../overview/store'
import { STATE_LABELS } from '../ui/labels'
import { Markdown } from '../ui/Markdown'
import { StateIcon } from '../ui/StateIcon'
import { useTranscript } from './store'
import { Thinking } from './Thinking'
import { entryId } from './transcript'

/** What is not stored yet: the reply being streamed, what the agent is at, and messages it has yet to read. */
export function Tail({ agentId }: { agentId: AgentId }): ReactNode {
  const agent = useAgent(agentId)
  const draft = useTranscript(agentId, (transcript) => transcript.draft)
  const queued = useTranscript(agentId, (transcript) => transcript.queued)
  const hasOpenCalls = useTranscript(agentId, ({ entries }) => openCalls(entries).length > 0)
  const lastSeq = useTranscript(agentId, (transcript) => transcript.lastSeq) ?? 0
  // A long paragraph or table is parsed again for each delta, which must not hold up typing.
  const text = useDeferredValue(draft?.text ?? '')
  const isBusy = agent !== undefined && !hasEnded(agent.state)

  return (
    <>
      {draft && <Thinking id={entryId(agentId, lastSeq + 1)}>{draft.thinking}</Thinking>}
      {draft && text && <Markdown streaming>{text}</Markdown>}
      {isBusy && !hasOpenCalls && (
        <p className="notice muted">
          <StateIcon state={agent.state} />
          <span className="truncate">{agent.activity || STATE_LABELS[agent.state]}</span>
        </p>
      )}
      {queued?.map((message, index) => (
        <article key={index} className="message" data-origin="queued">
          <p className="message-head caption">{t('Queued until the agent’s next step')}</p>
          <p className="verbatim">{message}</p>
        </article>
      ))}
    </>
  )
}
