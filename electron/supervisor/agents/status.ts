import { asking, calling, ended, describeActivity, type Activity } from '#shared/activity'
import type { Retry } from '#shared/faults'
import { isOutage, type Item } from '#shared/inbox'

import { coded, word } from '#shared/language/coded'
import type { Agent, State } from '#shared/sessions'
import { blockersOf, isOpen, type Task } from '#shared/teams'
import { oneLine } from '#shared/text'
import { callLabel, type Call } from '#shared/tool-calls'
import { callsOf, type Entry } from '#shared/transcript'
import { isRunning, type AgentRecord } from '../store/agents'
import type { OpenCall } from '../store/transcripts'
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

export type Status = Pick<Agent, 'state' | 'doing' | 'activity'>

function status(state: State, doing: Activity): Status {
  return {
    state,
    doing,
    activity: doing.kind === 'backing-off' ? untilWhen(doing) : oneLine(word(describeActivity(doing)), 140),
  }
}

/** Gives a time of day, since a countdown would be stale when it is read. */
function untilWhen({ cause, at }: Retry): string {
  const when = at === null ? 'shortly' : `at ${new Date(at).toTimeString().slice(0, 8)}`
  return `${word(coded(`retry.${cause}`))}, trying again ${when}`
}

/** The one place that says what state an agent is in. Only an agent with a live run can be working. */
export function statusOf(situation: Situation): Status {
  const { agent, items, children, run } = situation
  const request = items.find(
    (item) => item.kind !== 'denial' && !isOutage(item) && !run?.reconsidering.has(item.id),
  )
  if (request) return status('needs-input', requesting(request, agent.cwd))
  if (agent.phase === 'active') return whileActive(situation)
  if (agent.phase === 'waiting') return waitingFor(children.filter(isRunning).length)
  const denial = items.at(-1)
  if (denial && agent.phase === 'completed')
    return status('denied', { kind: 'denied', label: callLabel(callOf(denial), agent.cwd) })
  if (agent.kind === 'teammate' && agent.phase === 'completed')
    return status('completed', whileIdle(situation))
  if (situation.retried) return status(agent.phase, { kind: 'retried' })
  return status(agent.phase, ended(headline(agent.result ?? ''), agent.why ?? undefined))
}

/** For an agent whose runtime is not `live`: what it seems to be doing, by the last entry of its transcript. */
export function inferredStatus(agent: AgentRecord, last: Entry | undefined, family: AgentRecord[]): Status {
  const call = last?.kind === 'reply' ? callsOf(last).at(-1) : undefined
  const children = family.filter((member) => member.parentId === agent.id && isRunning(member))
  const isBlocked = children.some(({ background }) => !background)
  if (isBlocked || (children.length > 0 && last?.kind === 'reply' && !call))
    return waitingFor(children.length)
  return status('working', call ? calling(call, agent.cwd) : { kind: 'thinking' })
}

function whileActive({ agent, calls, run, tasks }: Situation): Status {
  if (!run) return status('queued', { kind: 'starting' })
  if (run.hold) return status(run.hold.state, run.hold.doing)
  const running = calls.findLast((call) => call.startedAt !== null && !call.childId)
  if (running) return status('working', calling(running, agent.cwd))
  const delegated = calls.filter((call) => call.childId).length
  if (delegated > 0) return waitingFor(delegated)
  const task = tasks.find(({ owner, status }) => owner === agent.name && status === 'in_progress')
  return status(
    'working',
    task
      ? { kind: 'on-task', taskId: task.id, subject: task.activeForm ?? task.subject }
      : { kind: 'thinking' },
  )
}

function whileIdle({ agent, tasks }: Situation): Activity {
  const [taskId] = tasks
    .filter((task) => task.owner === agent.name && isOpen(task))
    .flatMap((task) => blockersOf(task, tasks))
  return taskId ? { kind: 'awaiting-task', taskId } : { kind: 'idle', report: headline(agent.result ?? '') }
}

function waitingFor(count: number): Status {
  return status('waiting', count > 0 ? { kind: 'awaiting-agents', count } : { kind: 'awaiting-wake-up' })
}

function requesting(item: Item, cwd: string): Activity {
  if (item.type === 'question') return { kind: 'has-question' }
  if (item.type === 'idle-team') return { kind: 'team-idle' }
  if (item.type === 'terminal')
    return item.input.call ? asking(item.input.call, cwd) : { kind: 'in-terminal' }
  if (item.type === 'plan') return { kind: 'has-plan' }
  if (item.type === 'environment') return { kind: 'no-environment' }
  if (item.type === 'limit') return { kind: 'reached-limit' }
  if (item.type === 'pause') return { kind: item.input.cause }
  return asking(callOf(item), cwd)
}

function callOf({ tool, input }: Item): Call {
  return { name: tool, input }
}

/** The start of a report, without the Markdown marks that a row would show as they are. */
function headline(result: string): string {
  return oneLine(result.slice(0, 1000).replace(/^#+ |\*\*|`/gm, ''), 120)
}
