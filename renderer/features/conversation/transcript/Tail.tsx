import { type ReactNode } from 'react'
import type { AgentId } from '#shared/ids'
import { hasEnded, type Agent } from '#shared/sessions'
import { openCalls } from '#shared/transcript'
import { useActivity } from '../agent/use-activity'
import { useAgent } from '../../../data/overview/store'
import { STATE_LABELS } from '../../../ui/labels'
import { StateIcon } from '../../../ui/StateIcon'
import { PendingMessages } from './PendingMessages'
import { useTranscript } from './store'

/** What is not stored: what the agent is at, and messages it has yet to read. */
export function Tail({ agentId }: { agentId: AgentId }): ReactNode {
  const agent = useAgent(agentId)
  const hasOpenCalls = useTranscript(agentId, ({ entries }) => openCalls(entries).length > 0)
  const isBusy = agent !== undefined && !hasEnded(agent.state)

  return (
    <>
      {isBusy && !hasOpenCalls && <ActivityLine agent={agent} />}
      <PendingMessages agentId={agentId} />
    </>
  )
}

function ActivityLine({ agent }: { agent: Agent }): ReactNode {
  const activity = useActivity(agent)
  return (
    <p className="notice muted">
      <StateIcon state={agent.state} />
      <span className="truncate">{activity || STATE_LABELS[agent.state]}</span>
    </p>
  )
}
