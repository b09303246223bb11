import {
  ArrowRightLeft,
  Brain,
  CircleX,
  Eraser,
  FoldVertical,
  GitFork,
  Info,
  Scissors,
  TriangleAlert,
  Webhook,
  type LucideIcon,
} from 'lucide-react'
import { memo, type ReactNode } from 'react'
import type { AgentId } from '#shared/ids'
import { oneLine } from '#shared/text'
import type {
  CompactionEntry,
  Entry,
  HandoffEntry,
  HookEntry,
  InheritedEntry,
  NoticeEntry,
  ReplyBlock,
  ReplyEntry,
} from '#shared/transcript'
import { ExactBlock, OutputBlock } from '../../../ui/Code'
import { Copyable, CopyButton } from '../../../ui/Copy'
import { Fold } from '../../../ui/Fold'
import { formatDuration, formatTokens } from '../../../ui/format'
import { rich, say, t } from '../../../ui/language'
import { Markdown } from '../../../ui/Markdown'
import { AgentLink } from '../../common/AgentLink'
import { RewindButton, RewindMarker } from '../../rewind/controls'
import { Message, StepFold } from './Message'
import { ToolCallView } from './ToolCallView'
import { entryId } from './transcript'

interface Props {
  agentId: AgentId
  entry: Entry
  /** More of this reply is on its way. */
  streaming?: boolean
}

export const EntryView = memo(function EntryView({ agentId, entry, streaming }: Props): ReactNode {
  const id = entryId(agentId, entry.seq)
  switch (entry.kind) {
    case 'message':
      return (
        <Message
          id={id}
          message={entry}
          action={entry.origin === 'user' && <RewindButton agentId={agentId} message={entry} />}
        />
      )
    case 'reply':
      return <Reply id={id} agentId={agentId} reply={entry} streaming={streaming} />
    case 'notice':
      return <Notice notice={entry} />
    case 'hook':
      return <HookRun id={id} run={entry} />
    case 'compaction':
      return <Compaction id={id} entry={entry} />
    case 'handoff':
      return <Handoff entry={entry} />
    case 'inherited':
      return <Inheritance entry={entry} />
    case 'rewind':
      return <RewindMarker agentId={agentId} entry={entry} />
    case 'result':
    case 'segment':
      return null
  }
})

function Reply({
  reply: { content, cutShort },
  ...rest
}: Omit<BlockProps, 'block'> & { reply: ReplyEntry }): ReactNode {
  const blocks: ReplyBlock[] = cutShort
    ? [{ type: 'thinking', thinking: cutShort.thinking, signature: '' }, ...content]
    : content
  return (
    <>
      {blocks.map((block, index) => (
        <Block key={keyOf(block, blocks.slice(0, index))} block={block} {...rest} />
      ))}
      {cutShort && (
        <p className="notice caption">
          <Scissors size={14} /> {t('This reply was cut short')}
        </p>
      )}
    </>
  )
}

/** The same while a reply streams and once it is stored, though that may add empty thinking before its text. */
function keyOf({ type }: ReplyBlock, before: ReplyBlock[]): string {
  return `${type} ${before.filter((block) => block.type === type).length}`
}

interface BlockProps extends Omit<Props, 'entry'> {
  id: string
  block: ReplyBlock
}

function Block({ id, agentId, block, streaming }: BlockProps): ReactNode {
  if (block.type === 'text') {
    return (
      block.text.trim() && (
        <Copyable text={block.text} label={t('Copy reply')}>
          <Markdown streaming={streaming}>{block.text}</Markdown>
        </Copyable>
      )
    )
  }
  if (block.type === 'thinking') return <Thinking id={id}>{block.thinking}</Thinking>
  return block.type === 'tool_use' && <ToolCallView agentId={agentId} call={block} />
}

const NOTICE_LOOKS = {
  info: { Icon: Info, tone: 'neutral', label: t('Notice') },
  warning: { Icon: TriangleAlert, tone: 'warning', label: t('Warning') },
  error: { Icon: CircleX, tone: 'danger', label: t('Error') },
} as const

function Notice({ notice }: { notice: NoticeEntry }): ReactNode {
  const { Icon, tone, label } = NOTICE_LOOKS[notice.level]
  const signIn = notice.coded?.code === 'acp.signIn' && notice.coded.values?.command
  return (
    <p className="notice toned" data-tone={tone}>
      <Icon size={14} role="img" aria-label={label} />
      <span className="verbatim">{say(notice.coded ?? notice.text)}</span>
      {signIn && <CopyButton text={say(signIn)} label={t('Copy the sign-in command')} />}
    </p>
  )
}

function HookRun({ id, run }: { id: string; run: HookEntry }): ReactNode {
  const isOk = run.outcome === 'ok'
  return (
    <Fold
      id={id}
      summary={
        <>
          <Webhook size={14} />
          <span className="muted">{t('{{event}} hook', { event: run.event })}</span>
          <code className="step-subject truncate">{run.command}</code>
          <span className="step-summary toned" data-tone={isOk ? 'neutral' : 'danger'}>
            {run.outcome === 'ok' ? formatDuration(run.durationMs) : t(run.outcome)}
          </span>
        </>
      }
    >
      <ExactBlock>{run.command}</ExactBlock>
      {run.output && <OutputBlock>{say(run.coded ?? run.output)}</OutputBlock>}
      <p className="caption verbatim">{t('From {{source}}', { source: run.source })}</p>
    </Fold>
  )
}

function Thinking({ id, children }: { id: string; children: string }): ReactNode {
  if (!children.trim()) return null
  return (
    <StepFold id={id} icon={Brain} name={t('Thoughts')} subject={oneLine(children, 140)}>
      <p className="muted verbatim">{children}</p>
    </StepFold>
  )
}

function Compaction({ id, entry }: { id: string; entry: CompactionEntry }): ReactNode {
  if (entry.cleared)
    return <Marker icon={Eraser}>{t('Cleared: the agent knows nothing of the above')}</Marker>
  const tokens = formatTokens(entry.tokensBefore)
  return (
    <div className="compaction">
      <Marker icon={FoldVertical}>
        {entry.trigger === 'manual'
          ? t('Compacted at your request, from {{tokens}} tokens', { tokens })
          : t('Compacted automatically, from {{tokens}} tokens', { tokens })}
      </Marker>
      <StepFold id={id} name={t('Summary')} subject={t('What the agent knows of the conversation above')}>
        <Markdown>{entry.summary}</Markdown>
        {entry.restated && <OutputBlock>{entry.restated}</OutputBlock>}
      </StepFold>
    </div>
  )
}

function Handoff({ entry }: { entry: HandoffEntry }): ReactNode {
  return (
    <Marker icon={ArrowRightLeft}>
      {rich(
        entry.history
          ? '{{from}} handed the conversation to {{to}}, with an edited history'
          : '{{from}} handed the conversation to {{to}}',
        { from: <strong>{entry.from}</strong>, to: <strong>{entry.to}</strong> },
      )}
    </Marker>
  )
}

function Inheritance({ entry }: { entry: InheritedEntry }): ReactNode {
  return (
    <Marker icon={GitFork}>
      {rich('Forked from {{agent}} with its whole conversation', { agent: <AgentLink id={entry.from} /> })}
    </Marker>
  )
}

/** Where what the model sees has changed. The transcript still shows everything. */
function Marker({ icon: Icon, children }: { icon: LucideIcon; children: ReactNode }): ReactNode {
  return (
    <p className="marker row" role="note">
      <Icon size={14} />
      <span>{children}</span>
    </p>
  )
}
