import type { ReactNode } from 'react'
import { hasEnded, isDelegate, type Agent } from '#shared/sessions'
import { useActivity } from '../agent/use-activity'
import { headline } from '../items/wording'
import { folderOf, pressingItems } from '../overview/queries'
import { useOverview } from '../overview/store'

/** What waits for the user comes before what the agent is doing. A folded session speaks for all in it. */
export function RowActivity({ agent, speaksForTree }: { agent: Agent; speaksForTree: boolean }): ReactNode {
  const item = useOverview(
    (overview) =>
      pressingItems(overview, ({ agentId, sessionId }) =>
        speaksForTree ? sessionId === agent.sessionId : agentId === agent.id,
      )[0],
  )
  const activity = useActivity(agent)
  const asked = useOverview((overview) => item && headline(item, folderOf(overview, item.agentId)))
  // Siblings of one type are told apart by their tasks, until each has a report to show.
  const task = isDelegate(agent) && (item !== undefined || !hasEnded(agent.state)) && agent.description
  const isWrong = item ? item.kind === 'denial' : agent.state === 'failed'
  return (
    <span
      className="tree-activity truncate toned"
      data-tone={isWrong ? 'danger' : item ? 'warning' : 'neutral'}
      title={[asked ?? activity, task].filter(Boolean).join(' · ')}
    >
      {asked ?? activity}
      {task && <span className="muted"> · {task}</span>}
    </span>
  )
}
