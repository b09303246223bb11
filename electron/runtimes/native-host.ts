// What the supervisor and Treeline's own runtime share beyond the contract. No other runtime needs any of it.
import type { Activity } from '#shared/activity'
import type { ApiHeaders } from '#shared/api-headers'
import type { ApiUsage } from '#shared/billing'
import type { ConfigReport, Definition } from '#shared/definitions'
import type { Fault } from '#shared/faults'
import type { Coded } from '#shared/language/coded'
import type { Effort, Model } from '#shared/models'
import type { Decision, PermissionMode } from '#shared/permissions'
import type { KeyCheck } from '#shared/protocol'
import type { Chooser } from '#shared/provenance'
import type { Placement } from '#shared/sandbox'
import type { Environment } from '#shared/session-options'
import type { NewTask, Task, TaskChange } from '#shared/teams'
import type { Call } from '#shared/tool-calls'
import type { Draft, Entry, EntryBody, HandoffEntry, ResultEntry } from '#shared/transcript'
import type { Policy } from '../permissions/policy'
import type { Host, Mail, Reach, RunSettings } from './host'
import type { FolderContext } from './runtime'

export interface Endpoint {
  apiKey: string
  baseUrl: string | null
  headers: ApiHeaders
}

/** How a request differs from the agent's own model and effort. */
export interface RequestOptions {
  /** An id, not an alias. */
  model?: string
  /** The ids of the models that may answer while that one stays overloaded, in order. */
  fallbacks?: string[]
  effort?: Effort
  /** It is outside the agent's conversation, as a classifier's or a search's is. */
  side?: boolean
  /** What the agent's row says meanwhile. */
  activity?: Activity
  /** Equal for requests with the same proxy and certificates, which fail together. */
  network?: string
}

/** Permission to make one model request, with the settings in force now. */
export interface Ticket extends Endpoint {
  id: number
  modelId: string
  model: Model
  effort: Effort | null
  /** The agent has a message to read, which may have come while it waited for the ticket. */
  hasMail?: boolean
}

export interface RequestReport {
  /** Null if the request failed before the API counted anything. */
  usage: ApiUsage | null
  /** Committed together with the usage. */
  entries: EntryBody[]
  /** Decides how long the next request is held back. */
  fault?: Fault
}

/** What the gate needs to know about an open call, as things are now. */
export interface PermissionState {
  /** The call waits for a subagent or the user, or already has its result. */
  handedOver: boolean
  /** The user allowed this very call. */
  approved: boolean
  /** It is a denied call that the user has since allowed, with the input that they were shown. */
  replayed: boolean
  /** Where the user allowed its command to run. */
  sandbox?: Placement
  mode: PermissionMode
  /** The agent or one above it is in dontAsk mode. */
  underDontAsk: boolean
  canPrompt: boolean
  grants: string[]
}

/** All that a run needs to know to choose its next step. */
export interface News {
  /** Those after the `seq` that it gave. */
  entries: Entry[]
  /** The oldest that is unread. */
  mail: Mail | undefined
  settings: RunSettings
  /** What holds for a call that is yet to be made. */
  permissions: PermissionState
}

/** The first calls of a reply, which the gate has allowed under these permissions. */
export interface Opening {
  calls: { id: string; input?: Call['input']; reach?: Reach }[]
  permissions: PermissionState
  judgedAt: number
  onlyReads: boolean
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

/** The host of Treeline's own runtime, which also makes its model requests, subagents and teams through the supervisor. */
export interface NativeHost extends Host, TeamHost {
  catchUp: (seq: number) => Promise<News>
  /**
   * `endRequest`, `startCall` and `catchUp` in one. The calls start all or none: none if the permissions have
   * changed, if they had to wait or have no checkpoint, or if a secret was blanked in one.
   */
  commitReply: (
    seq: number,
    ticketId: number,
    report: RequestReport,
    opening: Opening,
  ) => Promise<{ news: News; hasStarted: boolean }>
  /**
   * `finishCall`, `catchUp` and `beginRequest` in one, for a reply's last call. There is a ticket only if nothing
   * holds the request back. One that is not used at once must be ended.
   */
  commitResult: (
    seq: number,
    result: ResultEntry,
    options: RequestOptions,
  ) => Promise<{ news: News; ticket: Ticket | undefined }>
  /** As `stream`, but sent in batches, and nothing comes back. Null drops what has yet to be sent. */
  showDraft: (delta: Draft | null) => void
  /** Whether a child or a timer is still going to wake the agent. */
  expectsWakeUp: () => Promise<boolean>
  /**
   * Waits until files may be changed by something that is no call, such as a hook. `isForMessage` says that it
   * runs for the user's next message, whose checkpoint must come first.
   */
  awaitCheckpoint: (isForMessage: boolean) => Promise<void>

  /** Waits for a request slot, and for any fault to be over. */
  beginRequest: (options: RequestOptions) => Promise<Ticket>
  /** The API has begun to answer a request that had failed. */
  responded: (ticketId: number) => Promise<void>
  endRequest: (ticketId: number, report: RequestReport) => Promise<void>

  /** With null, what holds for anything that the agent does. `onlyReads` says that the call can change no file. */
  permissionState: (callId: string | null, onlyReads?: boolean) => Promise<PermissionState>

  /** Starts a subagent, whose report answers the call. */
  delegate: (callId: string, assignment: Assignment) => Promise<void>
  /** Answers a transfer call and switches the agent's definition, in one commit. */
  handOff: (
    target: { definition: Definition; model: string | null },
    entries: [ResultEntry, HandoffEntry],
  ) => Promise<void>
  /** Stops a descendant, and says what became of it. */
  stopAgent: (id: string) => Promise<string>
  enterPlanMode: () => Promise<void>
  scheduleWakeUp: (at: number, message: Coded) => Promise<void>
}

/** Questions about a folder's configuration and key that need no session. */
export interface Preflight {
  inspect: (context: FolderContext) => Promise<ConfigReport>
  /** What the gate would say to a lead. No hook and no classifier runs. */
  check: (call: Call, context: FolderContext) => Promise<Decision>
  /** Whether the gate would allow an agent's earlier call if `rules` were allowed too. */
  wouldAllow: (
    call: Call,
    context: FolderContext,
    agent: Pick<Policy, 'cwd' | 'worktree' | 'mode'>,
    rules: string[],
  ) => Promise<boolean>
  /** Throws why the sandbox cannot start, if it cannot. */
  checkSandbox: (env: Environment) => Promise<void>
  tryKey: (
    endpoint: Endpoint,
    context: FolderContext,
    how?: { byMessage?: boolean },
  ) => Promise<Omit<KeyCheck, 'source'>>
}
