import { ALL_CAPABILITIES, DEFAULT_RUNTIME } from '#shared/capabilities'
import { loadMemory } from '../../config/memory'
import { basePolicy } from '../base-policy'
import type { Outcome } from '../host'
import type { NativeHost, Preflight } from '../native-host'
import type { AgentContext, Runtime } from '../runtime'
import { setUpWorktree, type Setup } from '../worktree-setup'
import { runCommand } from './calls/containment'
import { Conversation } from './conversation'
import { Hooks } from './hooks/hooks'
import { notify } from './hooks/notification'
import { LiveSession } from './live-session'
import { runLoop } from './loop'
import { tryKey } from './model/connection'
import { ModelClient } from './model/model-client'
import { check, checkSandbox, inspect, planLead, wouldAllow } from './preflight'
import { SharedReads } from './shared-reads'
import { Toolbox } from './toolbox'

/** Treeline's own agent loop, on the Messages API. */
export function nativeRuntime(): Runtime<NativeHost> {
  const reads = new SharedReads()
  return {
    answersTo: (name) => name === DEFAULT_RUNTIME,
    capabilities: ALL_CAPABILITIES,
    planLead,
    async open(context, sessionHost) {
      const session = await LiveSession.open(context, sessionHost, reads)
      return {
        run: (agent, host, signal) => runAgent(agent, session, host, signal),
        notify: (notification) => notify(session, notification).then(() => true),
        close: () => session.close(),
        stopCommands: (agentId, choice) => session.commands.stop(agentId, choice),
        reloadConfiguration: (trustedFolders) => session.changeTrust(trustedFolders),
      }
    },
  }
}

export const preflight: Preflight = { inspect, check, checkSandbox, wouldAllow, tryKey }

/** Advances an agent from wherever its transcript stands until its turn is over. */
async function runAgent(
  agent: AgentContext,
  rootSession: LiveSession,
  host: NativeHost,
  signal: AbortSignal,
): Promise<Outcome> {
  await setUp(agent, rootSession, signal)
  // Read outside the worktree, because an agent's memory outlasts that.
  const memory = agent.definition ? await loadMemory(agent.definition, rootSession.profile) : undefined

  async function runIn(session: LiveSession): Promise<Outcome> {
    const news = await host.catchUp(0)
    const conversation = new Conversation(session, news.settings)
    const hooks = new Hooks(agent, session, conversation, signal)
    const model = new ModelClient(host, session, signal)
    const run = { ...agent, session, host, signal, memory, conversation, hooks, model }
    const toolbox = new Toolbox(run)
    return runLoop(run, toolbox, news).finally(() => toolbox.close())
  }
  return agent.worktree ? rootSession.inWorktree(agent.cwd, runIn) : runIn(rootSession)
}

function setUp(agent: AgentContext, session: LiveSession, signal: AbortSignal): Promise<void> | undefined {
  const { id, worktree, depth } = agent
  if (!worktree) return undefined
  const { profile, context, host } = session
  const run: Setup['run'] = async (command, options) => {
    const policy = { ...basePolicy(context, profile), cwd: worktree.path, worktree }
    // A subagent's worktree, or one that is made again, may hold what a sandboxed command committed.
    const isAfterCommands = async (): Promise<boolean> =>
      depth > 0 || (await host.entriesAfter(id, 0)).some(({ kind }) => kind === 'result')
    const sandbox =
      profile.sandbox.enabled && (await isAfterCommands())
        ? (await session.sandbox()).for({ agentId: id, command, policy, profile })
        : undefined
    return runCommand(command, sandbox, options)
  }
  return setUpWorktree(
    id,
    worktree,
    { command: profile.worktreeSetup, env: session.envOf(id), run },
    host,
    signal,
  )
}
