import type { Definition } from '#shared/definitions'
import type { AgentId, ItemId } from '#shared/ids'
import type { Effort, Model } from '#shared/models'
import type { DenialCause, PermissionMode } from '#shared/permissions'
import type { Call } from '#shared/tool-calls'
import type {
  Draft,
  Entry,
  EntryBody,
  HookEntry,
  MessageEntry,
  NoticeEntry,
  ResultEntry,
} from '#shared/transcript'
import type { Tokens } from '#shared/usage'

/** A message for an agent, or a denied call that the user has since allowed. */
export type Letter = MessageEntry | { kind: 'replay'; itemId: ItemId; call: Call }

export interface Mail {
  id: number
  letter: Letter
}

export interface Endpoint {
  apiKey: string
  baseUrl: string | null
}

/** How a request departs from the agent's own model and effort. */
export interface RequestWish {
  model?: string
  effort?: Effort
  /** It is outside the agent's conversation, as a classifier's or a search's is. */
  side?: boolean
}

/** Leave to make one model request, with the settings in force now. */
export interface Ticket extends Endpoint {
  id: number
  modelId: string
  model: Model
  effort: Effort | null
}

export interface RequestReport {
  /** Null if the request failed before the API counted anything. */
  tokens: Tokens | null
  webSearches?: number
  /** Committed together with the usage. */
  entries: EntryBody[]
}

/** What the gate needs to know about an open call, as things are now. */
export interface Standing {
  /** The supervisor has the call in hand, or has already answered it. */
  handedOver: boolean
  /** The user allowed this very call. */
  approved: boolean
  mode: PermissionMode
  canPrompt: boolean
  grants: string[]
}

export interface Prompt {
  input: Call['input']
  reason: string
  diff?: string
  grants: string[]
}

export interface Denial {
  input: Call['input']
  reason: string
  cause: DenialCause
  diff?: string
}

/** A subagent to start. A null model is the parent's. */
export interface Assignment {
  definition: Definition
  description: string
  task: string
  model: string | null
  effort: Effort | null
  background: boolean
  isolated: boolean
  worktreeBase: 'default-branch' | 'head'
  /** The skill that the task comes from, whose rules and hooks hold for it. */
  skill?: string
}

export interface Outcome {
  phase: 'completed' | 'failed' | 'stopped'
  result: string
}

/**
 * All that one run of one agent can reach beyond its own process: storage, the user and other agents.
 * A call resolves once what it changed is committed, and rejects if the run has been stopped.
 */
export interface Host {
  /** The entries after `seq`, the oldest unread mail, and the agent's permission mode. */
  catchUp: (seq: number) => Promise<{ entries: Entry[]; mail: Mail | undefined; mode: PermissionMode }>
  /** Turns mail into entries, so that it is read exactly once. */
  deliver: (mail: Mail, entries: EntryBody[]) => Promise<void>
  append: (entries: EntryBody[]) => Promise<void>
  /** Whether a child or a timer is still going to wake the agent. */
  expectsWakeUp: () => Promise<boolean>

  /** Waits for a request slot. */
  beginRequest: (wish: RequestWish) => Promise<Ticket>
  stream: (delta: Draft) => Promise<void>
  endRequest: (ticketId: number, report: RequestReport) => Promise<void>
  /** Waits, showing the agent as waiting for `reason`. */
  backOff: (ms: number, reason: string) => Promise<void>

  /** With null, what holds for anything that the agent does. */
  standing: (callId: string | null) => Promise<Standing>
  /** `reconsider`: the mode or the grants changed while the prompt was open. A refusal is its own result. */
  ask: (callId: string, prompt: Prompt) => Promise<'allowed' | 'refused' | 'reconsider'>
  deny: (callId: string, denial: Denial) => Promise<void>
  startCall: (callId: string) => Promise<void>
  finishCall: (result: ResultEntry) => Promise<void>
  /** Waits for the result of a call that was handed over, and gives it. */
  awaitResult: (callId: string) => Promise<ResultEntry>

  /** Hands a call over to a new subagent. */
  delegate: (callId: string, assignment: Assignment) => Promise<void>
  /** Hands a call over to the user. */
  consult: (callId: string, kind: 'question' | 'plan', input: Call['input']) => Promise<void>
  /** Stops a descendant, and says what became of it. */
  stopAgent: (id: string) => Promise<string>
  enterPlanMode: () => Promise<void>
  scheduleWakeUp: (at: number, text: string) => Promise<void>
}

/** What a session's long-lived parts, its background commands, servers and hooks, reach outside any run. */
export interface SessionHost {
  entriesAfter: (agentId: AgentId, seq: number) => Promise<Entry[]>
  commandsChanged: (agentId: AgentId, running: number) => Promise<void>
  commandExited: (agentId: AgentId, text: string) => Promise<void>
  note: (agentId: AgentId, entry: NoticeEntry | HookEntry) => Promise<void>
}
