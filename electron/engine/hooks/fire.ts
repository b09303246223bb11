import type { Hook, HookEvent } from '#shared/definitions'
import { messageOf } from '#shared/errors'
import type { ToolCall } from '#shared/transcript'
import type { Agent } from '../agent'
import { policyOf } from '../calls/policy'
import { ruleMatches } from '../permissions/gate'
import { runProcess, type RunResult } from '../tools/processes/run-process'
import { combine, readAnswer, type HookAnswer } from './answer'
import { hooksFor } from './matching'

const DEFAULT_TIMEOUT_SECONDS = 600
const TIMEOUT_SECONDS: Partial<Record<HookEvent, number>> = { UserPromptSubmit: 30, SessionEnd: 1.5 }

interface Occasion {
  /** The call that the event is about. Its tool's name is what matchers see. */
  call?: ToolCall
  /** What matchers see otherwise. With neither, every hook runs. */
  match?: string
  /** The fields of the hook's input that are particular to the event. */
  payload?: Record<string, unknown>
  /** Nobody waits for these hooks, so they outlive the run as `async` ones do. */
  detached?: boolean
}

/** Runs an event's hooks side by side, shows each run in the transcript, and gives their joint answer. */
export async function fireHooks(agent: Agent, event: HookEvent, occasion: Occasion): Promise<HookAnswer> {
  const { call, match, payload, detached } = occasion
  const candidates = hooksFor(agent, event, call?.name ?? match)
  const applicable = await Promise.all(
    candidates.map(async (hook) => ((await passesIf(agent, hook, call)) ? [hook] : [])),
  )
  const hooks = applicable.flat()
  if (hooks.length === 0) return { context: [] }

  const input = JSON.stringify({ ...(await commonInput(agent, event, call)), ...payload })
  const isAwaited = (hook: Hook): boolean => !hook.async && !detached
  for (const hook of hooks.filter((each) => !isAwaited(each))) {
    void runHook({ ...agent, signal: new AbortController().signal }, hook, input, call)
  }
  const answer = combine(
    await Promise.all(hooks.filter(isAwaited).map((hook) => runHook(agent, hook, input, call))),
  )
  agent.haltReason ??= answer.halt
  return answer
}

async function passesIf(agent: Agent, hook: Hook, call: ToolCall | undefined): Promise<boolean> {
  if (hook.if === undefined) return true
  const policy = policyOf(agent, {
    mode: agent.conversation.mode,
    approved: false,
    canPrompt: true,
    grants: [],
  })
  return call !== undefined && ruleMatches(hook.if, call, policy)
}

async function commonInput(agent: Agent, event: HookEvent, call: ToolCall | undefined): Promise<object> {
  const { session, id, depth, cwd, definition, conversation } = agent
  const [lead, own] = await Promise.all(
    [session.facts.leadId, id].map((agentId) => session.transcriptFiles.update(agentId)),
  )
  return {
    session_id: session.facts.id,
    transcript_path: lead,
    cwd,
    hook_event_name: event,
    permission_mode: conversation.mode,
    agent_type: definition?.name,
    ...(depth > 0 && { agent_id: id, agent_transcript_path: own }),
    ...(call && { tool_name: call.name, tool_input: call.input, tool_use_id: call.id }),
  }
}

async function runHook(
  agent: Agent,
  hook: Hook,
  stdin: string,
  call: ToolCall | undefined,
): Promise<HookAnswer> {
  const { session, cwd, signal } = agent
  const { event, command, source } = hook
  const folders: Record<string, string> = {
    CLAUDE_PROJECT_DIR: hook.projectRoot ?? session.profile.projectRoot,
    ...(hook.pluginRoot && { CLAUDE_PLUGIN_ROOT: hook.pluginRoot }),
  }
  // Without a shell, nothing else would fill these in.
  const fill = (word: string): string =>
    word.replace(/\$\{(\w+)\}/g, (written, name: string) => folders[name] ?? written)
  const [program, args] = hook.args ? [fill(command), hook.args.map(fill)] : ['bash', ['-c', command]]
  const timeoutMs = (hook.timeoutSeconds ?? TIMEOUT_SECONDS[event] ?? DEFAULT_TIMEOUT_SECONDS) * 1000
  const env = { ...session.envOf(agent.id), ...folders }

  const startedAt = Date.now()
  const run = await runProcess(program, args, { cwd, env, stdin, timeoutMs, signal }).catch(
    (error: unknown): RunResult => ({
      outcome: 'exited',
      exitCode: 127,
      stdout: '',
      stderr: messageOf(error),
    }),
  )
  signal.throwIfAborted()
  const { answer, outcome, output } = readAnswer(hook, run)
  const durationMs = Date.now() - startedAt
  await session.note(agent.id, {
    kind: 'hook',
    event,
    command,
    source,
    outcome,
    output,
    durationMs,
    callId: call?.id,
  })
  return answer
}
