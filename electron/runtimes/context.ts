import type { Definition } from '#shared/definitions'
import type { AgentId, SessionId } from '#shared/ids'
import type { ModelTable } from '#shared/models'
import type { Environment, SessionOptions } from '#shared/session-options'
import type { AgentKind } from '#shared/sessions'

/** What it takes to read a folder's configuration and judge calls there. */
export interface FolderContext {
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
  /** The lead, or the teammate whose own session this is. */
  rootId: AgentId
  /** The session's own place in the data folder. */
  filesFolder: string
  /** What was taken out of the MCP servers in `options`, by the name that stands in its place. */
  serverSecrets: Environment
}

export interface AgentContext {
  id: AgentId
  kind: AgentKind
  name: string | null
  depth: number
  /** Null for a lead that runs as no particular agent. */
  definition: Definition | null
  cwd: string
  /** Set when `cwd` is in a worktree that Treeline made. */
  worktree: { path: string; mainCheckout: string } | undefined
}
