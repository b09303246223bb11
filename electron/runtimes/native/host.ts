import type { ApiHeaders } from '#shared/api-headers'
import type { ApiUsage } from '#shared/billing'
import type { Definition } from '#shared/definitions'
import type { Fault } from '#shared/faults'
import type { AgentId, ItemId } from '#shared/ids'
import type { Effort, Model } from '#shared/models'
import type { DenialCause, PermissionMode } from '#shared/permissions'
import type { Chooser } from '#shared/provenance'
import type { Environment } from '#shared/session-options'
import type { NewTask, Task, TaskChange } from '#shared/teams'
import type { Call } from '#shared/tool-calls'
import type {
  Draft,
  Entry,
  EntryBody,
  HandoffEntry,
  HookEntry,
  MessageEntry,
  NoticeEntry,
  ResultEntry,
} from '#shared/transcript'

/** A message for an agent, or a denied call that the user has since allowed. */
export type QueuedMessage = MessageEntry | { kind: 'replay'; itemId: ItemId; call: Call }

export interface Mail {
  id: number
  letter: QueuedMessage
}

export interface Endpoint {
  apiKey: string
  baseUrl: string | null
  headers: ApiHeaders
}

/** How a request departs from the agent's own model and effort. */
export interface RequestOptions {
  /** An id, not an alias. */
  model?: string
  effort?: Effort
  /** It is outside the agent's conversation, as a classifier's or a search's is. */
  side?: boolean
  /** What the agent's row says meanwhile. */
  activity?: string
  /** Equal for requests with the same proxy and certificates, which fail together. */
  network?: string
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
  usage: ApiUsage | null
  /** Committed together with the usage. */
  entries: EntryBody[]
  /** Holds the next request back for as long as it calls for. */
  fault?: Fault
}

/** What the gate needs to know about an open call, as things are now. */
export interface PermissionState {
  /** The supervisor has the call in hand, or has already answered it. */
  handedOver: boolean
  /** The user allowed this very call. */
  approved: boolean
  /** It is a denied call that the user has since allowed, with the input that they were shown. */
  replayed: boolean
  mode: PermissionMode
  /** The agent or one above it is in dontAsk mode. */
  underDontAsk: boolean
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
  grants?: string[]
  diff?: string
}

/** An agent to start. A null model or effort is the parent's. */
export interface Assignment {
  kind: 'subagent' | 'fork' | 'tool' | 'teammate'
  /** Null for a fork, which has its parent's. */
  definition: Definition | null
  name?: string
  /** For a tool agent that keeps its history: the tool whose calls all go to one agent. */
  thread?: string
  description: string
  task: string
  /** An id, not an alias. */
  model: string | null
  effort: Effort | null
  choosers: { model: Chooser; effort: Chooser }
  background: boolean
  isolated: boolean
  worktreeBase: 'default-branch' | 'head'
  /** The skill that the task comes from, whose rules and hooks hold for it. */
  skill?: string
}

export interface Outcome {
  /** After `handed-off` the same agent runs again, under its new definition. */
  phase: 'completed' | 'failed' | 'stopped' | 'handed-off'
  result: string
}

/** What the user can change while an agent runs. */
export interface RunSettings {
  mode: PermissionMode
  modelId: string
  contextLimit: number
}

/** Messages and tasks. Where there is a `callId`, the effect and the call's result commit together. */
export interface TeamHost {
  sendMessage: (callId: string, to: string, text: string) => Promise<void>
  readBoard: () => Promise<{ tasks: Task[]; members: string[] }>
  reserveTaskId: () => Promise<string>
  createTask: (callId: string, id: string, task: NewTask) => Promise<void>
  updateTask: (callId: string, change: TaskChange) => Promise<void>
  /** The agent's running children, team and open tasks, in words. */
  openWork: () => Promise<string>
}

/**
 * All that one run of one agent can reach beyond its own process: storage, the user and other agents.
 * A call resolves once what it changed is committed, and rejects if the run has been stopped.
 */
export interface Host extends TeamHost {
  /** The entries after `seq`, and the oldest unread mail. */
  catchUp: (seq: number) => Promise<{ entries: Entry[]; mail: Mail | undefined; now: RunSettings }>
  /** Turns mail into entries, so that it is read exactly once. */
  deliver: (mail: Mail, entries: EntryBody[]) => Promise<void>
  append: (entries: EntryBody[]) => Promise<void>
  /** Whether a child or a timer is still going to wake the agent. */
  expectsWakeUp: () => Promise<boolean>

  /** Waits for a request slot, and for any fault to be over. */
  beginRequest: (wish: RequestOptions) => Promise<Ticket>
  /** The API has begun to answer a request that had failed. */
  responded: (ticketId: number) => Promise<void>
  stream: (delta: Draft) => Promise<void>
  endRequest: (ticketId: number, report: RequestReport) => Promise<void>

  /** With null, what holds for anything that the agent does. */
  permissionState: (callId: string | null) => Promise<PermissionState>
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
  /** Answers a transfer call and makes the agent another one, in one commit. */
  handOff: (
    target: { definition: Definition; model: string | null },
    entries: [ResultEntry, HandoffEntry],
  ) => Promise<void>
  /** Stops a descendant, and says what became of it. */
  stopAgent: (id: string) => Promise<string>
  enterPlanMode: () => Promise<void>
  scheduleWakeUp: (at: number, text: string) => Promise<void>
}

/** What a session's long-lived parts, its background commands, servers and hooks, reach outside any run. */
export interface SessionHost {
  entriesAfter: (agentId: AgentId, seq: number) => Promise<Entry[]>
  /** Has the store blank the credentials in the settings files' `env`, which only workers read. */
  withhold: (agentId: AgentId, env: Environment) => Promise<void>
  /** Has the secrets blanked in a finished file of output to which no result or message points. */
  outputSaved: (agentId: AgentId, path: string) => Promise<void>
  commandsChanged: (agentId: AgentId, running: number) => Promise<void>
  /** Posts a message from Treeline, which wakes the agent unless it was stopped or has failed. */
  tell: (agentId: AgentId, text: string) => Promise<void>
  note: (agentId: AgentId, entry: NoticeEntry | HookEntry) => Promise<void>
}
