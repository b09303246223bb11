import type { AgentId, ItemId, SessionId } from './ids'
import type { DenialCause } from './permissions'

export type ItemKind = 'permission' | 'denial' | 'question' | 'plan' | 'budget'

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

/** Something that waits, or waited, for the user. */
export interface Item {
  id: ItemId
  kind: ItemKind
  status: ItemStatus
  sessionId: SessionId
  agentId: AgentId
  /** Empty, as `tool` is, for what no call asked: a spent budget, or a stalled team's question. */
  callId: string
  tool: string
  /** The exact input of the call: `{questions: Question[]}` for a question, `{plan: string}` for a plan. */
  input: Record<string, unknown>
  reason: string
  /** Set on a denial. */
  cause: DenialCause | null
  /** The change that a file tool would make, as a unified diff. */
  diff: string | null
  /** The rules that allowing it for the session, or always, would add. Empty when that is not on offer. */
  grants: string[]
  /** The user's note on a refusal, or the answer to a question. */
  reply: string | null
  createdAt: number
  resolvedAt: number | null
}

/** What always allowing a call does, or would do. */
export interface AlwaysAllow {
  rules: string[]
  project: string
  /** Where the rules are saved. */
  file: string
  /** The project is not trusted, so its allow rules do not count yet. */
  needsTrust: boolean
  /** The open prompts and denials that the rules cover, less the stale ones. Their calls run. */
  items: Item[]
}

export interface Question {
  question: string
  header: string
  options: { label: string; description: string }[]
  multiSelect?: boolean
}

export const LIMITS = ['session', 'day', 'agents'] as const
export type Limit = (typeof LIMITS)[number]

/** The input of a budget item: dollars, or a number of agents. Allowing it grants `allowance` more. */
export type ReachedLimit = Record<'used' | 'cap' | 'allowance', number> & { limit: Limit } & Item['input']

/** Undefined for any other item, such as a pause that the API caused. */
export function limitOf({ kind, input }: Item): ReachedLimit | undefined {
  return kind === 'budget' && LIMITS.some((limit) => limit === input.limit)
    ? (input as ReachedLimit)
    : undefined
}

/** A rule or a hook would deny the call again, so only a change to it helps. */
export function canBeAllowed(item: Item): boolean {
  return item.cause !== 'rule' && item.cause !== 'hook'
}

/** Equal for two attempts at one thing. How a command is described, timed or waited for is no part of that. */
export function callKey({ tool, input }: Pick<Item, 'tool' | 'input'>): string {
  if (tool === 'Bash') return JSON.stringify([tool, String(input.command).trim()])
  const effect = tool === 'Agent' ? { ...input, description: undefined } : input
  return JSON.stringify([tool, effect], (_key, value: unknown) =>
    value?.constructor === Object
      ? Object.fromEntries(Object.entries(value).sort(([a], [b]) => (a < b ? -1 : 1)))
      : value,
  )
}
