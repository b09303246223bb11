import { z } from 'zod'
import type { HookEvent } from '#shared/definitions'
import { unlessThrown } from '#shared/errors'
import { coded, joined, verbatim, type Coded } from '#shared/language/coded'
import { oneLine } from '#shared/text'
import { fold } from '../../../config/reading/field'
import { isRecord, lenient } from '#shared/validation'

// Parses the JSON that a hook prints, and finds the fields that would silently have no effect.

// A field of the wrong type is dropped, so that it cannot cancel a denial beside it.
const text = lenient(z.string())
const input = lenient(z.record(z.string(), z.unknown()))
const anything = z.unknown().optional()
const verdict = lenient(
  z
    .string()
    .toLowerCase()
    .pipe(z.enum(['allow', 'approve', 'ask', 'defer', 'deny', 'block'])),
)

const decisionSchema = z.object({ behavior: verdict, message: text, updatedInput: input })
const specificSchema = z.object({
  hookEventName: anything,
  additionalContext: text,
  permissionDecision: verdict,
  permissionDecisionReason: text,
  updatedInput: input,
  updatedToolOutput: anything,
  updatedMCPToolOutput: anything,
  decision: lenient(decisionSchema),
})
const outputSchema = z.object({
  continue: lenient(z.boolean()),
  stopReason: text,
  suppressOutput: anything,
  systemMessage: text,
  decision: verdict,
  reason: text,
  hookSpecificOutput: lenient(specificSchema),
})

export type HookOutput = z.infer<typeof outputSchema>

const AFTER_A_CALL: HookEvent[] = ['PostToolUse', 'PostToolUseFailure']

/** The events on which each field of `hookSpecificOutput` has an effect. */
const EVENTS_OF: Record<string, HookEvent[] | undefined> = {
  additionalContext: ['SessionStart', 'SubagentStart', 'UserPromptSubmit', 'PreToolUse', ...AFTER_A_CALL],
  permissionDecision: ['PreToolUse', 'PermissionRequest'],
  decision: ['PreToolUse', 'PermissionRequest'],
  updatedInput: ['PreToolUse', 'PermissionRequest'],
  updatedToolOutput: AFTER_A_CALL,
  updatedMCPToolOutput: AFTER_A_CALL,
}

const SEEMS_AN_ANSWER = /\{[^]*\b(?:hookSpecificOutput|permissionDecision|decision|continue)\\?["']?\s*:/
const SEEMS_A_DENIAL = /(?:decision|behaviou?r|permission)["']?\s*:\s*["']?(?:den[yi]|block|reject)/i
const SEEMS_A_REQUEST =
  /den[yi]|block|reject|allow|approv|permi|deci|behav|context|updated|contin|stop|hook|message|"ok":false/i

interface ParsedOutput {
  /** Undefined if it printed no JSON object. */
  output?: HookOutput
  /** For the user. */
  problems: Coded[]
  /** A part that could not be used reads as a denial. It counts as one, since a guard must not fail open. */
  seemsToDeny: boolean
}

export function parseOutput(event: HookEvent, stdout: string): ParsedOutput {
  const { json, rest } = splitOutput(stdout, takesPlainText(event))
  // Some hooks echo their input, whose fields are no mistakes.
  const isEcho = json?.hook_event_name !== undefined && json.session_id !== undefined
  const output = json && outputSchema.parse(json)
  const ignored = json && output && !isEcho ? ignoredFields(json, output, takesPlainText(event)) : []
  const isMalformed = SEEMS_AN_ANSWER.test(rest) && (rest.startsWith('{') || !takesPlainText(event))
  const unused = [...ignored.map(({ written }) => written), isMalformed && rest.startsWith('{') ? rest : '']
  return {
    output,
    problems: [
      ...(isMalformed ? [coded('hook.notJson')] : []),
      ...ignored.map(({ problem }) => problem),
      ...misplacedFields(event, output),
    ],
    seemsToDeny: unused.some((each) => SEEMS_A_DENIAL.test(each)),
  }
}

export function takesPlainText(event: HookEvent): boolean {
  return event === 'UserPromptSubmit' || event === 'SessionStart'
}

/** A shell's start-up files may print something first, which must not cancel a denial. */
function splitOutput(stdout: string, mayBeText: boolean): { json?: Record<string, unknown>; rest: string } {
  const whole = parseObject(stdout)
  if (whole) return { json: whole, rest: '' }
  const start = stdout.lastIndexOf('\n{') + 1
  const json = parseObject(stdout.slice(start))
  const isAnswer = json && (!mayBeText || SEEMS_AN_ANSWER.test(stdout.slice(start)))
  return isAnswer ? { json, rest: stdout.slice(0, start) } : { rest: stdout }
}

function parseObject(source: string): Record<string, unknown> | undefined {
  const json = unlessThrown((): unknown => JSON.parse(source))
  return isRecord(json) ? json : undefined
}

/** The fields that the schema dropped. Only `isStrict` reports one that looks like the hook's own data. */
function ignoredFields(
  json: Record<string, unknown>,
  kept: object,
  isStrict: boolean,
): { written: string; problem: Coded }[] {
  return Object.entries(json).flatMap(([key, value]) => {
    if (value === null || value === '') return []
    const read: unknown = Reflect.get(kept, key)
    if (read !== undefined)
      return isRecord(value) && isRecord(read) && read !== value ? ignoredFields(value, read, true) : []
    const written = JSON.stringify({ [key]: value }).slice(1, -1)
    if (!isStrict && !Object.hasOwn(kept, key) && !SEEMS_A_REQUEST.test(written)) return []
    return [
      {
        written,
        problem: joined([verbatim(oneLine(written, 120)), adviceOn(key, value, Object.hasOwn(kept, key))]),
      },
    ]
  })
}

function adviceOn(key: string, value: unknown, isKnownHere: boolean): Coded {
  const named = (schema: z.ZodObject): string | undefined =>
    Object.keys(schema.shape).find((name) => fold(name) === fold(key))
  const [top, specific] = [named(outputSchema), named(specificSchema)]
  if (isKnownHere && key !== 'decision') return coded('hook.badValue')
  if (specific && (!top || isRecord(value))) return coded('hook.belongsInside', { key: specific })
  if (key === 'decision') return coded('hook.badDecision')
  return top ? coded('hook.belongsOutside', { key: top }) : coded('hook.unknownField')
}

function misplacedFields(event: HookEvent, output: HookOutput | undefined): Coded[] {
  return Object.entries(output?.hookSpecificOutput ?? {})
    .filter(
      ([key, value]) => value !== undefined && value !== '' && EVENTS_OF[key]?.includes(event) === false,
    )
    .map(([key]) => coded('hook.wrongEvent', { key, events: EVENTS_OF[key]?.join(', ') ?? '', event }))
}
