import { shortId, type AgentId } from '#shared/ids'
import type { Agent } from '#shared/sessions'
import { feedOf, isOpen, taskLine, type FeedMessage, type Task, type Team } from '#shared/teams'
import { oneLine } from '#shared/text'
import { formatCost } from '#shared/usage'
import { styled, type Line } from '../output'
import { nameOf } from '../teammates'
import { agentState } from './sessions'
import { indent, table } from './table'

/** `agents` is the whole tree, since a subagent too can send and receive messages. */
export function teamOverview(team: Team, agents: Agent[]): Line[] {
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
      formatCost(member.usage.costUsd),
      [
        `${nameOf(member) ?? ''}${member.type === 'lead' ? '' : ` (${member.type})`}`,
        oneLine(member.activity.replace(/^Idle(: |$)/, ''), 70),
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
