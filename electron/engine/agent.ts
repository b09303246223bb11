import type { Definition } from '#shared/definitions'
import type { Memory } from '../config/memory'
import type { Skill } from '../config/profile'
import type { Conversation } from './conversation'
import type { AgentFacts } from './facts'
import type { Host } from './host'
import type { McpServers } from './mcp/servers'
import type { Session } from './session'

/** One agent for the length of one run: all that the loop and its parts work with. */
export interface Agent extends AgentFacts {
  session: Session
  host: Host
  signal: AbortSignal
  conversation: Conversation
  /** The MCP servers that its definition brings, beside the session's. */
  ownServers: McpServers
  memory: Memory | undefined
  /** Set by a hook that wants it to go no further. */
  haltReason?: string
}

/** The skills used in this turn, whose rules, hooks and model hold until it ends. */
export function activeSkills({ conversation, session }: Agent): Skill[] {
  return session.profile.skills.filter(({ name }) => conversation.turn.skills.has(name))
}

/** The definition, unless it is a project's and that project is no longer trusted to run anything. */
export function trustedDefinition(definition: Definition | null, session: Session): Definition | null {
  return definition?.scope === 'project' && !session.profile.trusted ? null : definition
}

export function readsInstructions({ definition }: Agent): boolean {
  return !definition?.omitClaudeMd
}
