import { FileText, Info } from 'lucide-react'
import { useState, type ReactNode } from 'react'
import { unwrapFile } from '#shared/attachments'
import { oneLine } from '#shared/text'
import { textOf, type ImageBlock, type MessageEntry } from '#shared/transcript'
import { Age } from '../../../ui/Age'
import { CodeBlock, OutputBlock } from '../../../ui/Code'
import { CopyButton } from '../../../ui/Copy'
import { Dialog } from '../../../ui/Dialog'
import { Fold } from '../../../ui/Fold'
import { languageOf } from '../../../ui/highlight/use-highlight'
import { rich, say, t } from '../../../ui/language'
import { Markdown } from '../../../ui/Markdown'
import { AgentLink } from '../../common/AgentLink'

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
  const text = say(message.coded ?? message.display ?? textOf(content))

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

/** An image that a click shows at the window's size. */
export function Picture({ block: { source }, alt }: { block: ImageBlock; alt: string }): ReactNode {
  const [isEnlarged, setIsEnlarged] = useState(false)
  const src = `data:${source.media_type};base64,${source.data}`
  const toggle = (): void => {
    setIsEnlarged(!isEnlarged)
  }
  return (
    <>
      <button type="button" className="transcript-image" title={t('Enlarge')} onClick={toggle}>
        <img src={src} alt={alt} />
      </button>
      {isEnlarged && (
        <Dialog title={alt} onClose={toggle}>
          <img className="enlarged-image" src={src} alt={alt} />
        </Dialog>
      )}
    </>
  )
}
