import { loadMemory } from '../config/memory'
import { trustedDefinition } from './agent'
import { Conversation } from './conversation'
import type { AgentFacts } from './facts'
import type { Host, Outcome } from './host'
import { runLoop } from './loop'
import type { Session } from './session'
import { setUpWorktree } from './worktree-setup'

/** Advances an agent from wherever its transcript stands until its turn is over. */
export async function runAgent(
  facts: AgentFacts,
  session: Session,
  host: Host,
  signal: AbortSignal,
): Promise<Outcome> {
  await setUpWorktree(facts, session, signal)
  const { now } = await host.catchUp(Number.MAX_SAFE_INTEGER)
  const memory = facts.definition ? await loadMemory(facts.definition, session.profile) : undefined
  const servers = trustedDefinition(facts.definition, session)?.mcpServers ?? []
  const inline = servers.filter((server) => typeof server !== 'string')
  const ownServers = session.startServers(inline, facts.id, facts.cwd)
  try {
    return await runLoop({
      ...facts,
      session,
      host,
      signal,
      now,
      memory,
      ownServers,
      conversation: new Conversation(),
    })
  } finally {
    await ownServers.close()
  }
}
