import type { Activity } from './activity'
import type { Capabilities } from './capabilities'
import type { Conflict } from './conflicts'
import type { AgentId, SessionId } from './ids'
import type { Merge } from './merging'
import type { Effort } from './models'
import type { PermissionMode } from './permissions'
import type { PullRequest } from './pulls'
import type { WorkSummary } from './review'
import type { Usage } from './usage'

export const MAX_DEPTH = 5
export const MAX_TRIES = 10

/** 23 days, which is about the most that a timer holds. */
export const MAX_WAIT_SECONDS = 2_000_000

export type State =
  | 'queued'
  | 'working'
  | 'waiting'
  | 'needs-input'
  | 'completed'
  | 'denied'
  | 'failed'
  | 'stopped'
  /** It had not ended when its machine was last seen. */
  | 'offline'

export type AgentKind = 'lead' | 'subagent' | 'fork' | 'tool' | 'teammate'

/** Times are milliseconds since the epoch. */
export interface Agent {
  id: AgentId
  sessionId: SessionId
  parentId: AgentId | null
  /** The parent's tool call that started it. Null for a lead and a retry. */
  callId: string | null
  /** A teammate is a session of its own, so its depth is 0 although its parent is the lead. */
  depth: number
  kind: AgentKind
  /** Its definition's name, `lead` or `fork`. A handoff changes it. */
  type: string
  /** What other agents call it, if it was given a name. */
  name: string | null
  description: string
  color: string | null
  state: State
  doing: Activity
  /** `doing` as one line of English. */
  activity: string
  background: boolean
  /** How many of its calls were denied, resolved or not. */
  denials: number
  openDenials: number
  retryOf: AgentId | null
  /** Its last report, or why it failed. */
  result: string | null
  model: string
  /** The model that answered last, where `model` is an outside agent's alias, such as `default`. */
  lastModel?: string
  permissionMode: PermissionMode
  /** Its own requests only. */
  usage: Usage
  /** The size of its last request and reply. */
  contextTokens: number
  /** Its background shell commands that still run. */
  backgroundCommands: number
  /** The git worktree that it works in, if it has one of its own. */
  worktree: string | null
  /** The branch that this worktree was started from and is merged into, if the user chose one. */
  target?: string
  /** What that worktree held when it was last looked at, if anything. */
  work?: WorkSummary
  /** The pull request from its branch, as last seen. */
  pull?: PullRequest
  /** That worktree's entry in the merge queue. */
  merge?: Merge
  /** What would keep that worktree from merging, if anything. */
  conflicts?: Conflict[]
  createdAt: number
  endedAt: number | null
}

/** The archive's part of a `Session`. */
export interface ArchiveMetadata {
  /** The folder that it was started for. A worktree counts as its repository. */
  project: string
  /** First in the archive's list, and never archived or deleted by age. */
  pinned: boolean
  /** Its lead has finished or failed, and the user has yet to look. */
  unread: boolean
  /** Hidden from the live view and the inbox. An imported session starts archived, unless it is watched. */
  archived: boolean
  /** It follows a session that Claude Code runs, or lately ran, outside Treeline. */
  watched: boolean
  /** Null for a session of Treeline's own. Any other is read-only. */
  imported: Provenance | null
}

export interface Provenance {
  /** The transcript that it was copied from. */
  path: string
  /** Claude Code's id of the session whose history it starts with. */
  forkedFrom: string | null
  /** The part of its `usage` that was spent in that session. Subtract it when adding sessions up. */
  inheritedUsage: Usage
  /** What its summaries cost. Claude Code records that apart, and it is no part of `usage`. */
  compactionUsage: Usage
}

/** A session's team and task list at a glance. `revision` grows with each change to tasks or messages. */
export interface TeamSummary {
  teammates: number
  tasks: number
  completedTasks: number
  revision: number
}

export interface Try {
  /** Equal for the tries that were started together. */
  group: string
  /** Counts from 1. */
  number: number
}

export interface Session extends ArchiveMetadata {
  id: SessionId
  leadId: AgentId
  title: string
  cwd: string
  /** The main checkout of the repository that `project` is in, or else `project`. Saved rules hold for all of it. */
  repository: string
  state: State
  /** Whether any of its agents has yet to end. */
  running: boolean
  /** It runs, has failed or is pinned, or holds something that waits for its user. Such a session is never paged. */
  unfinished: boolean
  result: string | null
  /** `result` as a value, once a session that was given a JSON Schema has completed. */
  structuredOutput?: unknown
  /** The whole tree's. */
  usage: Usage
  agents: number
  /** Resolved or not. */
  denials: number
  openDenials: number
  /** Those of all its agents, if there are any. */
  conflicts?: Conflict[]
  /** Its commands run in the operating system's sandbox. */
  sandbox?: true
  /** Its worktree has been merged. */
  merged: boolean
  /** Set if it is one of several tries at a task. At most one of a group is meant to land. */
  try?: Try
  /** Null without teammates or tasks. */
  team: TeamSummary | null
  model: string
  /** Its lead's. */
  lastModel?: string
  effort: Effort | null
  permissionMode: PermissionMode
  /** The machine that runs it, or null for this one. */
  machine: string | null
  /** Set while that machine is not connected. The rest is as it was then. */
  lastSeenAt?: number
  /** What runs it. `imported` for a session that was read from another program's files. */
  runtime: string
  capabilities: Capabilities
  /** The program whose files it came from. */
  source: 'treeline' | 'claude-code'
  sourceId: string | null
  /** The shell command that takes a watched session up again. */
  resumeCommand: string | null
  createdAt: number
  updatedAt: number
}

/** What the live view lists and counts as one: a session, or all the tries of a group. */
export function taskOf(session: Session): string {
  return session.try?.group ?? session.id
}

export function hasEnded(state: State): boolean {
  return state === 'completed' || state === 'denied' || state === 'failed' || state === 'stopped'
}

/** Whether waiting longer is pointless: the session needs its user, or has nothing left to run. */
export function isSettled(session: Session): boolean {
  return session.state === 'needs-input' || !session.running
}

const LIST_MARKER = /^\s*(?:[-*+•]|\d+[.)])\s+/

/** The question that a reply ends on, if any. Such a question has no item in the inbox. */
export function closingQuestion(reply: string): string | undefined {
  const lines = reply.trimEnd().slice(-1000).split('\n')
  // A list after a question holds its choices, and the items of a closing list may be questions themselves.
  const lastProse = lines.findLastIndex((line) => line.trim() !== '' && !LIST_MARKER.test(line))
  const sentences = lines
    .slice(Math.max(lastProse, 0))
    .filter((line) => !/^#+ /.test(line) || line === lines.at(-1))
    .flatMap((line) =>
      line
        .replace(LIST_MARKER, '')
        .replace(/^#+ |\*\*|`/g, '')
        .trim()
        .split(/(?<=[.!?])\s+|(?<=[。！？])/),
    )
  return sentences.findLast((sentence) => /\p{L}.*[?？؟]["'”’)*_]*$/u.test(sentence))?.trim()
}

/** A session's state is the most pressing one in its tree. */
export function sessionState(lead: Agent, agents: readonly Agent[]): State {
  if (agents.some((agent) => agent.state === 'needs-input')) return 'needs-input'
  if (agents.some((agent) => agent.state === 'working')) return 'working'
  if (agents.some((agent) => agent.openDenials > 0)) return 'denied'
  return lead.state
}

/** Depth-first, siblings in the order given. */
export function parentsFirst<T extends Pick<Agent, 'id' | 'parentId'>>(agents: readonly T[]): T[] {
  const children = new Map<AgentId | null, T[]>()
  for (const agent of agents) children.set(agent.parentId, [...(children.get(agent.parentId) ?? []), agent])
  const below = (parentId: AgentId | null): T[] =>
    (children.get(parentId) ?? []).flatMap((agent) => [agent, ...below(agent.id)])
  return below(null)
}

/** Unlike a lead or a teammate, it works for its parent, so it can be retried or sent to the background. */
export function isDelegate({ kind }: Pick<Agent, 'kind'>): boolean {
  return kind !== 'lead' && kind !== 'teammate'
}

type Placed = Pick<Agent, 'kind' | 'retryOf'>

/** Whether its runtime started it by itself. Treeline starts the leads, retries and forks of every runtime. */
export function isReported({ kind, retryOf }: Placed, can: Capabilities): boolean {
  return kind === 'subagent' && !retryOf && !can.delegation
}

/** What can be done to one agent of a session. An outside agent's subagents answer to it alone. */
export function capabilitiesOf(agent: Placed, can: Capabilities): Capabilities {
  if (can.delegation || agent.kind === 'lead') return can
  return isReported(agent, can)
    ? { ...can, fork: false, rewind: false, message: false, stop: can.stopChild }
    : { ...can, fork: false, rewind: false }
}

/** Where a denied call cannot be run again by itself, a lead is retried too, in its own conversation. */
export function canBeRetried(agent: Pick<Agent, 'kind'>, can: Capabilities | undefined): boolean {
  return isDelegate(agent) || (can !== undefined && can.retry && !can.replay)
}

/** Outside agents give one cost for the whole tree, so such a subagent has none of its own. */
export function isCountedInLead({ parentId, usage }: Pick<Agent, 'parentId' | 'usage'>): boolean {
  return parentId !== null && usage.isUnreported === true
}
