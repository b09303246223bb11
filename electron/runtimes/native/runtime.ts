import { ALL_CAPABILITIES, DEFAULT_RUNTIME } from '#shared/capabilities'
import { coded } from '#shared/language/coded'
import { notice } from '#shared/transcript'
import { loadMemory } from '../../config/memory'
import type { TimedCommand } from '../../config/profile'
import { addProblem, setUpOnce, tellProblems } from '../../git/setup'
import { basePolicy } from '../base-policy'
import type { Outcome } from '../host'
import type { NativeHost, Preflight } from '../native-host'
import type { AgentContext, Runtime } from '../runtime'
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

const SHOWN_OUTPUT_CHARS = 2000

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

/**
 * Runs the project's set-up command if the agent's worktree is new. The agent goes on even if that fails,
 * and is told of every problem with making the worktree.
 */
async function setUpWorktree(
  { id, worktree, depth }: AgentContext,
  session: LiveSession,
  signal: AbortSignal,
): Promise<void> {
  if (!worktree) return
  const run = async ({ command, timeoutSeconds }: TimedCommand): Promise<void> => {
    await session.host.note(id, notice('info', coded('notice.settingUp', { command })))
    const { profile, context } = session
    const policy = { ...basePolicy(context, profile), cwd: worktree.path, worktree }
    // A subagent's worktree may hold what a sandboxed command committed, such as an install script.
    const sandbox =
      profile.sandbox.enabled && depth > 0
        ? (await session.sandbox()).for({ agentId: id, command, policy, profile })
        : undefined
    const { outcome, exitCode, stdout } = await runCommand(command, sandbox, {
      cwd: worktree.path,
      env: { ...session.envOf(id), TREELINE_MAIN_CHECKOUT: worktree.mainCheckout },
      timeoutMs: timeoutSeconds * 1000,
      signal,
    })
    signal.throwIfAborted()
    const output = stdout.slice(-SHOWN_OUTPUT_CHARS).toWellFormed().trimEnd()
    if (outcome === 'timed-out')
      await addProblem(worktree.path, coded('setup.timedOut', { seconds: timeoutSeconds, command, output }))
    else if (exitCode !== 0)
      await addProblem(worktree.path, coded('setup.failed', { exitCode: String(exitCode), command, output }))
    else await session.host.note(id, notice('info', coded('notice.setUp')))
  }
  const setup = session.profile.worktreeSetup
  await setUpOnce(worktree.path, signal, setup && (() => run(setup)))
  await tellProblems(worktree.path, id, async (problems) => {
    await session.host.note(id, notice('error', problems))
    await session.host.tell(id, coded('told.worktreeIncomplete', { problems }))
  })
}
