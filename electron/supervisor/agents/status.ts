import type { Item } from '#shared/inbox'
import type { Agent } from '#shared/sessions'
import { blockersOf, isOpen, type Task } from '#shared/teams'
import { oneLine, plural } from '#shared/text'
import { callActivity, callLabel } from '#shared/tool-calls'
import { isRunning, type AgentRecord } from '../../store/agents'
import type { OpenCall } from '../../store/transcripts'
import type { Run } from './runs'

interface Situation {
  agent: AgentRecord
  /** Its open items. */
  items: readonly Item[]
  calls: readonly OpenCall[]
  children: readonly AgentRecord[]
  run: Run | undefined
  retried: boolean
  /** The session's task list, for a teammate. */
  tasks: readonly Task[]
}

type Status = Pick<Agent, 'state' | 'activity'>

/** The one place that says what state an agent is in. Only an agent with a live run can be working. */
export function statusOf(situation: Situation): Status {
  const { agent, items, children, run } = situation
  const request = items.find((item) => item.kind !== 'denial' && !run?.reconsidering.has(item.id))
  if (request) return { state: 'needs-input', activity: describeRequest(request, agent.cwd) }
  if (agent.phase === 'active') return whileActive(situation)
  if (agent.phase === 'waiting') return waitingFor(children.filter(isRunning).length)
  const denial = items.at(-1)
  if (denial && agent.phase === 'completed')
    return { state: 'denied', activity: `Denied: ${labelOf(denial, agent.cwd)}` }
  if (agent.kind === 'teammate' && agent.phase === 'completed')
    return { state: 'completed', activity: whileIdle(situation) }
  return {
    state: agent.phase,
    activity: situation.retried ? 'Retried in the foreground' : headline(agent.result ?? ''),
  }
}

function whileActive({ agent, calls, run, tasks }: Situation): Status {
  if (!run) return { state: 'queued', activity: 'Starting' }
  if (run.hold) return run.hold
  const running = calls.findLast((call) => call.startedAt !== null && !call.childId)
  if (running) return { state: 'working', activity: callActivity(running, agent.cwd) }
  const delegated = calls.filter((call) => call.childId).length
  if (delegated > 0) return waitingFor(delegated)
  const task = tasks.find(({ owner, status }) => owner === agent.name && status === 'in_progress')
  return {
    state: 'working',
    activity: task ? oneLine(`Task ${task.id}: ${task.activeForm ?? task.subject}`, 120) : 'Thinking',
  }
}

function whileIdle({ agent, tasks }: Situation): string {
  const [blocker] = tasks
    .filter((task) => task.owner === agent.name && isOpen(task))
    .flatMap((task) => blockersOf(task, tasks))
  if (blocker) return `Waiting for task ${blocker}`
  return agent.result ? `Idle: ${headline(agent.result)}` : 'Idle'
}

function waitingFor(children: number): Status {
  return {
    state: 'waiting',
    activity: `Waiting for ${children > 0 ? plural(children, 'agent') : 'its scheduled wake-up'}`,
  }
}

function describeRequest(item: Item, cwd: string): string {
  if (item.kind === 'question') return item.callId ? 'Has a question' : 'The team is idle, with tasks open'
  if (item.kind === 'plan') return 'Has a plan for you to approve'
  if (item.kind === 'budget') return 'Reached a limit'
  return `${item.tool === 'Bash' ? 'Asks to run' : 'Asks:'} ${labelOf(item, cwd)}`
}

function labelOf({ tool, input }: Item, cwd: string): string {
  return callLabel({ name: tool, input }, cwd)
}

/** The start of a report, without the Markdown marks that a row would show as they are. */
function headline(result: string): string {
  return oneLine(result.slice(0, 1000).replace(/^#+ |\*\*|`/gm, ''), 120)
}
