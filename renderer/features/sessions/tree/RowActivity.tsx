import type { ReactNode } from 'react'
import { closingQuestion, isDelegate, type Agent } from '#shared/sessions'
import { useActivity } from '../../conversation/agent/use-activity'
import { headline } from '../../inbox/cards/wording'
import { folderOf, labelOf, pressingItems } from '../../../data/overview/queries'
import { useOverview } from '../../../data/overview/store'
import type { ShownState } from '../../../ui/labels'

interface Props {
  agent: Agent
  state: ShownState
  speaksForTree: boolean
}

/** What waits for the user comes before what the agent is doing. A folded session speaks for all in it. */
export function RowActivity({ agent, state, speaksForTree }: Props): ReactNode {
  const item = useOverview(
    (overview) =>
      pressingItems(overview, ({ agentId, sessionId }) =>
        speaksForTree ? sessionId === agent.sessionId : agentId === agent.id,
      )[0],
  )
  const doing = useActivity(agent)
  const activity = state === 'asked' ? closingQuestion(agent.result ?? '') : doing
  const asked = useOverview((overview) => item && headline(item, folderOf(overview, item.agentId)))
  // Siblings of one type are told apart by their tasks. Only what needs the user goes before that.
  const task = isDelegate(agent) && agent.description !== labelOf(agent) && agent.description
  const isWrong = item ? item.kind === 'denial' : agent.state === 'failed'
  return (
    <span
      className="tree-activity truncate toned"
      data-tone={isWrong ? 'danger' : item ? 'warning' : 'neutral'}
      title={[asked ?? activity, task].filter(Boolean).join(' · ')}
    >
      {task && !asked && <span className="tree-task">{task} · </span>}
      {asked ?? activity}
      {task && asked && <span className="muted"> · {task}</span>}
    </span>
  )
}
