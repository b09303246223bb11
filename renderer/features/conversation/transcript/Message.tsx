import { FileText, Info } from 'lucide-react'
import type { ReactNode } from 'react'
import { unwrapFile } from '#shared/attachments'
import { oneLine } from '#shared/text'
import { textOf, type MessageEntry } from '#shared/transcript'
import { rich, t } from '../../../ui/language'
import { AgentLink } from '../../sessions/links/AgentLink'
import { Age } from '../../../ui/Age'
import { OutputBlock } from '../../../ui/Code'
import { CodeBlock } from '../../../ui/CodeBlock'
import { CopyButton } from '../../../ui/Copy'
import { Fold } from '../../../ui/Fold'
import { languageOf } from '../../../ui/highlight/use-highlight'
import { Markdown } from '../../../ui/Markdown'
import { Picture } from './Picture'

const ORIGINS = {
  user: { alone: 'You', from: 'Message from {{agent}}' },
  task: { alone: 'Task', from: 'Task from {{agent}}' },
  report: { alone: 'Report', from: 'Report from {{agent}}' },
  agent: { alone: 'Message', from: 'Message from {{agent}}' },
} as const

interface Props {
  id: string
  message: MessageEntry & { at: number }
}

export function Message({ id, message }: Props): ReactNode {
  const { origin, from, content, at } = message
  const text = message.display ?? textOf(content)

  if (origin === 'system') {
    return (
      <Fold
        id={id}
        summary={
          <>
            <Info size={14} />
            <span className="step-name muted">{t('Told to the agent')}</span>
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
          {from ? rich(ORIGINS[origin].from, { agent: <AgentLink id={from} /> }) : t(ORIGINS[origin].alone)}
        </span>
        <CopyButton text={text} label={t('Copy text')} />
        <Age since={at} />
      </p>
      {origin === 'user' ? <p className="verbatim">{text}</p> : <Markdown>{text}</Markdown>}
      <Attached id={id} message={message} />
    </article>
  )
}

function Attached({ id, message: { content, attachments } }: Props): ReactNode {
  return content.map((block, index) => {
    const name = attachments?.[index - 1]
    if (block.type === 'image')
      return <Picture key={index} block={block} alt={name ?? t('Attached to the message')} />
    if (name === undefined) return null
    const summary = (
      <>
        <FileText size={14} />
        <span className="step-subject truncate">{name}</span>
      </>
    )
    return (
      <Fold key={index} id={`${id} ${index}`} summary={summary}>
        <CodeBlock code={unwrapFile(block.text)} language={languageOf(name)} />
      </Fold>
    )
  })
}
