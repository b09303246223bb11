import { loadMemory } from '../../config/memory'
import { Conversation } from './conversation'
import type { AgentContext } from '../runtime'
import type { Outcome } from '../host'
import type { NativeHost } from '../native-host'
import { Hooks } from './hooks/hooks'
import { runLoop } from './loop'
import type { LiveSession } from './live-session'
import { ModelClient } from './model/model-client'
import { Toolbox } from './toolbox'
import { setUpWorktree } from './worktree-setup'

/** Advances an agent from wherever its transcript stands until its turn is over. */
export async function runAgent(
  agent: AgentContext,
  rootSession: LiveSession,
  host: NativeHost,
  signal: AbortSignal,
): Promise<Outcome> {
  await setUpWorktree(agent, rootSession, signal)
  // Read outside the worktree, because an agent's memory outlasts that.
  const memory = agent.definition ? await loadMemory(agent.definition, rootSession.profile) : undefined

  async function runIn(session: LiveSession): Promise<Outcome> {
    const conversation = await Conversation.open(host, session)
    const hooks = new Hooks(agent, session, conversation, signal)
    const model = new ModelClient(host, session, signal)
    const run = { ...agent, session, host, signal, memory, conversation, hooks, model }
    const toolbox = new Toolbox(run)
    return runLoop(run, toolbox).finally(() => toolbox.close())
  }
  return agent.worktree ? rootSession.inWorktree(agent.cwd, runIn) : runIn(rootSession)
}
