import { Info } from 'lucide-react'
import type { ReactNode } from 'react'
import { oneLine } from '#shared/text'
import { textOf, type MessageEntry } from '#shared/transcript'
import { AgentLink } from '../navigation/AgentLink'
import { Age } from '../ui/Age'
import { OutputBlock } from '../ui/Code'
import { Fold } from '../ui/Fold'
import { Markdown } from '../ui/Markdown'
import { Images } from './Images'

const ORIGINS = { user: 'You', task: 'Task', report: 'Report', agent: 'Message' }

export function Message({ message, at }: { message: MessageEntry; at: number }): ReactNode {
  const { origin, from, content } = message
  const text = message.display ?? textOf(content)

  if (origin === 'system') {
    return (
      <Fold
        summary={
          <>
            <Info size={14} />
            <span className="step-name muted">Told to the agent</span>
            <span className="step-subject truncate">{oneLine(text, 140)}</span>
          </>
        }
      >
        <OutputBlock>{text}</OutputBlock>
      </Fold>
    )
  }
  return (
    <article className="message" data-origin={origin}>
      <p className="message-head caption">
        <span className="truncate">
          {ORIGINS[origin]}
          {from && (
            <>
              {' '}
              from <AgentLink id={from} />
            </>
          )}
        </span>
        <Age since={at} />
      </p>
      {origin === 'user' ? <p className="verbatim">{text}</p> : <Markdown>{text}</Markdown>}
      <Images content={content} alt="Attached to the message" />
    </article>
  )
}
