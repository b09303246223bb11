import { CircleX, Info, TriangleAlert, Webhook } from 'lucide-react'
import { memo, type ReactNode } from 'react'
import type { AgentId } from '#shared/ids'
import type { Entry, HookEntry, NoticeEntry, ReplyBlock } from '#shared/transcript'
import { ExactBlock, OutputBlock } from '../ui/Code'
import { Fold } from '../ui/Fold'
import { formatDuration } from '../ui/format'
import { Markdown } from '../ui/Markdown'
import { Message } from './Message'
import { Thinking } from './Thinking'
import { ToolCallView } from './ToolCallView'
import { Compaction, Handoff, Inheritance } from './TurningPoints'

export const EntryView = memo(function EntryView({
  agentId,
  entry,
}: {
  agentId: AgentId
  entry: Entry
}): ReactNode {
  switch (entry.kind) {
    case 'message':
      return <Message message={entry} at={entry.at} />
    case 'reply':
      return entry.content.map((block, index) => <Block key={index} agentId={agentId} block={block} />)
    case 'notice':
      return <Notice notice={entry} />
    case 'hook':
      return <HookRun run={entry} />
    case 'compaction':
      return <Compaction entry={entry} />
    case 'handoff':
      return <Handoff entry={entry} />
    case 'inherited':
      return <Inheritance entry={entry} />
    // A result is shown with its call, and a segment's tools in the details.
    case 'result':
    case 'segment':
      return null
  }
})

function Block({ agentId, block }: { agentId: AgentId; block: ReplyBlock }): ReactNode {
  if (block.type === 'text') return <Markdown>{block.text}</Markdown>
  if (block.type === 'thinking') return <Thinking>{block.thinking}</Thinking>
  return block.type === 'tool_use' && <ToolCallView agentId={agentId} call={block} />
}

const NOTICE_LOOKS = {
  info: { Icon: Info, tone: 'neutral', label: 'Note' },
  warning: { Icon: TriangleAlert, tone: 'warning', label: 'Warning' },
  error: { Icon: CircleX, tone: 'danger', label: 'Error' },
} as const

function Notice({ notice }: { notice: NoticeEntry }): ReactNode {
  const { Icon, tone, label } = NOTICE_LOOKS[notice.level]
  return (
    <p className="notice toned" data-tone={tone}>
      <Icon size={14} role="img" aria-label={label} />
      <span className="verbatim">{notice.text}</span>
    </p>
  )
}

function HookRun({ run }: { run: HookEntry }): ReactNode {
  const isOk = run.outcome === 'ok'
  return (
    <Fold
      summary={
        <>
          <Webhook size={14} />
          <span className="muted">{run.event} hook</span>
          <code className="step-subject truncate">{run.command}</code>
          <span className="step-summary toned" data-tone={isOk ? 'neutral' : 'danger'}>
            {isOk ? formatDuration(run.durationMs) : run.outcome}
          </span>
        </>
      }
    >
      <ExactBlock>{run.command}</ExactBlock>
      {run.output && <OutputBlock>{run.output}</OutputBlock>}
      <p className="caption verbatim">From {run.source}</p>
    </Fold>
  )
}
