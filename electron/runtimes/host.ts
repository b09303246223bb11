import type { AgentId, ItemId } from '#shared/ids'
import type { ItemOf } from '#shared/inbox'
import type { Coded } from '#shared/language/coded'
import type { DenialCause, PermissionMode } from '#shared/permissions'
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

/** A message for an agent, or a denied call that the user has since allowed. */
export type QueuedMessage = MessageEntry | { kind: 'replay'; itemId: ItemId; call: Call }

export interface Mail {
  id: number
  letter: QueuedMessage
}

/** What the user can change while an agent runs. */
export interface RunSettings {
  mode: PermissionMode
  modelId: string
  contextLimit: number
}

export interface Prompt {
  input: Call['input']
  why: Coded
  diff?: string
  grants: string[]
}

/** A question or a plan for the user. Their answer is the call's result. */
export type Consultation = Pick<ItemOf<'question'>, 'type' | 'input'> | Pick<ItemOf<'plan'>, 'type' | 'input'>

export interface Denial {
  input: Call['input']
  why: Coded
  cause: DenialCause
  grants?: string[]
  diff?: string
}

export interface Outcome {
  /** After `handed-off` the same agent runs again, under its new definition. */
  phase: 'completed' | 'failed' | 'stopped' | 'handed-off'
  result: string
}

/**
 * What the supervisor gives a runtime for one run of one agent: messages in, entries out, and the user's inbox.
 * A call resolves once its change is committed, and rejects if the run is over.
 */
export interface Host {
  /** Replaces mail with entries in one commit, so that it is read exactly once. */
  deliver: (mail: Mail, entries: EntryBody[]) => Promise<void>

  /** A reply opens its tool calls. Each must then get exactly one result. */
  append: (entries: EntryBody[]) => Promise<void>
  /** Shows more of the reply that is being written. */
  stream: (delta: Draft) => Promise<void>
  startCall: (callId: string) => Promise<void>
  finishCall: (result: ResultEntry) => Promise<void>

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
