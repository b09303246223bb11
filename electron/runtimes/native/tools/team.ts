import { z } from 'zod'
import { coded, word } from '#shared/language/coded'
import { isOpen, newTaskSchema, taskChangeSchema, taskIdSchema, taskLine, type Task } from '#shared/teams'
import { textBlock } from '#shared/transcript'
import type { TeamHost } from '../../native-host'
import type { Hooks } from '../hooks/hooks'
import type { Tool } from './tool'

const MAX_MESSAGE_CHARS = 100_000

const input = z.object({
  to: z.string().trim().min(1).describe('A name or an agentId. The lead is "lead".'),
  message: z.string().trim().min(1).max(MAX_MESSAGE_CHARS),
  summary: z.string().optional().describe('A few words on it, for the user.'),
})

export function sendMessageTool(host: TeamHost): Tool<z.infer<typeof input>> {
  return {
    name: 'SendMessage',
    description:
      'Sends a message to one agent of this session. One that is working reads it between tool calls; one that has finished or is idle resumes with its whole history, which is cheaper than briefing a new one. It returns at once, and any answer reaches you as a message. Other agents see none of your text unless you send it.',
    input,
    concurrent: false,
    atomic: true,
    async run({ to, message }, { callId }) {
      await host.sendMessage(callId, to, message)
      return null
    },
  }
}

const byId = z.object({ taskId: taskIdSchema })

/** The tools of the list that a lead and its teammates share. */
export function taskTools(host: TeamHost, hooks: Hooks): Tool[] {
  const create: Tool<z.infer<typeof newTaskSchema>> = {
    name: 'TaskCreate',
    description:
      'Adds a task to the list that the team shares and the user sees. Describe it so that a teammate needs nothing else. An `owner` is told as soon as the task can start, which is once every task in `blockedBy` is completed.',
    input: newTaskSchema,
    concurrent: false,
    atomic: true,
    async run(task, { callId }) {
      const id = await host.reserveTaskId()
      await passHooks(hooks, 'TaskCreated', { ...task, id })
      await host.createTask(callId, id, task)
      return null
    },
  }
  const update: Tool<z.infer<typeof taskChangeSchema>> = {
    name: 'TaskUpdate',
    description:
      'Changes a task. Claim one by setting its status to in_progress, before you start on it; that fails if it is blocked or someone was quicker, and then you pick another. Set completed only when the work is done and checked. Set `owner` to give it to a teammate, or to "" to let it go.',
    input: taskChangeSchema,
    concurrent: false,
    atomic: true,
    async run(change, { callId }) {
      if (change.status === 'completed')
        await passHooks(hooks, 'TaskCompleted', (await lookUp(host, change.taskId)).task)
      await host.updateTask(callId, change)
      return null
    },
  }
  const get: Tool<z.infer<typeof byId>> = {
    name: 'TaskGet',
    description: 'Gives one task in full.',
    input: byId,
    concurrent: true,
    async run({ taskId }) {
      const { task, tasks } = await lookUp(host, taskId)
      const blocked = tasks
        .filter((other) => isOpen(other) && other.blockedBy.includes(task.id))
        .map(({ id }) => `#${id}`)
      const lines = [
        taskLine(task, tasks),
        blocked.length > 0 && `It blocks ${blocked.join(', ')}.`,
        task.description,
        Object.keys(task.metadata).length > 0 && `Metadata: ${JSON.stringify(task.metadata)}`,
      ]
      return { content: [textBlock(lines.filter(Boolean).join('\n'))] }
    },
  }
  const list: Tool = {
    name: 'TaskList',
    description:
      "Lists the team's members, and its tasks with their status, owners and blockers. A pending task with neither an owner nor a blocker is free to claim.",
    input: z.object({}),
    concurrent: true,
    async run() {
      const { tasks, members } = await host.readBoard()
      const lines = tasks.length > 0 ? tasks.map((task) => taskLine(task, tasks)) : ['There are no tasks.']
      return {
        content: [textBlock([`Members: ${members.join(', ')}`, ...lines].join('\n'))],
        summary: coded('summary.tasks', { count: tasks.length }),
      }
    },
  }
  return [create, update, get, list]
}

async function lookUp(host: TeamHost, id: string): Promise<{ task: Task; tasks: Task[] }> {
  const { tasks } = await host.readBoard()
  const task = tasks.find((each) => each.id === id)
  if (!task) throw new Error(`There is no task #${id}.`)
  return { task, tasks }
}

async function passHooks(
  hooks: Hooks,
  event: 'TaskCreated' | 'TaskCompleted',
  task: Pick<Task, 'id' | 'subject' | 'description'>,
): Promise<void> {
  const payload = { task_id: task.id, task_subject: task.subject, task_description: task.description }
  const { blocked } = await hooks.fire(event, { payload })
  if (blocked !== undefined) throw new Error(`A ${event} hook refused this: ${word(blocked)}`)
}
