import type { Capabilities } from '#shared/capabilities'
import type { OutputPatch } from '#shared/commands'
import type { AgentId, ItemId } from '#shared/ids'
import type { ItemOf } from '#shared/inbox'
import type { Coded } from '#shared/language/coded'
import type { Effort } from '#shared/models'
import type { Offer } from '#shared/offer'
import type { DenialCause, PermissionMode } from '#shared/permissions'
import type { Placement } from '#shared/sandbox'
import type { Environment } from '#shared/session-options'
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
import type { RunningTotal, Tokens } from '#shared/usage'

/** A message for an agent, or a denied call that the user has since allowed. */
export type QueuedMessage = MessageEntry | { kind: 'replay'; itemId: ItemId; call: Call }

export interface Mail {
  id: number
  message: QueuedMessage
}

/** What the user can change while an agent runs. */
export interface RunSettings {
  mode: PermissionMode
  modelId: string
  effort: Effort | null
  contextLimit: number
}

export interface Prompt {
  input: Call['input']
  why: Coded
  diff?: string
  grants: string[]
  /** Where the command runs if it is allowed. */
  sandbox?: Placement
}

/** A question or a plan for the user. Their answer is the call's result. */
export type Consultation = Pick<ItemOf<'question'>, 'type' | 'input'> | Pick<ItemOf<'plan'>, 'type' | 'input'>

export interface Denial {
  input: Call['input']
  why: Coded
  cause: DenialCause
  grants?: string[]
  diff?: string
  /** As for a prompt. */
  sandbox?: Placement
  /** What a command had printed when a sandbox stopped it. */
  output?: string
  /** Where it had moved its shell by then. */
  shellFolder?: ResultEntry['shellFolder']
}

/** What was used since the last report. */
export interface UsageReport extends Tokens {
  model: string
  /** Null if it is unknown. Left out, it is worked out from the tokens if the model's price is known. */
  costUsd?: number | null
  /** False on a subscription, where the cost is only what the API would have charged. */
  billed?: boolean
  contextTokens?: number
  /** It is a turn's figures or a correction, and so does not count as a request. */
  isSum?: true
  /** The agent's own, which later runs get as `AgentContext.reportedTotal`. */
  total?: RunningTotal
}

/** A subagent that the runtime has started by itself. */
export interface Child {
  /** The runtime's own id for it. Reporting the same id again resumes the same agent. */
  outsideId: string
  /** The parent's call that started it, if any did. */
  callId: string | null
  type: string
  description: string
  task: string
  background: boolean
}

/** What a runtime learns once its agent has started. Each report holds only what has changed. */
export interface Facts {
  outsideId?: string
  capabilities?: Capabilities
  /** It replaces the session's last one. */
  offer?: Offer
  /** What the agent is really using, where it chose or changed that itself. */
  settings?: Partial<Pick<RunSettings, 'mode' | 'modelId' | 'effort'>>
  contextTokens?: number
  /** A child that its parent turns out not to wait for. */
  background?: true
}

/** How a run ended. After `handed-off` the same agent runs again, under its new definition. */
export type Outcome =
  | { phase: 'completed' | 'handed-off'; result: string }
  | { phase: 'failed' | 'stopped'; why: Coded }

/** What a call may change, besides the agent's own folder. */
export interface Reach {
  file?: string
  folders?: string[]
}

/**
 * What the supervisor gives a runtime for one run of one agent: messages in, entries out, the user's inbox,
 * usage and children. A call resolves once its change is committed, and rejects if the run is over.
 */
export interface Host {
  /**
   * The oldest unread mail, and the settings. Given `known`, it waits for other settings, or until the oldest
   * mail is not `knownMailId`.
   */
  receive: (
    known?: RunSettings,
    knownMailId?: number,
  ) => Promise<{ mail: Mail | undefined; settings: RunSettings }>
  /** Replaces mail with entries in one commit, so that it is read exactly once. False if it was withdrawn. */
  deliver: (mail: Mail, entries: EntryBody[]) => Promise<boolean>
  /**
   * Takes mail out of the queue while an agent is offered it that may not take it, until it is delivered or put
   * back. If the run ends first, the user's own is marked as not sent. False if it was withdrawn.
   */
  offer: (mail: Mail) => Promise<boolean>
  putBack: (mail: Mail) => Promise<void>

  /** A reply opens its tool calls. Each must then get exactly one result. */
  append: (entries: EntryBody[]) => Promise<void>
  /** Shows more of the reply that is being written, until that reply is appended. */
  stream: (delta: Draft) => Promise<void>
  /**
   * `input` is what the call runs with, where that may differ from what the model wrote. With `reach`, it resolves
   * once a checkpoint covers that.
   */
  startCall: (callId: string, input?: Call['input'], reach?: Reach) => Promise<void>
  /**
   * Shows what a call has printed, until it has its result. `LiveOutput` makes the patches. If the call is
   * interrupted, that goes into its result, unless it `awaitsHooks`, which may hide some of it.
   */
  showOutput: (callId: string, patch: OutputPatch, awaitsHooks?: boolean) => Promise<void>
  finishCall: (result: ResultEntry) => Promise<void>
  /** Ends every open call as interrupted, and withdraws its prompt. */
  abandonCalls: (why: Coded) => Promise<void>

  /** The mode as it is now, and the rules that the user has allowed for the session. */
  permissions: () => Promise<{ mode: PermissionMode; grants: string[] }>
  /**
   * Asks the user to allow an open call. After `refused` the call has its result. `reconsider` means that the
   * mode or the allowed rules changed while the prompt was open, so the runtime decides again.
   */
  ask: (callId: string, prompt: Prompt) => Promise<'allowed' | 'refused' | 'reconsider'>
  /** Closes a call that was refused without asking, and shows that in the inbox. */
  deny: (callId: string, denial: Denial) => Promise<void>
  /** Puts a question or a plan in the inbox. The user's answer becomes the call's result. */
  consult: (callId: string, request: Consultation) => Promise<void>
  /** Waits for a result that the user or a subagent gives. */
  awaitResult: (callId: string) => Promise<ResultEntry>

  /** Adds to what the session has spent. It is accepted even after the run is over, since it was billed. */
  usage: (report: UsageReport) => Promise<void>
  /**
   * Shows a child in the tree, and calls `run` with a host and a signal of its own. The child is working until
   * `run` settles. The runtime itself tells the parent the outcome.
   */
  child: (child: Child, run: (host: Host, signal: AbortSignal) => Promise<Outcome>) => Promise<void>
  /** Stores what the runtime learns once its agent has started, for later runs and for the user's controls. */
  remember: (facts: Facts) => Promise<void>
}

export interface RunningCommand {
  id: string
  command: string
  /** By default, when it is first reported. */
  startedAt?: number
}

export interface CommandProgress {
  patch: OutputPatch
  addresses: string[]
  exitCode: number | null
}

/** The host for what outlasts a run, such as background commands and servers. */
export interface SessionHost {
  entriesAfter: (agentId: AgentId, seq: number) => Promise<Entry[]>
  /** Names secrets for the store to blank. Only workers read the `env` of settings files. */
  withhold: (agentId: AgentId, env: Environment) => Promise<void>
  /** Blanks the secrets in a file of saved output, once it is complete. */
  outputSaved: (agentId: AgentId, path: string) => Promise<void>
  /** Gives all the background commands that the agent has running. */
  commandsChanged: (agentId: AgentId, running: RunningCommand[]) => Promise<void>
  commandProgress: (agentId: AgentId, id: string, progress: CommandProgress) => Promise<void>
  /** Shows in the inbox that the sandbox blocked a command whose call had already returned. */
  blocked: (agentId: AgentId, callId: string, denial: Omit<Denial, 'output' | 'shellFolder'>) => Promise<void>
  /** Posts a message from Treeline, which wakes the agent unless it was stopped or has failed. */
  tell: (agentId: AgentId, message: Coded) => Promise<void>
  /** Asks for a run of an agent that has gone on by itself. False if it was stopped or has failed. */
  wake: (rootId: AgentId, outsideId: string) => Promise<boolean>
  note: (agentId: AgentId, entry: NoticeEntry | HookEntry) => Promise<void>
}
