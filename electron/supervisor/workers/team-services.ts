import { handleOf, taskLine, type Task } from '#shared/teams'
import { textResult } from '#shared/transcript'
import type { TeamHost } from '../../runtimes/native-host'
import type { RunRef, RunServices } from '../../worker/protocol'
import type { Runs } from '../agents/runs'
import type { Calls } from '../inbox/calls'
import type { Store } from '../store/store'
import type { Mailbox } from '../teams/mailbox'
import type { TaskBoard } from '../teams/task-board'
import type { Teams } from '../teams/teams'

interface Dependencies {
  store: Store
  runs: Runs
  calls: Calls
  mailbox: Mailbox
  tasks: TaskBoard
  teams: Teams
}

/** The services behind SendMessage and the task tools. An effect commits with the result that tells of it. */
export function teamServices({
  store,
  runs,
  calls,
  mailbox,
  tasks,
  teams,
}: Dependencies): Pick<RunServices, keyof TeamHost> {
  function answer(ref: RunRef, callId: string, act: (actor: string) => string): void {
    const { agent } = runs.current(ref)
    store.transaction(() => {
      calls.finish(agent, textResult(callId, 'ok', act(handleOf(store.agents.get(agent.id)))))
    })
  }
  const describe = ({ sessionId }: RunRef, task: Task): string => taskLine(task, tasks.list(sessionId))

  return {
    sendMessage(ref, callId, to, text) {
      answer(ref, callId, () => mailbox.fromAgent(ref.agentId, to, text))
    },
    readBoard(ref) {
      const { sessionId } = runs.current(ref).agent
      return { tasks: tasks.list(sessionId), members: store.agents.members(sessionId).map(handleOf) }
    },
    reserveTaskId: (ref) => tasks.reserveId(runs.current(ref).agent.sessionId),
    createTask(ref, callId, id, task) {
      answer(ref, callId, (actor) => `Created ${describe(ref, tasks.create(ref.sessionId, id, task, actor))}`)
    },
    updateTask(ref, callId, change) {
      answer(ref, callId, (actor) => `Updated ${describe(ref, tasks.update(ref.sessionId, change, actor))}`)
    },
    openWork: (ref) => teams.openWork(runs.current(ref).agent.id),
  }
}
