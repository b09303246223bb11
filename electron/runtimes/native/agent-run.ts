import type { Definition } from '#shared/definitions'
import type { ReplyEntry } from '#shared/transcript'
import type { Memory } from '../../config/memory'
import type { Skill } from '../../config/profile'
import type { Conversation } from './conversation'
import type { AgentContext } from '../context'
import type { RunSettings, Outcome } from '../host'
import type { NativeHost } from '../native-host'
import type { McpServers } from './mcp/servers'
import type { LiveSession } from './live-session'

/** One agent for the length of one run: all that the loop and its parts work with. */
export interface AgentRun extends AgentContext {
  session: LiveSession
  host: NativeHost
  signal: AbortSignal
  conversation: Conversation
  /** The MCP servers that its definition brings, beside the session's. */
  ownServers: McpServers
  memory: Memory | undefined
  now: RunSettings
  /** Set by a hook or a handoff that ends the run as soon as its calls are answered. */
  ending?: Outcome
  /** For a new fork whose inherited prefix is no longer cached: what it shares with its siblings. */
  coldPrefix?: string
  /** The reply after which a hook blocked a compaction, so that the next try waits for another. */
  compactionRefusedAt?: ReplyEntry
}

/** The skills used in this turn, whose rules, hooks and model hold until it ends. */
export function activeSkills({ conversation, session }: AgentRun): Skill[] {
  return session.profile.skills.filter(({ name }) => conversation.turn.skills.has(name))
}

/** The definition, unless it is a project's and that project is no longer trusted to run anything. */
export function trustedDefinition(definition: Definition | null, session: LiveSession): Definition | null {
  return definition?.scope === 'project' && !session.profile.trusted ? null : definition
}

/** What hooks know the agent as. */
export function typeOf({ kind, definition }: AgentRun): string | undefined {
  return kind === 'fork' ? kind : definition?.name
}

/** Why a hook has stopped the agent, if one has. */
export function haltReason({ ending }: AgentRun): string | undefined {
  return ending?.phase === 'stopped' ? ending.result : undefined
}

export function readsInstructions({ definition }: AgentRun): boolean {
  return !definition?.omitClaudeMd
}
