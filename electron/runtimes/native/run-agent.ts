import { loadMemory } from '../../config/memory'
import { trustedDefinition, type AgentRun } from './agent-run'
import { Conversation } from './conversation'
import type { AgentContext } from '../context'
import type { Outcome } from '../host'
import type { NativeHost } from '../native-host'
import { runLoop } from './loop'
import type { LiveSession } from './live-session'
import { setUpWorktree } from './worktree-setup'

/** Advances an agent from wherever its transcript stands until its turn is over. */
export async function runAgent(
  facts: AgentContext,
  session: LiveSession,
  host: NativeHost,
  signal: AbortSignal,
): Promise<Outcome> {
  await setUpWorktree(facts, session, signal)
  // An agent's memory outlasts its worktree.
  const memory = facts.definition ? await loadMemory(facts.definition, session.profile) : undefined
  const run = (inPlace: LiveSession): Promise<Outcome> => runIn(inPlace, { ...facts, host, signal, memory })
  return facts.worktree ? session.inWorktree(facts.cwd, run) : run(session)
}

async function runIn(
  session: LiveSession,
  facts: AgentContext & Pick<AgentRun, 'host' | 'signal' | 'memory'>,
): Promise<Outcome> {
  const { now } = await facts.host.catchUp(Number.MAX_SAFE_INTEGER)
  const servers = trustedDefinition(facts.definition, session)?.mcpServers ?? []
  const inline = servers.filter((server) => typeof server !== 'string')
  const ownServers = session.startServers(inline, facts.id, facts.cwd)
  try {
    return await runLoop({
      ...facts,
      session,
      now,
      ownServers,
      conversation: new Conversation(),
    })
  } finally {
    await ownServers.close()
  }
}
