import { BASIC_CAPABILITIES, DEFAULT_RUNTIME, only } from '#shared/capabilities'
import { conflict, invalid } from '#shared/errors'
import type { AgentId } from '#shared/ids'
import { coded } from '#shared/language/coded'
import { AGENTS_CHOICE } from '#shared/models'
import { notice } from '#shared/transcript'
import { loadProfile } from '../../config/load-profile'
import { runProcess } from '../../platform/processes/run-process'
import { bashArguments } from '../../platform/processes/shell'
import { checkSandbox } from '../../platform/sandbox/programs'
import { commandEnv } from '../command-env'
import type { Host, Outcome, SessionHost } from '../host'
import type {
  AgentContext,
  FolderContext,
  LeadPlan,
  Notification,
  Program,
  Runtime,
  RuntimeSession,
  SessionContext,
} from '../runtime'
import { setUpWorktree, type Setup } from '../worktree-setup'
import type { Conversation } from './conversation'

/** Any agent that speaks the Agent Client Protocol. */
export function acpRuntime(): Runtime {
  return {
    answersTo: (name) => name !== DEFAULT_RUNTIME,
    capabilities: only(...BASIC_CAPABILITIES),
    planLead,
    open: (context, host) => Promise.resolve(new OutsideSession(context, host)),
  }
}

/** Only the agent knows its models and modes, so those are checked once it has started. */
async function planLead(context: FolderContext): Promise<LeadPlan> {
  const program = programOf(context)
  const { model = AGENTS_CHOICE, effort = null, permissionMode = 'default' } = context.options
  const { bypassDisabled, worktreeBase, env, sandbox } = await loadProfile({ ...context, builtIns: [] })
  if (permissionMode === 'bypassPermissions' && bypassDisabled) throw conflict('failure.bypassForbidden')
  if (sandbox.enabled) await checkOwnSandbox(program, context)
  const { jsonSchema } = context.options
  if (jsonSchema) (await import('../../config/json-schema')).checkedOutput(jsonSchema)
  return {
    definition: null,
    model,
    effort,
    permissionMode,
    team: [],
    worktreeBase,
    env,
    sandbox: sandbox.enabled,
  }
}

async function checkOwnSandbox({ title, sandbox, env }: Program, { options }: FolderContext): Promise<void> {
  if (options.sandbox === false) throw conflict('sandbox.required')
  if (!sandbox) throw conflict('sandbox.noneInAgent', { title })
  if (sandbox === 'modes' && options.permissionMode === 'bypassPermissions')
    throw conflict('sandbox.notInMode', { title })
  // Claude Code's needs the same packages.
  if (sandbox === 'setting' && process.platform === 'linux') await checkSandbox(env)
}

function programOf({ program, runtime }: FolderContext): Program {
  if (!program) throw invalid('runtime.unknown', { name: runtime })
  return program
}

/** A session's processes: one for its lead, and one for each fork or retry. */
class OutsideSession implements RuntimeSession {
  readonly #context: SessionContext
  readonly #host: SessionHost
  readonly #conversations = new Map<AgentId, Conversation>()

  constructor(context: SessionContext, host: SessionHost) {
    this.#context = context
    this.#host = host
  }

  async run(agent: AgentContext, host: Host, signal: AbortSignal): Promise<Outcome> {
    const run = { host, signal }
    if (agent.isReported) {
      const id = agent.outsideId ?? ''
      const owner = [...this.#conversations.values()].find(({ subagents }) => subagents.has(id))
      return owner?.subagents.run(id, run) ?? { phase: 'stopped', why: coded('acp.lostInRestart') }
    }

    const known = this.#conversations.get(agent.id)
    if (known && !known.ending && !known.isLeftBy(agent)) return known.run(run, false)
    await this.#setUp(agent, signal)
    const { mail } = await host.receive()
    // Its subagents have ended with its process, and that is what has woken it.
    if (known?.ending && !mail) return known.ending
    if (!mail && !agent.outsideId) return { phase: 'stopped', why: coded('acp.cancelled') }
    await Promise.all([known?.close(), host.abandonCalls(coded('acp.lostInRestart'))])
    if (!mail) await this.#warnIfUnanswered(agent.id, host)
    const setup = {
      agent,
      session: this.#context,
      sessionHost: this.#host,
      program: programOf(this.#context),
    }
    // The protocol's schemas are large, and most workers never need them.
    const { startConversation } = await import('./start')
    const conversation = await startConversation(setup, run, mail !== undefined)
    this.#conversations.set(agent.id, conversation)
    return conversation.run(run, !mail)
  }

  async #setUp({ id, worktree }: AgentContext, signal: AbortSignal): Promise<void> {
    if (!worktree) return
    const context = this.#context
    const profile = await loadProfile({ ...context, builtIns: [] })
    const setup: Setup = {
      command: profile.worktreeSetup,
      env: { ...commandEnv(context, profile), TREELINE_AGENT_ID: id },
      run: (command, options) => runProcess('bash', bashArguments(command), options),
    }
    await this.#host.withhold(id, profile.env)
    await setUpWorktree(id, worktree, setup, this.#host, signal)
  }

  /** A prompt is never sent again, though a crash may have come before the agent had saved it. */
  async #warnIfUnanswered(agentId: AgentId, host: Host): Promise<void> {
    const entries = await this.#host.entriesAfter(agentId, 0)
    const last = entries.findLast(({ kind }) => kind === 'message' || kind === 'reply')
    if (last?.kind === 'message' && last.origin === 'user')
      await host.append([
        notice('warning', coded('acp.unanswered', { agent: programOf(this.#context).title })),
      ])
  }

  /** An agent that runs the user's hooks has its own Notification for a prompt that waits. */
  notify({ type }: Notification): Promise<boolean> {
    const runsHooks = [...this.#conversations.values()].some(({ requests }) => requests.judge.runsHooks)
    return Promise.resolve(runsHooks && (type === 'permission_prompt' || type === 'elicitation_dialog'))
  }

  /** An agent's background commands can only be ended with its process. */
  async stopCommands(agentId: AgentId): Promise<void> {
    await this.#conversations.get(agentId)?.close()
  }

  /** Every conversation shares the context, and reads the rules afresh for each request. */
  reloadConfiguration(trustedFolders: string[]): Promise<void> {
    this.#context.trustedFolders = trustedFolders
    return Promise.resolve()
  }

  async close(): Promise<void> {
    await Promise.all(Array.from(this.#conversations.values(), (conversation) => conversation.close()))
  }
}
