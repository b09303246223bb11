import { z } from 'zod'
import { notFound } from './errors'
import type { AgentId } from './ids'
import type { Agent } from './sessions'

/** What the lead is called in messages and on the task list. */
export const LEAD_NAME = 'lead'
export const MAX_TEAMMATES = 32

/** The members of a team have these whatever their definitions list. */
export const TEAM_TOOLS = ['SendMessage', 'TaskCreate', 'TaskUpdate', 'TaskGet', 'TaskList']

export const agentNameSchema = z
  .string()
  .trim()
  .normalize()
  .regex(
    /^[\p{L}\p{N}][\p{L}\p{N}\p{M}_.-]{0,63}$/u,
    'A name takes up to 64 letters, digits, "_", "." and "-".',
  )
  .refine((name) => !isReservedName(name), 'The names "lead", "team-lead" and "user" are taken.')

export function isLeadName(name: string): boolean {
  return [LEAD_NAME, 'team-lead'].includes(name.toLowerCase())
}

export function isReservedName(name: string): boolean {
  return isLeadName(name) || name.toLowerCase() === 'user'
}

export const rosterSchema = z
  .array(z.object({ name: agentNameSchema, agent: z.string().optional(), model: z.string().optional() }))
  .max(MAX_TEAMMATES, `A team has at most ${MAX_TEAMMATES} teammates.`)
  .refine(
    (roster) => new Set(roster.map(({ name }) => name.toLowerCase())).size === roster.length,
    'Two teammates have the same name.',
  )
/** The teammates that a session starts with. Each waits until it is given a task or a message. */
export type Roster = z.infer<typeof rosterSchema>

export const TASK_STATUSES = ['pending', 'in_progress', 'completed', 'deleted'] as const

export interface Task {
  /** Counts from "1" in each session. */
  id: string
  subject: string
  description: string
  /** What its owner's row says while it is in progress. */
  activeForm: string | null
  status: (typeof TASK_STATUSES)[number]
  /** A member's name. */
  owner: string | null
  /** The tasks that must be completed before it can be claimed, whether or not they have been. */
  blockedBy: string[]
  metadata: Record<string, unknown>
  updatedAt: number
}

/** Models write `3` and `#3` as often as `"3"`. */
export const taskIdSchema = z
  .union([z.string(), z.number()])
  .transform((id) => String(id).trim().replace(/^#/, ''))

export const newTaskSchema = z.object({
  subject: z
    .string()
    .trim()
    .min(1, 'The task needs a subject.')
    .max(500, 'A subject takes up to 500 characters.'),
  description: z.string().max(50_000).default(''),
  activeForm: z.string().max(500).optional(),
  metadata: z.record(z.string(), z.unknown()).optional(),
  owner: z.string().trim().optional(),
  blockedBy: z.array(taskIdSchema).optional(),
})
export type NewTask = z.output<typeof newTaskSchema>

export const taskChangeSchema = z.object({
  taskId: taskIdSchema,
  status: z.enum(TASK_STATUSES).optional(),
  /** An empty name takes the task from its owner. */
  owner: z.string().trim().optional(),
  addBlocks: z.array(taskIdSchema).optional(),
  addBlockedBy: z.array(taskIdSchema).optional(),
  removeBlockedBy: z.array(taskIdSchema).optional(),
  subject: newTaskSchema.shape.subject.optional(),
  description: z.string().max(50_000).optional(),
  activeForm: newTaskSchema.shape.activeForm,
  metadata: newTaskSchema.shape.metadata,
})
export type TaskChange = z.output<typeof taskChangeSchema>

export interface TeamMessage {
  id: number
  /** Null for the user. */
  from: AgentId | null
  to: AgentId
  text: string
  at: number
}

/** A member's reply to the user. Replies and messages share one sequence of ids. */
export type TeamReply = Omit<TeamMessage, 'to'>

export interface Team {
  /** The lead, then its teammates. */
  members: Agent[]
  /** Deleted ones are left out. */
  tasks: Task[]
  /** The latest ones, oldest first. */
  messages: TeamMessage[]
  /** Those since the first of `messages`. */
  replies: TeamReply[]
}

/** A null `from` or `to` is the user. */
export type FeedMessage = TeamReply & { to: AgentId | null }

export function feedOf({ messages, replies }: Team): FeedMessage[] {
  return [...messages, ...replies.map((reply) => ({ ...reply, to: null }))].sort((a, b) => a.id - b.id)
}

export function isOpen({ status }: Task): boolean {
  return status === 'pending' || status === 'in_progress'
}

/** The ids of the tasks that still hold this one back. */
export function blockersOf(task: Task, tasks: readonly Task[]): string[] {
  return task.blockedBy.filter((id) => tasks.some((other) => other.id === id && isOpen(other)))
}

/** A task on one line, as models and the CLI read it. */
export function taskLine(task: Task, tasks: readonly Task[]): string {
  const blockers = blockersOf(task, tasks).map((id) => `#${id}`)
  const notes = [
    task.owner && `owner: ${task.owner}`,
    blockers.length > 0 && `blocked by ${blockers.join(', ')}`,
  ].filter(Boolean)
  return `#${task.id} [${task.status}] ${task.subject.replace(/\s+/g, ' ')}${notes.length > 0 ? ` (${notes.join('; ')})` : ''}`
}

type Named = Pick<Agent, 'id' | 'kind' | 'name' | 'createdAt'>

/** What other agents call it. */
export function handleOf({ kind, name, id }: Named): string {
  return kind === 'lead' ? LEAD_NAME : (name ?? id)
}

export function isMember({ kind }: Named): boolean {
  return kind === 'lead' || kind === 'teammate'
}

/** The agent with this name or id. Of two with one name, such as a retry and its original, it is the later. */
export function agentCalled<A extends Named>(handle: string, agents: readonly A[]): A | undefined {
  const wanted = handle.trim().replace(/^@/, '').normalize().toLowerCase()
  return agents
    .filter(
      ({ kind, name, id }) =>
        (kind === 'lead' && isLeadName(wanted)) || name?.toLowerCase() === wanted || id === wanted,
    )
    .sort((a, b) => a.createdAt - b.createdAt)
    .at(-1)
}

export function requireAgent<A extends Named>(handle: string, agents: readonly A[]): A {
  const agent = agentCalled(handle, agents)
  if (agent) return agent
  const names = new Set(agents.filter((each) => each.name ?? isMember(each)).map(handleOf))
  throw notFound('team.unknownName', { name: handle, names: [...names].join(', ') })
}
