import { TreelineError } from '#shared/errors'
import type { SessionId } from '#shared/ids'
import { isLeadName, LEAD_NAME } from '#shared/teams'
import type { AgentRecord } from '../../store/agents'
import type { Store } from '../../store/store'

/** What other agents call it. */
export function handleOf({ kind, name, id }: AgentRecord): string {
  return kind === 'lead' ? LEAD_NAME : (name ?? id)
}

export function isMember({ kind }: AgentRecord): boolean {
  return kind === 'lead' || kind === 'teammate'
}

/** The lead, then its teammates. */
export function membersOf(store: Store, sessionId: SessionId): AgentRecord[] {
  return store.agents.inSession(sessionId).filter(isMember)
}

/** The agent with this name or id. Of two with one name, such as a retry and its original, it is the later. */
export function agentCalled(handle: string, agents: readonly AgentRecord[]): AgentRecord | undefined {
  const wanted = handle.trim().replace(/^@/, '').normalize().toLowerCase()
  return agents.findLast(
    ({ kind, name, id }) =>
      (kind === 'lead' && isLeadName(wanted)) || name?.toLowerCase() === wanted || id === wanted,
  )
}

export function requireAgent(handle: string, agents: readonly AgentRecord[]): AgentRecord {
  const agent = agentCalled(handle, agents)
  if (agent) return agent
  const names = new Set(agents.filter((each) => each.name ?? isMember(each)).map(handleOf))
  throw new TreelineError(
    'not-found',
    `Nobody here is called "${handle}". The names are: ${[...names].join(', ')}.`,
  )
}
