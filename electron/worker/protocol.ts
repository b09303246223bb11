import type { ConfigReport } from '#shared/definitions'
import type { AgentId, SessionId } from '#shared/ids'
import type { Decision } from '#shared/permissions'
import type { Roster } from '#shared/teams'
import type { Call } from '#shared/tool-calls'
import type { AgentContext, SessionContext, FolderContext } from '../runtimes/context'
import type { Outcome, SessionHost } from '../runtimes/host'
import type { NativeHost } from '../runtimes/native-host'
import type { tryKey } from '../runtimes/native/model/client'
import type { LeadPlan, wouldAllow } from '../runtimes/native/preflight'

/** One attempt to advance an agent. Once it is no longer the agent's current run, it can change nothing. */
export interface RunRef {
  id: number
  agentId: AgentId
  sessionId: SessionId
}

/** What the supervisor asks of a worker. */
export interface WorkerApi {
  run: (run: RunRef, session: SessionContext, agent: AgentContext) => Promise<Outcome>
  /** Resolves once the run's processes are gone. */
  abort: (runId: number) => Promise<void>
  stopCommands: (rootId: AgentId, agentId: AgentId) => Promise<void>
  /** Ends what a lead or a teammate keeps between runs, such as its MCP servers. */
  closeSession: (rootId: AgentId) => Promise<void>
  reloadConfiguration: (trustedFolders: string[]) => Promise<void>
  /** Answered unless the event loop is stuck. */
  ping: () => Promise<void>
  planLead: (context: FolderContext, roster: Roster) => Promise<LeadPlan>
  inspect: (context: FolderContext) => Promise<ConfigReport>
  check: (call: Call, context: FolderContext) => Promise<Decision>
  wouldAllow: typeof wouldAllow
  tryKey: typeof tryKey
}

/** The Host interface as the supervisor implements it: for any run, and not always asynchronously. */
export type RunServices = {
  [M in keyof NativeHost]: (
    run: RunRef,
    ...args: Parameters<NativeHost[M]>
  ) => ReturnType<NativeHost[M]> | Awaited<ReturnType<NativeHost[M]>>
}

type Served<Api extends Record<keyof Api, (...args: never[]) => unknown>> = {
  [M in keyof Api]: (...args: Parameters<Api[M]>) => Awaited<ReturnType<Api[M]>>
}

export type SupervisorApi = RunServices & Served<SessionHost>
