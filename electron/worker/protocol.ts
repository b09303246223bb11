import type { Capabilities } from '#shared/capabilities'
import type { AgentId, SessionId } from '#shared/ids'
import type { Roster } from '#shared/teams'
import type { Draft, EntryPage } from '#shared/transcript'
import type { RunResult } from '../platform/processes/run-process'
import type { Child, Outcome, SessionHost } from '../runtimes/host'
import type { NativeHost, News, Preflight } from '../runtimes/native-host'
import type {
  AgentContext,
  CommandChoice,
  ContainedRequest,
  FolderContext,
  LeadPlan,
  Notification,
  SessionContext,
} from '../runtimes/runtime'

/** One attempt to advance an agent. Once it is no longer the agent's current run, it can change nothing. */
export interface RunRef {
  id: number
  agentId: AgentId
  sessionId: SessionId
}

/** Calls that change nothing, so any worker can answer them, and another can if that one dies. */
export interface WorkerQueries extends Preflight {
  capabilities: (runtime: string) => Promise<Capabilities>
  planLead: (runtime: string, context: FolderContext, roster: Roster) => Promise<LeadPlan>
}

/** What the supervisor asks of a worker. */
export interface WorkerApi extends WorkerQueries {
  run: (runtime: string, run: RunRef, session: SessionContext, agent: AgentContext) => Promise<Outcome>
  /** Runs the work that came with a reported child, which the worker keeps under `key`. */
  runChild: (run: RunRef, key: number) => Promise<Outcome>
  /** Resolves once the run's processes are gone. */
  interrupt: (runId: number) => Promise<void>
  close: (rootId: AgentId) => Promise<void>
  /** Starts the Notification hooks, and does not wait for them. */
  notify: (session: SessionContext, notification: Notification) => Promise<void>
  stopCommands: (rootId: AgentId, agentId: AgentId, choice: CommandChoice) => Promise<void>
  /** Runs a command in a sandbox like the session's. The next two know it by `key`. */
  runContained: (key: string, session: SessionContext, request: ContainedRequest) => Promise<RunResult>
  containedOutput: (key: string) => Promise<string>
  stopContained: (key: string) => Promise<void>
  reloadConfiguration: (trustedFolders: string[]) => Promise<void>
  /** Answered unless the event loop is stuck. */
  ping: () => Promise<void>
}

type RemoteHost = Omit<NativeHost, 'child' | 'catchUp' | 'showDraft'> & {
  /** A function cannot cross to the supervisor, so a child's work is named by a key. */
  child: (child: Child, key: number) => Promise<void>
  /** A long transcript crosses in pages, so that the supervisor goes on between them. */
  catchUp: (seq: number) => Promise<News & EntryPage>
}

type RemoteSessionHost = Omit<SessionHost, 'entriesAfter'> & {
  entriesAfter: (agentId: AgentId, seq: number) => Promise<EntryPage>
}

/** The host as the supervisor implements it: for any run, and not always asynchronously. */
export type RunServices = {
  [M in keyof RemoteHost]: (
    run: RunRef,
    ...args: Parameters<RemoteHost[M]>
  ) => ReturnType<RemoteHost[M]> | Awaited<ReturnType<RemoteHost[M]>>
}

export type SessionServices = {
  [M in keyof RemoteSessionHost]: (
    ...args: Parameters<RemoteSessionHost[M]>
  ) => Awaited<ReturnType<RemoteSessionHost[M]>>
}

/** What a worker asks of the supervisor. */
export type SupervisorApi = RunServices &
  SessionServices & { showDrafts: (drafts: [RunRef, Draft][]) => void }
