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
  const text = useOverview((overview) =>
    item ? headline(item, folderOf(overview, item.agentId)) : withTask(activity, agent),
  )
  const isWrong = item ? item.kind === 'denial' : agent.state === 'failed'
  return (
    <span
      className="tree-activity truncate toned"
      data-tone={isWrong ? 'danger' : item ? 'warning' : 'neutral'}
      title={text}
    >
      {text}
    </span>
  )
}

/** Siblings of one type are told apart by their tasks, until each has a report to show. */
function withTask(activity: string, agent: Agent): string {
  const { state, description } = agent
  return isDelegate(agent) && description && !hasEnded(state) ? `${activity} · ${description}` : activity
}
