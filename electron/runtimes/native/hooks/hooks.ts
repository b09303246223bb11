import { basename, join, resolve } from 'node:path'
import { isDeepStrictEqual } from 'node:util'
import type { Hook, HookEvent } from '#shared/definitions'
import { codedOf, messageOf } from '#shared/errors'
import { coded, joined, type Coded } from '#shared/language/coded'
import type { Placement } from '#shared/sandbox'
import type { Environment } from '#shared/session-options'
import { oneLine } from '#shared/text'
import { notice, type ToolCall } from '#shared/transcript'
import { ruleMatches } from '../../../permissions/gate'
import { isWithin } from '../../../platform/paths'
import { runProcess, type RunResult } from '../../../platform/processes/run-process'
import type { AgentContext } from '../../runtime'
import { basePolicy } from '../../base-policy'
import { withPath } from '../calls/paths'
import type { Conversation } from '../conversation'
import type { LiveSession } from '../live-session'
import { sandboxFor } from '../own-programs'
import type { CommandSandbox, Launch } from '../tools/tool'
import { combine, readAnswer, type HookAnswer, type Limits } from './answer'

const DEFAULT_TIMEOUT_SECONDS = 600
const TIMEOUT_SECONDS: Partial<Record<HookEvent, number>> = { UserPromptSubmit: 30, SessionEnd: 1.5 }

interface FireOptions {
  /** The call that the event is about. Its tool's name is what matchers see. */
  call?: ToolCall
  /** What matchers see otherwise. With neither, every hook runs. */
  match?: string
  /** The fields of the hook's input that are particular to the event. */
  payload?: Record<string, unknown>
  /** Fields that are costly to make, and so are made only if a hook runs. */
  lazyPayload?: () => Promise<Record<string, unknown>>
  /** The call's result is already committed. */
  isResultFinal?: boolean
  /** Variables that only this event's hooks get. */
  env?: Environment
  /** Nobody waits for these hooks, so they outlive the run as `async` ones do. */
  detached?: boolean
}

type Command = Pick<Hook, 'command' | 'args' | 'projectRoot' | 'pluginRoot'> & {
  env?: Environment
  /** Where it runs, whatever the sandbox's settings say. */
  place?: Placement
}

type CommandResult = RunResult & Pick<Limits, 'blocked'>

/** Runs the user's hooks for one run of an agent, and remembers if one of them has stopped it. */
export class Hooks {
  readonly agent: AgentContext
  readonly #session: LiveSession
  readonly #conversation: Conversation
  readonly #signal: AbortSignal
  #haltReason: Coded | undefined

  constructor(agent: AgentContext, session: LiveSession, conversation: Conversation, signal: AbortSignal) {
    this.agent = agent
    this.#session = session
    this.#conversation = conversation
    this.#signal = signal
  }

  /** Why a hook has stopped the agent, if one has. */
  get haltReason(): Coded | undefined {
    return this.#haltReason
  }

  /** What hooks know the agent as. */
  get agentType(): string | undefined {
    return this.agent.kind === 'fork' ? 'fork' : this.agent.definition?.name
  }

  /** The same hooks, for use after the run has ended or been aborted. */
  beyondRun(): Hooks {
    return new Hooks(this.agent, this.#session, this.#conversation, new AbortController().signal)
  }

  /** Runs an event's hooks side by side, shows each run in the transcript, and gives their joint answer. */
  async fire(event: HookEvent, options: FireOptions): Promise<HookAnswer> {
    const { call, match, payload, lazyPayload, detached } = options
    const candidates = this.matching(event, call?.name ?? match)
    const applies = await Promise.all(candidates.map((hook) => this.#passesIf(hook, call)))
    const hooks = candidates.filter((_, index) => applies[index])
    if (hooks.length === 0) return { context: [] }

    const fields: Record<string, unknown> = {
      ...(await this.commonInput()),
      hook_event_name: event,
      ...(call && callFields(call, this.agent.cwd)),
      ...payload,
      ...(await lazyPayload?.()),
    }
    const stdin = JSON.stringify(fields)
    const isAwaited = (hook: Hook): boolean => !hook.async && !detached
    for (const hook of hooks.filter((each) => !isAwaited(each)))
      // Its entry cannot be stored if the session has been deleted meanwhile, and nobody waits to hear of that.
      this.beyondRun()
        .#run(hook, stdin, options)
        .catch(() => undefined)
    const runs = await Promise.all(
      hooks.filter(isAwaited).map(async (hook) => ({ hook, answer: await this.#run(hook, stdin, options) })),
    )
    const answer = {
      ...combine(runs.map((run) => run.answer)),
      updatedInput: await this.#lastChange(runs, 'updatedInput', fields.tool_input),
      updatedOutput: await this.#lastChange(runs, 'updatedOutput', fields.tool_response ?? fields.error),
    }
    this.#haltReason ??= answer.halt
    return answer
  }

  /** The session's, the agent's and its skills' hooks for an event. The same command in two files runs once. */
  matching(event: HookEvent, subject: string | undefined): Hook[] {
    const own = [
      ...(this.#session.ifTrusted(this.agent.definition)?.hooks ?? []),
      ...this.#conversation.activeSkills.flatMap(({ hooks }) => hooks),
    ].map((hook): Hook =>
      hook.event === 'Stop' && this.agent.depth > 0
        ? { ...hook, event: 'SubagentStop', matcher: undefined }
        : hook,
    )
    const fitting = [...this.#session.profile.hooks, ...own].filter(
      (hook) => hook.event === event && (subject === undefined || matches(hook.matcher, subject)),
    )
    const identity = ({ command, args, pluginRoot, projectRoot, if: rule }: Hook): string =>
      JSON.stringify([command, args, pluginRoot, projectRoot, rule])
    return [...new Map(fitting.map((hook) => [identity(hook), hook])).values()]
  }

  /** The input fields that every hook and callback gets. It brings the transcript files up to date first. */
  async commonInput(): Promise<object> {
    const { id, kind, name, cwd } = this.agent
    const { context, transcriptFiles } = this.#session
    const { mode, modelId } = this.#conversation.settings
    const [root, own] = await Promise.all([context.rootId, id].map((each) => transcriptFiles.update(each)))
    return {
      session_id: context.id,
      transcript_path: root,
      cwd,
      permission_mode: mode,
      model: modelId,
      agent_type: this.agentType,
      ...(kind !== 'lead' && { agent_id: id, agent_transcript_path: own }),
      ...(kind === 'teammate' && { teammate_name: name, team_name: context.id }),
    }
  }

  /** Runs a hook's or a callback's command. One that cannot start counts as failed. It throws only on an abort. */
  async runCommand(
    { command, args, projectRoot, pluginRoot, env, place }: Command,
    stdin: string,
    timeoutSeconds: number,
  ): Promise<CommandResult> {
    const folders: Record<string, string> = {
      CLAUDE_PROJECT_DIR: projectRoot ?? this.#session.profile.projectRoot,
      ...(pluginRoot && { CLAUDE_PLUGIN_ROOT: pluginRoot }),
    }
    // Without a shell, nothing else would fill these in.
    const fill = (word: string): string =>
      word.replace(/\$\{(CLAUDE_\w+)\}/g, (written, name: string) => folders[name] ?? written)
    const [program, words] = args ? [fill(command), args.map(fill)] : ['bash', ['-c', command]]
    const launch = {
      program,
      args: words,
      cwd: this.agent.cwd,
      env: { ...this.#session.envOf(this.agent.id), ...folders, ...env },
    }
    const start = ({ program, args, cwd, env }: Launch): Promise<RunResult> =>
      runProcess(program, args, {
        cwd,
        env,
        stdin,
        timeoutMs: timeoutSeconds * 1000,
        signal: this.#signal,
      }).catch(notStarted)
    let blocked: Limits['blocked']
    const request: Parameters<typeof sandboxFor>[2] = {
      command: [command, ...(args ?? [])].join(' '),
      onBlocked: ({ why }, all) =>
        void (blocked = { why, onlyWrites: all.every(({ kind }) => kind === 'write') }),
    }
    const startInside = async (sandbox: CommandSandbox): Promise<RunResult> => {
      const file = env?.CLAUDE_ENV_FILE
      const exports = file && { CLAUDE_ENV_FILE: exportsInside(sandbox.tempFolder, file) }
      const contained = await sandbox.contain({ ...launch, env: { ...launch.env, ...exports } })
      const run = await start(contained)
      // As if it had failed, since most hooks exit with 0 whatever they could not do.
      await contained.ended({ exitCode: 1, output: run.stderr + run.stdout })
      return run
    }
    const sandbox = await sandboxFor(this.#session, this.agent, request, place)
    const noSandbox = (error: unknown): RunResult => {
      blocked = { why: codedOf(error), onlyWrites: false }
      return notStarted(error)
    }
    const run = await (sandbox ? startInside(sandbox).catch(noSandbox) : start(launch))
    this.#signal.throwIfAborted()
    return { ...run, blocked }
  }

  async #passesIf(hook: Hook, call: ToolCall | undefined): Promise<boolean> {
    if (hook.if === undefined) return true
    const { cwd, worktree } = this.agent
    const policy = { ...basePolicy(this.#session.context, this.#session.profile), cwd, worktree }
    return call !== undefined && ruleMatches(hook.if, call, policy)
  }

  async #run(
    hook: Hook,
    stdin: string,
    { call, env, detached, isResultFinal = false }: FireOptions,
  ): Promise<HookAnswer> {
    const { event, command, source } = hook
    const timeoutSeconds = hook.timeoutSeconds ?? TIMEOUT_SECONDS[event] ?? DEFAULT_TIMEOUT_SECONDS
    const startedAt = Date.now()
    // A notification is for the user's desktop or phone, which nothing in the sandbox can reach.
    const isOutside = event === 'Notification' || isWithin(source, this.#session.profile.managedFolder)
    const run = await this.runCommand(
      { ...hook, env, place: isOutside ? 'outside' : undefined },
      stdin,
      timeoutSeconds,
    )
    const isDetached = detached === true || hook.async === true
    const { answer, problems, ...shown } = readAnswer(hook, run, {
      isDetached,
      isResultFinal,
      blocked: run.blocked,
    })
    const entry = { event, command, source, ...shown, durationMs: Date.now() - startedAt, callId: call?.id }
    await this.#session.host.note(this.agent.id, { kind: 'hook', ...entry })
    if (problems.length > 0) await this.#warnOnce(hook, problems)
    return answer
  }

  /** Each hook sees the original, so only one change can stand. Giving the original back is not a change. */
  async #lastChange<Field extends 'updatedInput' | 'updatedOutput'>(
    runs: { hook: Hook; answer: HookAnswer }[],
    field: Field,
    original: unknown,
  ): Promise<HookAnswer[Field] | undefined> {
    const asSent: unknown = JSON.parse(JSON.stringify(original ?? null))
    const changes = runs.filter(
      ({ answer }) => answer[field] !== undefined && !isDeepStrictEqual(answer[field], asSent),
    )
    const last = changes.at(-1)
    for (const { hook, answer } of changes) {
      if (!last || isDeepStrictEqual(answer[field], last.answer[field])) continue
      const other = oneLine(last.hook.command, 80)
      await this.#warnOnce(hook, [coded('hook.changeLost', { other })])
    }
    return last?.answer[field]
  }

  /** A hook's own row is collapsed among the calls, so a broken guard needs a notice to be seen. */
  async #warnOnce({ event, command, source }: Hook, problems: Coded[]): Promise<void> {
    const { warned } = this.#session.hookState
    if (warned.has(event + command)) return
    warned.add(event + command)
    const values = { event, source, command: oneLine(command, 80), problems: joined(problems) }
    await this.#session.host.note(this.agent.id, notice('warning', coded('hook.faulty', values)))
  }
}

function notStarted(error: unknown): RunResult {
  return { outcome: 'exited', exitCode: 127, stdout: '', stderr: messageOf(error) }
}

/** What stands in for the file of a SessionStart hook's exports, for a hook in the sandbox. */
export function exportsInside(tempFolder: string, file: string): string {
  return join(tempFolder, basename(file))
}

/** Nothing or `*` matches all, plain names are an exact list, and anything else is a regular expression. */
function matches(matcher: string | undefined, subject: string): boolean {
  const pattern = matcher?.trim() ?? ''
  if (pattern === '' || pattern === '*') return true
  const names = subject === 'Agent' ? [subject, 'Task'] : [subject]
  if (/^[\w\-,| ]+$/.test(pattern)) return pattern.split(/[,|]/).some((name) => names.includes(name.trim()))
  return names.some((name) => new RegExp(pattern).test(name))
}

/** Paths are made absolute, because users' hooks match on those. */
function callFields(call: ToolCall, cwd: string): object {
  const { name, id, input } = withPath(call, (path) => resolve(cwd, path))
  return {
    tool_name: name,
    tool_input: { ...(name === 'Edit' && { replace_all: false }), ...input },
    tool_use_id: id,
    ...(name === 'Bash' && typeof input.cwd === 'string' && { cwd: resolve(cwd, input.cwd) }),
    ...(name.startsWith('mcp__') && { mcp_server: { name: name.split('__')[1] } }),
  }
}
