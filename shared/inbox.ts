import type { Capabilities } from './capabilities'
import type { PauseCause } from './faults'
import type { AgentId, ItemId, SessionId } from './ids'
import { coded, word, type Coded, type Value } from './language/coded'
import type { DenialCause } from './permissions'
import type { Placement } from './sandbox'
import { sortKeys } from './sorted'
import type { Call } from './tool-calls'

/** Something that waits, or waited, for the user. Its `type` says what it is, and what its `input` holds. */
export type Item =
  | CallVariant<'permission', Call['input']>
  | CallVariant<'denial', Call['input'], DenialCause>
  | CallVariant<'question', { questions: Question[] }>
  | CallVariant<'plan', { plan: string }>
  | SessionVariant<'idle-team', { questions: Question[]; tasks: string }>
  | SessionVariant<'limit', ReachedLimit>
  | SessionVariant<'pause', { limit: 'api'; cause: PauseCause; detail: string; coded?: Value }>
  | SessionVariant<'environment', { limit: 'environment'; names: string[] }>
  | SessionVariant<'terminal', TerminalWait>

export type ItemType = keyof typeof KINDS
export type ItemOf<T extends ItemType> = Extract<Item, { type: T }>

/** A call that needs permission: its agent waits for an answer, or was denied and went on. */
export type PermissionItem = ItemOf<'permission' | 'denial'>

/** The coarser `kind` that the command line's JSON documents, for each type. */
export const KINDS = {
  permission: 'permission',
  denial: 'denial',
  question: 'question',
  plan: 'plan',
  'idle-team': 'question',
  limit: 'budget',
  pause: 'budget',
  environment: 'budget',
  terminal: 'terminal',
} as const

export type ItemStatus =
  | 'open'
  | 'allowed'
  | 'answered'
  /** The user said no. A refused permission prompt becomes a denial with this status. */
  | 'refused'
  | 'dismissed'
  | 'retried'
  /** Its agent was stopped before anyone answered. */
  | 'cancelled'

interface Variant<Type extends ItemType, Input, Cause = null> {
  id: ItemId
  type: Type
  kind: (typeof KINDS)[Type]
  status: ItemStatus
  sessionId: SessionId
  agentId: AgentId
  /** As for its session. */
  machine: string | null
  input: Input
  why: Coded
  /** `why` in English. */
  reason: string
  cause: Cause
  /** The change that a file tool would make, as a unified diff. */
  diff: string | null
  /** The rules that allowing it for the session, or always, would add. Empty when that is not on offer. */
  grants: string[]
  /** Where its command runs once it is allowed, if the sandbox comes into it. */
  sandbox: Placement | null
  /** The user's note, or the answer to a question. */
  reply: string | null
  createdAt: number
  resolvedAt: number | null
}

/** About one tool call, whose exact input it holds. */
type CallVariant<Type extends ItemType, Input, Cause = null> = Variant<Type, Input, Cause> & {
  callId: string
  tool: string
}

/** About a whole session. The protocol has the fields of a call on every item, so here they are empty. */
type SessionVariant<Type extends ItemType, Input> = Variant<Type, Input> & { callId: ''; tool: '' }

/** A watched session waits for something that can be answered only in its terminal. */
type TerminalWait = Readonly<{
  /** In Claude Code's words. */
  waitingFor: string | null
  since: number
  /** The call that it asks about, if it can be no other. */
  call: Call | null
}>

/** What always allowing a call does, or would do. */
export interface AlwaysAllow {
  rules: string[]
  project: string
  /** Where the rules are saved. */
  file: string
  /** The project is not trusted, so its allow rules do not count yet. */
  needsTrust: boolean
  /** The open prompts and denials that the rules cover, less the stale ones. Their calls run. */
  items: PermissionItem[]
}

export interface Question {
  question: string
  header: string
  options: { label: string; description: string }[]
  multiSelect?: boolean
}

export const LIMITS = ['session', 'day', 'agents'] as const
export type Limit = (typeof LIMITS)[number]

/** In dollars, or in agents. Allowing grants `allowance` more. Format 4's items, all settled, lack the figures. */
export type ReachedLimit = Record<'used' | 'cap' | 'allowance', number> & { limit: Limit }

/** A test for `filter` and `find` that narrows the item. */
export function isOfType<T extends ItemType>(...types: T[]): (item: Item) => item is ItemOf<T> {
  return (item): item is ItemOf<T> => types.some((type) => type === item.type)
}

export const isPermissionItem = isOfType('permission', 'denial')

export function pauseCause(item: Item): PauseCause | undefined {
  return item.type === 'pause' ? item.input.cause : undefined
}

/** Whether the item is a pause that only another key, or its workspace, can end. */
export function lacksKey(item: Item): boolean {
  const cause = pauseCause(item)
  return cause === 'no-key' || cause === 'key-rejected' || cause === 'needs-workspace'
}

/** Whether the item holds no request back, and closes by itself when the API answers. */
export function keepsTrying(item: Item): boolean {
  return pauseCause(item) === 'bad-address' || isOutage(item)
}

/** An outage mostly ends by itself, so a script that waits for the session goes on waiting. */
export function isOutage(item: Item): boolean {
  const cause = pauseCause(item)
  return cause === 'unreachable' || cause === 'keeps-failing'
}

/** What an idle team asks, in English unless `say` words it otherwise. */
export function idleTeamQuestion(why: Coded, tasks: string, say: (text: Coded) => string = word): Question {
  return {
    header: say(coded('idleTeam.header')),
    question: say(coded('idleTeam.question', { why })),
    options: [
      { label: say(coded('idleTeam.finish')), description: tasks },
      { label: say(coded('idleTeam.delete')), description: say(coded('idleTeam.notNeeded')) },
    ],
  }
}

/** A rule or a hook would deny the call again, so only a change to it helps. */
export function canBeAllowed(item: Item): boolean {
  return item.cause !== 'rule' && item.cause !== 'hook'
}

/** Only a runtime that makes a stored call again can be told where to. */
export function canBeSandboxed(item: Item, { replay }: Capabilities): boolean {
  return replay && isPermissionItem(item) && item.tool === 'Bash' && canBeAllowed(item)
}

/** Equal for two attempts at the same call. A command's description, timeout and background flag do not count. */
export function callKey({ tool, input }: Pick<PermissionItem, 'tool' | 'input'>): string {
  if (tool === 'Bash') return JSON.stringify([tool, String(input.command).trim(), input.cwd])
  const effect = tool === 'Agent' ? { ...input, description: undefined } : input
  return JSON.stringify([tool, effect], sortKeys)
}
