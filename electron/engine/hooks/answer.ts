import { z } from 'zod'
import type { Hook } from '#shared/definitions'
import type { HookEntry } from '#shared/transcript'
import type { RunResult } from '../tools/processes/run-process'
import { head } from '../tools/text-limits'

const MAX_OUTPUT_CHARS = 10_000

/** What one hook, or all of an event's hooks together, ask for. */
export interface HookAnswer {
  /** Why the action must not happen. After the fact, it is feedback for the model. */
  blocked?: string
  /** The files of the hooks that block. */
  blockedBy?: string
  /** Why the agent must stop altogether. */
  halt?: string
  context: string[]
  permission?: { verdict: 'allow' | 'ask'; reason: string }
  updatedInput?: Record<string, unknown>
  updatedOutput?: string
}

/** A field of the wrong type is ignored, so that it cannot cancel a denial beside it. */
function lenient<T extends z.ZodType>(schema: T): z.ZodCatch<z.ZodOptional<T>> {
  return schema.optional().catch(undefined)
}

const text = lenient(z.string())
const word = lenient(z.string().toLowerCase())
const input = lenient(z.record(z.string(), z.unknown()))

const outputSchema = z.object({
  continue: lenient(z.boolean()),
  stopReason: text,
  systemMessage: text,
  decision: word,
  reason: text,
  hookSpecificOutput: lenient(
    z.object({
      additionalContext: text,
      permissionDecision: word,
      permissionDecisionReason: text,
      updatedInput: input,
      updatedToolOutput: z.unknown().optional(),
      decision: lenient(z.object({ behavior: word, message: text, updatedInput: input })),
    }),
  ),
})

type Output = z.infer<typeof outputSchema>

function parseOutput(stdout: string): Output | undefined {
  try {
    return outputSchema.parse(JSON.parse(stdout))
  } catch {
    return undefined
  }
}

function cap(output: string): string {
  return head(output.trim(), MAX_OUTPUT_CHARS)
}

/** Reads a finished hook's exit code and output: what it asks for, and how to show its run. */
export function readAnswer(
  hook: Hook,
  run: RunResult,
): { answer: HookAnswer } & Pick<HookEntry, 'outcome' | 'output'> {
  const stdout = run.stdout.trim()
  const takesPlainText = hook.event === 'UserPromptSubmit' || hook.event === 'SessionStart'
  // A shell's start-up files may print something first, which must not cancel a denial.
  const lastObject = parseOutput(stdout.slice(stdout.lastIndexOf('\n{') + 1))
  const output = parseOutput(stdout) ?? (takesPlainText ? undefined : lastObject)
  const answer: HookAnswer = output ? fromJson(hook, output) : { context: [] }
  const failed = run.outcome !== 'exited' || (run.exitCode !== 0 && run.exitCode !== 2)
  const ending = run.outcome === 'exited' ? `It exited with code ${run.exitCode}.` : 'It timed out.'
  const stderr = cap(run.stderr)

  if (!failed && run.exitCode === 2) answer.blocked = stderr || (answer.blocked ?? 'It gives no reason.')
  if (failed && hook.blockOnFailure) answer.blocked ??= `${ending} ${stderr}`.trim()
  if (answer.blocked !== undefined) answer.blockedBy = hook.source
  if (run.exitCode === 0 && !output && takesPlainText && stdout !== '') answer.context.push(cap(stdout))

  const shown = [failed && ending, output?.systemMessage ?? stdout, stderr].filter(Boolean).join('\n')
  return {
    answer,
    outcome: answer.blocked !== undefined ? 'blocked' : failed ? 'failed' : 'ok',
    output: cap(shown),
  }
}

function fromJson({ source }: Hook, output: Output): HookAnswer {
  const {
    additionalContext,
    permissionDecision,
    permissionDecisionReason,
    updatedInput,
    updatedToolOutput,
    decision,
  } = output.hookSpecificOutput ?? {}
  const verdicts = [permissionDecision, decision?.behavior, output.decision]
  const says = (...words: string[]): boolean => words.some((each) => verdicts.includes(each))
  const reason =
    cap(permissionDecisionReason ?? decision?.message ?? output.reason ?? '') ||
    `A hook in ${source} says so.`
  const verdict = says('ask', 'defer') ? 'ask' : says('allow', 'approve') ? 'allow' : undefined
  const replacement =
    typeof updatedToolOutput === 'object' ? JSON.stringify(updatedToolOutput) : text.parse(updatedToolOutput)
  return {
    blocked: says('deny', 'block') ? reason : undefined,
    halt:
      output.continue === false
        ? cap(output.stopReason ?? '') || `A hook in ${source} stopped the agent.`
        : undefined,
    context: additionalContext?.trim() ? [cap(additionalContext)] : [],
    permission: verdict && { verdict, reason },
    updatedInput: updatedInput ?? decision?.updatedInput,
    updatedOutput: replacement && cap(replacement),
  }
}

/** The strictest answer wins. */
export function combine(answers: readonly HookAnswer[]): HookAnswer {
  const blocks = answers.flatMap(({ blocked }) => blocked ?? [])
  const permissions = answers.flatMap(({ permission }) => permission ?? [])
  return {
    blocked: blocks.length > 0 ? blocks.join('\n') : undefined,
    blockedBy: [...new Set(answers.flatMap(({ blockedBy }) => blockedBy ?? []))].join(' and '),
    halt: answers.find(({ halt }) => halt !== undefined)?.halt,
    context: answers.flatMap(({ context }) => context),
    permission: permissions.find(({ verdict }) => verdict === 'ask') ?? permissions[0],
    updatedInput: answers.findLast(({ updatedInput }) => updatedInput)?.updatedInput,
    updatedOutput: answers.findLast(({ updatedOutput }) => updatedOutput !== undefined)?.updatedOutput,
  }
}
