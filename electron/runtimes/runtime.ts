import type { Capabilities } from '#shared/capabilities'
import type { Definition } from '#shared/definitions'
import type { AgentId, ItemId, SessionId } from '#shared/ids'
import type { Effort, ModelTable } from '#shared/models'
import type { PermissionMode } from '#shared/permissions'
import type { Environment, SessionOptions } from '#shared/session-options'
import type { AgentKind } from '#shared/sessions'
import type { Roster } from '#shared/teams'
import type { RunningTotal } from '#shared/usage'
import type { Host, Outcome, RunSettings, SessionHost } from './host'

/**
 * A runtime advances agents, inside a worker. The supervisor owns everything else: storage, state, the inbox
 * and budgets. To add one, implement this in a folder of its own and list it in `worker/runtimes.ts`.
 */
export interface Runtime<H extends Host = Host> {
  /** Whether it runs the sessions that name this runtime. */
  answersTo: (name: string) => boolean
  /** What its sessions start with. A session can report others through `Host.remember`. */
  capabilities: Capabilities
  /** Checks a session's options before anything is stored, and throws if it cannot honour them. */
  planLead: (context: FolderContext, roster: Roster) => Promise<LeadPlan>
  open: (context: SessionContext, host: SessionHost) => Promise<RuntimeSession<H>>
}

/** What a lead or a teammate keeps between runs, such as processes. It may be lost in a crash at any time. */
export interface RuntimeSession<H extends Host = Host> {
  /**
   * Advances an agent until its turn is over. `signal` interrupts it, and it settles once its work has stopped.
   * There may be no mail at the start: after a crash, or when the last child that it waited for has ended.
   */
  run: (agent: AgentContext, host: H, signal: AbortSignal) => Promise<Outcome>
  /** Called when the session has gone idle. The next message opens it again. */
  close: () => Promise<void>
  /** Gives true if it has seen to the Notification hooks. Otherwise they fire as for a session that is closed. */
  notify?: (notification: Notification) => Promise<boolean>
  stopCommands?: (agentId: AgentId, choice: CommandChoice) => Promise<void>
  /** Called when the user has changed a rule, a definition or the trusted folders. */
  reloadConfiguration?: (trustedFolders: string[]) => Promise<void>
}

/** Which of an agent's background commands to stop. `attached` spares those that were started with `nohup`. */
export type CommandChoice = 'all' | 'attached' | { id: string }

/** How to start an outside agent, which speaks the Agent Client Protocol on its input and output. */
export interface Program {
  /** What people call it, such as "Claude Code". */
  title: string
  /** The program and its arguments. */
  command: string[]
  /** The whole environment: nothing is added or inherited. */
  env: Environment
  /** What the user runs in a terminal to sign in. */
  signIn?: string
  /** It has a sandbox, which a setting of Claude Code's turns on, or which holds in each mode but the one that bypasses. */
  sandbox?: 'setting' | 'modes'
  /** It is known never to say what it costs. */
  reportsNoCost?: boolean
}

/** What it takes to read a folder's configuration and judge calls there. */
export interface FolderContext {
  runtime: string
  /** Set if that runtime is an outside agent that is installed. */
  program?: Program
  options: SessionOptions
  /** It holds no API key. */
  env: Environment
  trustedFolders: string[]
  models: ModelTable
  dataFolder: string
  /** Treeline's own docs. */
  manualFolder: string
}

export interface SessionContext extends FolderContext {
  id: SessionId
  leadId: AgentId
  /** The lead or the teammate that this context is for. */
  rootId: AgentId
  /** The session's own place in the data folder. */
  filesFolder: string
  /** The secrets of the MCP servers in `options`, by the placeholder that replaced each. */
  serverSecrets: Environment
}

export interface AgentContext {
  id: AgentId
  /** The runtime's own id for the agent, if it has reported one. */
  outsideId: string | null
  /** Its runtime started it by itself, and reported it as a child. */
  isReported: boolean
  /** The runtime's id for its parent. */
  parentOutsideId: string | null
  /** For a lead: the runtime's id for the imported session that it continues. */
  continues?: string
  /** The last running total that it reported, if it has reported any. */
  reportedTotal: RunningTotal | undefined
  kind: AgentKind
  name: string | null
  depth: number
  /** Null for a lead that runs as no particular agent. */
  definition: Definition | null
  cwd: string
  /** Set when `cwd` is in a worktree that Treeline made. */
  worktree: { path: string; mainCheckout: string } | undefined
}

/** Something that needs the user, as the Notification hooks hear of it. */
export interface Notification {
  type:
    | 'permission_prompt'
    | 'elicitation_dialog'
    | 'permission_denied'
    | 'limit_reached'
    | 'session_paused'
    | 'session_failed'
  message: string
  /** The session's. */
  title: string
  itemId?: ItemId
  agent: AgentContext
  settings: RunSettings
}

/** How a new session starts, given its options and its folder's settings. */
export interface LeadPlan {
  definition: Definition | null
  model: string
  effort: Effort | null
  permissionMode: PermissionMode
  team: PlannedTeammate[]
  /** Its commands run in a sandbox, which has been found to start. */
  sandbox?: boolean
  worktreeBase: 'default-branch' | 'head'
  /** The variables that the folder's settings add. Any secrets among them are blanked in the store. */
  env: Environment
}

export interface PlannedTeammate {
  name: string
  definition: Definition
  /** Undefined for the lead's. */
  model: string | undefined
}

/** A command that Treeline itself runs on an agent's work, with only `checkout` to write to. */
export interface ContainedRequest {
  agentId: AgentId
  command: string
  checkout: { path: string; mainCheckout: string }
  /** What the user has allowed for the session, such as hosts. */
  grants: string[]
  env: Environment
  timeoutMs: number
}
