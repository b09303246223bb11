import type { Hook, HookEvent } from '#shared/definitions'
import { coded, joined, verbatim, word, type Coded } from '#shared/language/coded'
import { head } from '#shared/text'
import { withCode, type HookEntry } from '#shared/transcript'
import type { RunResult } from '../../../platform/processes/run-process'
import { parseOutput, takesPlainText, type HookOutput } from './output'

const MAX_OUTPUT_CHARS = 10_000
const PERMISSION_EVENTS: HookEvent[] = ['PreToolUse', 'PermissionRequest']
const GUARD_EVENTS: HookEvent[] = [...PERMISSION_EVENTS, 'UserPromptSubmit']
const NON_BLOCKING_EVENTS: HookEvent[] = [
  'SessionStart',
  'SubagentStart',
  'PermissionDenied',
  'Notification',
  'SessionEnd',
]

/** What one hook, or all of an event's hooks together, ask for. */
export interface HookAnswer {
  /** Why the action must not happen. If it already has, this is feedback for the model. */
  blocked?: Coded
  /** The files of the hooks that block. */
  blockedBy?: string[]
  /** Why the agent must stop altogether. */
  halt?: Coded
  context: string[]
  permission?: { verdict: 'allow' | 'ask'; why: Coded }
  updatedInput?: Record<string, unknown>
  /** Text, content blocks, or a changed `tool_response`. */
  updatedOutput?: unknown
}

/** Conditions that limit what an answer can do, besides its event. */
export interface Limits {
  /** Nothing waits for the hook. */
  isDetached: boolean
  /** The call's result is already committed. */
  isResultFinal: boolean
  /** What the sandbox kept it from. */
  blocked?: { why: Coded; onlyWrites: boolean }
}

interface HookRun extends Pick<HookEntry, 'outcome' | 'output' | 'coded'> {
  answer: HookAnswer
  /** For the user: the parts of the answer that have no effect. */
  problems: Coded[]
}

function cap(output: string): string {
  return head(output.trim(), MAX_OUTPUT_CHARS)
}

/** Reads a finished hook's exit code and output: what it asks for, and how to show its run. */
export function readAnswer(hook: Hook, run: RunResult, limits: Limits): HookRun {
  const { isDetached, isResultFinal } = limits
  const { event } = hook
  const stdout = run.stdout.trim()
  const { output, problems, seemsToDeny } = parseOutput(event, stdout)
  const answer = fromJson(hook, output ?? {})
  const failed = run.outcome !== 'exited' || (run.exitCode !== 0 && run.exitCode !== 2)
  const failure =
    run.outcome === 'exited'
      ? coded('process.exited', { exitCode: String(run.exitCode) })
      : coded('verdict.hookTimedOut')
  const stderr = cap(run.stderr)

  if (!failed && run.exitCode === 2)
    answer.blocked = stderr ? verbatim(stderr) : (answer.blocked ?? coded('verdict.hookSilent'))
  if (seemsToDeny && GUARD_EVENTS.includes(event))
    answer.blocked ??= coded('verdict.hookAnswered', { output: cap(stdout) })
  if (answer.blocked !== undefined && NON_BLOCKING_EVENTS.includes(event)) {
    problems.push(coded('hook.cannotBlock', { event }))
    answer.blocked = undefined
  }
  if (answer.permission && !PERMISSION_EVENTS.includes(event)) {
    if (output?.decision === 'ask') problems.push(coded('hook.cannotAsk', { event }))
    answer.permission = undefined
  }
  const { blocked, halt, context, permission, updatedInput, updatedOutput } = answer
  const effect = blocked ?? halt ?? permission ?? context[0] ?? updatedInput ?? updatedOutput
  if (isDetached && effect !== undefined) {
    problems.push(coded('hook.detached'))
  }
  if (isResultFinal && updatedOutput !== undefined) {
    problems.push(coded('hook.resultFinal'))
  }
  if (failed && hook.blockOnFailure) answer.blocked ??= stderr ? joined([failure, verbatim(stderr)]) : failure
  if (limits.blocked) {
    const why = coded('sandbox.inTheWay', { blocked: limits.blocked.why })
    problems.push(why)
    // A guard that the sandbox has broken must not let everything through. One that only lost its log has still judged.
    const isBroken = failed || !limits.blocked.onlyWrites
    if (isBroken && (event === 'PreToolUse' || event === 'UserPromptSubmit')) answer.blocked ??= why
  }
  const isFailedGuard = failed && run.outcome === 'exited' && GUARD_EVENTS.includes(event) && !isDetached
  if (isFailedGuard && (answer.blocked ?? halt) === undefined) {
    problems.push(coded('hook.wrongExitCode', { exitCode: String(run.exitCode) }))
  }
  if (answer.blocked !== undefined) answer.blockedBy = [hook.source]
  if (run.exitCode === 0 && !output && takesPlainText(event) && stdout !== '')
    answer.context.push(cap(stdout))

  const printed = cap([output?.systemMessage ?? stdout, stderr].filter(Boolean).join('\n'))
  const remarks = failed ? [failure, ...problems] : problems
  const shown = joined(printed || remarks.length === 0 ? [...remarks, verbatim(printed)] : remarks, '\n')
  const blocks = answer.blocked !== undefined && !isDetached
  return {
    answer,
    problems,
    outcome: blocks ? 'blocked' : failed || problems.length > 0 ? 'failed' : 'ok',
    output: cap(word(shown)),
    ...withCode(shown),
  }
}

function fromJson({ source }: Hook, output: HookOutput): HookAnswer {
  const specific = output.hookSpecificOutput ?? {}
  const { additionalContext, permissionDecision, permissionDecisionReason, updatedInput, decision } = specific
  const verdicts: unknown[] = [permissionDecision, decision?.behavior, output.decision]
  const says = (...words: string[]): boolean => words.some((each) => verdicts.includes(each))
  const given = cap(permissionDecisionReason ?? decision?.message ?? output.reason ?? '')
  const why = given ? verbatim(given) : coded('verdict.hookSaysSo', { file: source })
  const verdict = says('ask', 'defer') ? 'ask' : says('allow', 'approve') ? 'allow' : undefined
  return {
    blocked: says('deny', 'block') ? why : undefined,
    halt:
      output.continue === false
        ? output.stopReason?.trim()
          ? verbatim(cap(output.stopReason))
          : coded('stop.byHook', { source })
        : undefined,
    context: additionalContext?.trim() ? [cap(additionalContext)] : [],
    permission: verdict && { verdict, why },
    updatedInput: updatedInput ?? decision?.updatedInput,
    updatedOutput: specific.updatedToolOutput ?? specific.updatedMCPToolOutput ?? undefined,
  }
}

/** The strictest answer wins. */
export function combine(answers: readonly HookAnswer[]): HookAnswer {
  const blocks = answers.flatMap(({ blocked }) => blocked ?? [])
  const permissions = answers.flatMap(({ permission }) => permission ?? [])
  return {
    blocked: blocks.length > 0 ? joined(blocks, '\n') : undefined,
    blockedBy: [...new Set(answers.flatMap(({ blockedBy }) => blockedBy ?? []))],
    halt: answers.find(({ halt }) => halt !== undefined)?.halt,
    context: answers.flatMap(({ context }) => context),
    permission: permissions.find(({ verdict }) => verdict === 'ask') ?? permissions[0],
  }
}
