import { ArrowUpRight } from 'lucide-react'
import type { ReactNode } from 'react'
import { useShallow } from 'zustand/shallow'
import type { AgentId } from '#shared/ids'
import type { Item } from '#shared/inbox'
import type { Agent, State } from '#shared/sessions'
import { oneLine } from '#shared/text'
import { callSubject } from '#shared/tool-calls'
import { textOf, type ResultEntry, type ToolCall } from '#shared/transcript'
import { CallInput } from '../items/CallInput'
import { hasCard, ItemCard } from '../items/ItemCard'
import { openAgent } from '../navigation/store'
import { folderOf } from '../overview/queries'
import { useOverview } from '../overview/store'
import { Button } from '../ui/Button'
import { OutputBlock } from '../ui/Code'
import { Fold } from '../ui/Fold'
import { StateIcon } from '../ui/StateIcon'
import { Images } from './Images'
import { useTranscript } from './store'

const RESULT_STATES: Record<ResultEntry['status'], State> = {
  ok: 'completed',
  error: 'failed',
  denied: 'denied',
  interrupted: 'stopped',
}

interface Props {
  agentId: AgentId
  call: ToolCall
}

/** A call as a row, or as the card of whatever it asked of the user. */
export function ToolCallView({ agentId, call }: Props): ReactNode {
  const items = useTranscript(
    agentId,
    useShallow((transcript): Item[] =>
      [...transcript.items.values()].filter((item) => item.callId === call.id && hasCard(item)),
    ),
  )
  if (items?.length) return items.map((item) => <ItemCard key={item.id} item={item} />)
  return <CallRow agentId={agentId} call={call} />
}

function CallRow({ agentId, call }: Props): ReactNode {
  const result = useTranscript(agentId, ({ results }) => results.get(call.id))
  const folder = useOverview((overview) => folderOf(overview, agentId))
  const isActive = useOverview(({ agents }) => !result && agents.get(agentId)?.state === 'working')
  const child = useOverview(({ children, agents }) => {
    const childId = children.get(agentId)?.find((id) => agents.get(id)?.callId === call.id)
    return childId && agents.get(childId)
  })
  const output = result && !result.diff && textOf(result.content)
  const state = child?.state ?? (result ? RESULT_STATES[result.status] : isActive ? 'working' : 'waiting')

  return (
    <Fold
      summary={
        <>
          <StateIcon state={state} />
          {child ? (
            <ChildSummary child={child} />
          ) : (
            <CallSummary call={call} folder={folder} result={result} />
          )}
        </>
      }
      aside={
        child && (
          <Button
            variant="quiet"
            small
            icon={ArrowUpRight}
            label={`Open ${child.type}`}
            onClick={() => {
              openAgent(child.id)
            }}
          />
        )
      }
    >
      <CallInput agentId={agentId} call={call} diff={result?.diff} />
      {output && <OutputBlock>{output}</OutputBlock>}
      {result && <Images content={result.content} alt={`Result of ${call.name}`} />}
    </Fold>
  )
}

interface SummaryProps {
  call: ToolCall
  folder: string | undefined
  result: ResultEntry | undefined
}

function CallSummary({ call, folder, result }: SummaryProps): ReactNode {
  const hasFailed = result !== undefined && result.status !== 'ok'
  const summary = result?.summary ?? (hasFailed ? oneLine(textOf(result.content), 80) : '')
  return (
    <>
      <span className="step-name truncate">{call.name}</span>
      <code className="step-subject truncate">{oneLine(callSubject(call, folder), 200)}</code>
      <span
        className="step-summary truncate toned"
        data-tone={result?.status === 'error' ? 'danger' : 'neutral'}
      >
        {summary}
      </span>
    </>
  )
}

function ChildSummary({ child }: { child: Agent }): ReactNode {
  return (
    <>
      <span className="step-name truncate">{child.type}</span>
      {child.background && <span className="badge">bg</span>}
      <span className="step-subject truncate">{child.description}</span>
      <span className="step-summary truncate muted">{child.activity}</span>
    </>
  )
}
