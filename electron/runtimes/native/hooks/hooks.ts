import { resolve } from 'node:path'
import { isDeepStrictEqual } from 'node:util'
import type { Hook, HookEvent } from '#shared/definitions'
import { messageOf } from '#shared/errors'
import type { Environment } from '#shared/session-options'
import { oneLine } from '#shared/text'
import { notice, type ToolCall } from '#shared/transcript'
import { ruleMatches } from '../../../permissions/gate'
import { runProcess, type RunResult } from '../../../platform/processes/run-process'
import { activeSkills, trustedDefinition, typeOf, type AgentRun } from '../agent-run'
import { withPath } from '../calls/paths'
import { policyOf } from '../calls/policy'
import { combine, readAnswer, type HookAnswer } from './answer'

const DEFAULT_TIMEOUT_SECONDS = 600
const TIMEOUT_SECONDS: Partial<Record<HookEvent, number>> = { UserPromptSubmit: 30, SessionEnd: 1.5 }

/** The hooks whose answers each session has been warned of. */
const WARNED = new WeakMap<AgentRun['session'], Set<string>>()

interface Occasion {
  /** The call that the event is about. Its tool's name is what matchers see. */
  call?: ToolCall
  /** What matchers see otherwise. With neither, every hook runs. */
  match?: string
  /** The fields of the hook's input that are particular to the event. */
  payload?: Record<string, unknown>
  /** More of them, which are not worth making unless a hook runs. */
  lazyPayload?: () => Promise<Record<string, unknown>>
  /** The call's result is already committed. */
  isResultFinal?: boolean
  /** Variables that only this event's hooks get. */
  env?: Environment
  /** Nobody waits for these hooks, so they outlive the run as `async` ones do. */
  detached?: boolean
}

/** Runs an event's hooks side by side, shows each run in the transcript, and gives their joint answer. */
export async function fireHooks(agent: AgentRun, event: HookEvent, occasion: Occasion): Promise<HookAnswer> {
  const { call, match, payload, lazyPayload, detached } = occasion
  const candidates = hooksFor(agent, event, call?.name ?? match)
  const applicable = await Promise.all(
    candidates.map(async (hook) => ((await passesIf(agent, hook, call)) ? [hook] : [])),
  )
  const hooks = applicable.flat()
  if (hooks.length === 0) return { context: [] }

  // People's hooks match on absolute paths.
  const about = call && {
    tool_name: call.name,
    tool_input: {
      ...(call.name === 'Edit' && { replace_all: false }),
      ...withPath(call, (path) => resolve(agent.cwd, path)).input,
    },
    tool_use_id: call.id,
    ...(call.name.startsWith('mcp__') && { mcp_server: { name: call.name.split('__')[1] } }),
  }
  const fields: Record<string, unknown> = {
    ...(await hookInput(agent)),
    hook_event_name: event,
    ...about,
    ...payload,
    ...(await lazyPayload?.()),
  }
  const input = JSON.stringify(fields)
  const isAwaited = (hook: Hook): boolean => !hook.async && !detached
  for (const hook of hooks.filter((each) => !isAwaited(each))) {
    void runHook({ ...agent, signal: new AbortController().signal }, hook, input, occasion)
  }
  const runs = await Promise.all(
    hooks
      .filter(isAwaited)
      .map(async (hook) => ({ hook, answer: await runHook(agent, hook, input, occasion) })),
  )
  const answer = {
    ...combine(runs.map((run) => run.answer)),
    updatedInput: await lastChange(agent, runs, 'updatedInput', fields.tool_input),
    updatedOutput: await lastChange(agent, runs, 'updatedOutput', fields.tool_response ?? fields.error),
  }
  if (answer.halt !== undefined) agent.ending ??= { phase: 'stopped', result: answer.halt }
  return answer
}

/** Each hook sees the original, so only one change can stand. A hook that gives the original back undoes none. */
async function lastChange<Field extends 'updatedInput' | 'updatedOutput'>(
  agent: AgentRun,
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
    await warnOnce(agent, hook, [
      `Its change is lost, since another hook (${other}) made a different one. Join the two.`,
    ])
  }
  return last?.answer[field]
}

async function passesIf(agent: AgentRun, hook: Hook, call: ToolCall | undefined): Promise<boolean> {
  if (hook.if === undefined) return true
  const policy = policyOf(agent, {
    mode: agent.now.mode,
    approved: false,
    underDontAsk: false,
    canPrompt: true,
    grants: [],
  })
  return call !== undefined && ruleMatches(hook.if, call, policy)
}

async function runHook(
  agent: AgentRun,
  hook: Hook,
  stdin: string,
  { call, env, detached = false, isResultFinal = false }: Occasion,
): Promise<HookAnswer> {
  const { event, command, source, timeoutSeconds = TIMEOUT_SECONDS[event] ?? DEFAULT_TIMEOUT_SECONDS } = hook
  const startedAt = Date.now()
  const run = await runCommand(agent, { ...hook, env }, stdin, timeoutSeconds)
  const isDetached = detached || hook.async === true
  const { answer, outcome, output, problems } = readAnswer(hook, run, { isDetached, isResultFinal })
  const durationMs = Date.now() - startedAt
  await agent.session.note(agent.id, {
    kind: 'hook',
    event,
    command,
    source,
    outcome,
    output,
    durationMs,
    callId: call?.id,
  })
  if (problems.length > 0) await warnOnce(agent, hook, problems)
  return answer
}

/** A hook's own row is folded away among the calls, where a guard that guards nothing would go unseen. */
async function warnOnce(
  { session, id }: AgentRun,
  { event, command, source }: Hook,
  problems: string[],
): Promise<void> {
  const warned = WARNED.get(session) ?? new Set()
  const hook = `A ${event} hook in ${source} (${oneLine(command, 80)})`
  if (warned.has(event + command)) return
  WARNED.set(session, warned.add(event + command))
  await session.note(
    id,
    notice('warning', `${hook} gave an answer that needs correcting. ${problems.join(' ')}`),
  )
}

/** Nothing or `*` matches all, plain names are an exact list, and anything else is a regular expression. */
function matches(matcher: string | undefined, subject: string): boolean {
  const pattern = matcher?.trim() ?? ''
  if (pattern === '' || pattern === '*') return true
  const names = subject === 'Agent' ? [subject, 'Task'] : [subject]
  if (/^[\w\-,| ]+$/.test(pattern)) return pattern.split(/[,|]/).some((name) => names.includes(name.trim()))
  return names.some((name) => new RegExp(pattern).test(name))
}

/** The session's, the agent's and its skills' hooks for an event. The same command in two files runs once. */
export function hooksFor(agent: AgentRun, event: HookEvent, subject: string | undefined): Hook[] {
  const { session, definition, depth } = agent
  const own = [
    ...(trustedDefinition(definition, session)?.hooks ?? []),
    ...activeSkills(agent).flatMap(({ hooks }) => hooks),
  ]
  const inSubagent = (hook: Hook): Hook =>
    hook.event === 'Stop' ? { ...hook, event: 'SubagentStop', matcher: undefined } : hook
  const fitting = [...session.profile.hooks, ...(depth > 0 ? own.map(inSubagent) : own)].filter(
    (hook) => hook.event === event && (subject === undefined || matches(hook.matcher, subject)),
  )
  const identity = ({ command, args, pluginRoot, projectRoot, if: rule }: Hook): string =>
    JSON.stringify([command, args, pluginRoot, projectRoot, rule])
  return [...new Map(fitting.map((hook) => [identity(hook), hook])).values()]
}

// How a user's command is run, whether it is a hook or a callback.

type Command = Pick<Hook, 'command' | 'args' | 'projectRoot' | 'pluginRoot'> & { env?: Environment }

/** The fields of the input that every one of them gets. It brings the transcript files up to date first. */
export async function hookInput(agent: AgentRun): Promise<object> {
  const { session, id, kind, name, cwd, now } = agent
  const { id: sessionId, rootId } = session.facts
  const [root, own] = await Promise.all(
    [rootId, id].map((agentId) => session.transcriptFiles.update(agentId)),
  )
  return {
    session_id: sessionId,
    transcript_path: root,
    cwd,
    permission_mode: now.mode,
    model: now.modelId,
    agent_type: typeOf(agent),
    ...(kind !== 'lead' && { agent_id: id, agent_transcript_path: own }),
    ...(kind === 'teammate' && { teammate_name: name, team_name: sessionId }),
  }
}

/** A program that cannot start counts as one that failed. It throws only if the run is stopped. */
export async function runCommand(
  { session, id, cwd, signal }: AgentRun,
  { command, args, projectRoot, pluginRoot, env }: Command,
  stdin: string,
  timeoutSeconds: number,
): Promise<RunResult> {
  const folders: Record<string, string> = {
    CLAUDE_PROJECT_DIR: projectRoot ?? session.profile.projectRoot,
    ...(pluginRoot && { CLAUDE_PLUGIN_ROOT: pluginRoot }),
  }
  // Without a shell, nothing else would fill these in.
  const fill = (word: string): string =>
    word.replace(/\$\{(CLAUDE_\w+)\}/g, (written, name: string) => folders[name] ?? written)
  const [program, words] = args ? [fill(command), args.map(fill)] : ['bash', ['-c', command]]
  const run = await runProcess(program, words, {
    cwd,
    env: { ...session.envOf(id), ...folders, ...env },
    stdin,
    timeoutMs: timeoutSeconds * 1000,
    signal,
  }).catch((error: unknown): RunResult => ({
    outcome: 'exited',
    exitCode: 127,
    stdout: '',
    stderr: messageOf(error),
  }))
  signal.throwIfAborted()
  return run
}
