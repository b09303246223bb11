import { InvalidArgumentError } from 'commander'
import { shortId, type AgentId } from '#shared/ids'
import type { Agent } from '#shared/sessions'
import {
  feedOf,
  isOpen,
  LEAD_NAME,
  TASK_STATUSES,
  taskLine,
  type FeedMessage,
  type Task,
  type Team,
} from '#shared/teams'
import { oneLine } from '#shared/text'
import { describeCost } from '#shared/usage'
import type { Command } from '../command'
import { agentState } from '../format/sessions'
import { indent, refusal, report, styled, table, type Line } from '../output'
import type { Supervisor } from '../supervisor'
import { countUpTo } from '../arguments'

const DEFAULT_MESSAGES = 20
const MAX_MESSAGES = 5000

interface TaskFlags {
  description?: string
  owner?: string
  blockedBy?: string[]
}

interface UpdateFlags extends TaskFlags {
  status?: Task['status']
  subject?: string
  unblock?: string[]
}

export function addTeamCommand(program: Command, supervisor: Supervisor): void {
  program
    .command('team <session>')
    .description("show a session's members, tasks and latest messages")
    .option('--messages <count>', 'how many messages to show', countUpTo(MAX_MESSAGES), DEFAULT_MESSAGES)
    .examples('team 3f2a', "team --json 3f2a | jq '.tasks'")
    .action(async (id: string, { messages }: { messages: number }) => {
      const team = await supervisor.call('team.get', { id, limit: messages })
      const agents = await supervisor.call('sessions.tree', { id })
      report(team, () => teamOverview(team, agents))
    })
}

export function addTaskCommands(program: Command, supervisor: Supervisor): void {
  const confirm = async (done: string, id: string, task: Task): Promise<void> => {
    const { tasks } = await supervisor.call('team.get', { id, limit: 1 })
    report(task, () => [`${done} ${taskLine(task, tasks)}`])
  }
  const task = program.command('task').description("add to a session's task list, or change a task")

  addTaskFlags(task.command('add <session> <subject>'))
    .description('add a task, for its owner or else for the lead to see to')
    .examples('task add 3f2a "Update the changelog" --owner docs --blocked-by 1,2')
    .action(async (id: string, subject: string, flags: TaskFlags) => {
      await confirm('Added', id, await supervisor.call('team.addTask', { id, subject, ...flags }))
    })

  addTaskFlags(task.command('update <session>'))
    .description('reassign, block, unblock, reword, complete or delete a task')
    .argument('<task>', "the task's number")
    .choice('--status <status>', 'how far it has come', TASK_STATUSES)
    .option('--subject <text>', 'what is to be done, in a line')
    .option('--unblock <tasks>', 'take these off its blockers, as in 1,2 (repeatable)', parseTaskIds)
    .examples('task update 3f2a 4 --owner ada', 'task update 3f2a 4 --status deleted')
    .action(async (id: string, taskId: string, flags: UpdateFlags) => {
      if (Object.keys(flags).length === 0) {
        throw refusal('invalid', 'Say what to change, such as --owner NAME or --status completed.')
      }
      const { blockedBy: addBlockedBy, unblock: removeBlockedBy, ...fields } = flags
      const change = { id, taskId, addBlockedBy, removeBlockedBy, ...fields }
      await confirm('Updated', id, await supervisor.call('team.updateTask', change))
    })
}

function addTaskFlags(command: Command): Command {
  return command
    .option('--owner <name>', 'the member who is to do it, or "" for nobody')
    .option(
      '--blocked-by <tasks>',
      'add tasks that must be completed first, as in 1,2 (repeatable)',
      parseTaskIds,
    )
    .option('--description <text>', 'all that its owner needs to know')
}

function parseTaskIds(text: string, earlier: string[] = []): string[] {
  const ids = text.split(/[\s,]+/).filter(Boolean)
  if (ids.length === 0) throw new InvalidArgumentError('It names no task.')
  return [...earlier, ...ids]
}

/** `agents` is the whole tree, since a subagent too can send and receive messages. */
function teamOverview(team: Team, agents: Agent[]): Line[] {
  const { members, tasks } = team
  const messages = feedOf(team)
  if (members.length === 1 && tasks.length === 0 && messages.length === 0) {
    return ['This session has no team. Start one with: treeline run --teammate NAME PROMPT']
  }
  const names = new Map(agents.map((agent) => [agent.id, nameOf(agent)]))
  const called = (id: AgentId | null): string => (id === null ? 'You' : (names.get(id) ?? shortId(id)))
  const completed = tasks.filter((task) => !isOpen(task)).length
  return [
    ...memberTable(members),
    ...section(
      `Tasks (${completed} of ${tasks.length} completed)`,
      tasks.map((task) => taskRow(task, tasks)),
    ),
    ...section(
      'Latest messages',
      messages.flatMap((message) => messageLines(message, called)),
    ),
  ]
}

function memberTable(members: Agent[]): Line[] {
  return table(
    ['ID', 'STATE', 'COST', 'MEMBER'],
    members.map((member) => [
      shortId(member.id),
      agentState(member),
      describeCost(member.usage),
      [
        `${nameOf(member) ?? ''}${member.type === 'lead' ? '' : ` (${member.type})`}`,
        oneLine(member.doing.kind === 'idle' ? member.doing.report : member.activity, 70),
      ]
        .filter(Boolean)
        .join(' · '),
    ]),
  )
}

function section(title: string, lines: Line[]): Line[] {
  return lines.length > 0 ? ['', styled('bold', title), ...lines] : []
}

function taskRow(task: Task, tasks: Task[]): Line {
  const text = indent(taskLine(task, tasks))
  return task.status === 'pending' ? text : styled(isOpen(task) ? 'cyan' : 'dim', text)
}

function messageLines({ from, to, text, at }: FeedMessage, called: (id: AgentId | null) => string): Line[] {
  return [
    [`  ${called(from)} → ${called(to)}`, styled('dim', `  ${new Date(at).toLocaleString()}`)],
    indent(text, '    '),
  ]
}

/** What messages and the task list call an agent, if it has a name. */
function nameOf({ kind, name }: Agent): string | null {
  return kind === 'lead' ? LEAD_NAME : name
}
