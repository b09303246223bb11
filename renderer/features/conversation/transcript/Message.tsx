import { FileText, Info, type LucideIcon } from 'lucide-react'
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

export function Message({ id, message, action }: Props & { action?: ReactNode }): ReactNode {
  const { origin, from, content, at } = message
  const text = say(message.coded ?? message.display ?? textOf(content))

  if (origin === 'system') {
    return (
      <StepFold id={id} icon={Info} name={t('Told to the agent')} subject={oneLine(text, 140)}>
        <OutputBlock>{text}</OutputBlock>
      </StepFold>
    )
  }
  return (
    <article className="message stack panel" data-origin={origin}>
      <p className="message-head caption">
        <span className="truncate">
          {from ? rich(ORIGINS[origin].from, { agent: <AgentLink id={from} /> }) : t(ORIGINS[origin].alone)}
        </span>
        {action}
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
    return (
      <StepFold key={index} id={`${id} ${index}`} icon={FileText} subject={name}>
        <CodeBlock code={unwrapFile(block.text)} language={languageOf(name)} />
      </StepFold>
    )
  })
}

/** An image that a click shows at the window's size. */
export function Picture({ block: { source }, alt }: { block: ImageBlock; alt: string }): ReactNode {
  const [isEnlarged, setIsEnlarged] = useState(false)
  const src = `data:${source.media_type};base64,${source.data}`

  return (
    <>
      <button
        type="button"
        className="transcript-image"
        title={t('Enlarge')}
        onClick={() => setIsEnlarged(true)}
      >
        <img src={src} alt={alt} />
      </button>
      {isEnlarged && (
        <Dialog title={alt} onClose={() => setIsEnlarged(false)}>
          <img className="enlarged-image" src={src} alt={alt} />
        </Dialog>
      )}
    </>
  )
}

interface StepFoldProps {
  id: string
  icon?: LucideIcon
  name?: string
  subject: string
  children: ReactNode
}

/** A row of the transcript that unfolds. */
export function StepFold({ id, icon: Icon, name, subject, children }: StepFoldProps): ReactNode {
  const summary = (
    <>
      {Icon && <Icon size={14} />}
      {name && <span className={Icon ? 'step-name muted' : 'step-name'}>{name}</span>}
      <span className="step-subject truncate">{subject}</span>
    </>
  )
  return (
    <Fold id={id} summary={summary}>
      {children}
    </Fold>
  )
}
