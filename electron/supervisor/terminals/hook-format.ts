import { resolve } from 'node:path'
import { isDeepStrictEqual } from 'node:util'
import { z } from 'zod'
import type { Coded } from '#shared/language/coded'
import type { HookInput } from '#shared/terminals'
import type { ToolCall } from '#shared/transcript'
import { readText } from '../../platform/text-file'
import { unifiedDiff } from '../../runtimes/unified-diff'
import type { NewItem } from '../store/items'
import { rulesOnOffer } from './rules'

// Between the terms of Claude Code's hook and those of the inbox.

const questionsSchema = z.object({
  questions: z
    .array(
      z.object({
        question: z.string(),
        header: z.string().default(''),
        options: z.array(z.object({ label: z.string(), description: z.string().default('') })),
        multiSelect: z.boolean().optional(),
      }),
    )
    .min(1),
})
const planSchema = z.object({ plan: z.string().min(1) })
const writeSchema = z.object({ file_path: z.string(), content: z.string() })
const editSchema = z.object({
  file_path: z.string(),
  old_string: z.string().min(1),
  new_string: z.string(),
  replace_all: z.boolean().optional(),
})

const QUESTION = 'AskUserQuestion'
const PLAN = 'ExitPlanMode'

/** Undefined for a question or a plan that no card can show, which is left to the terminal. */
export async function itemFor(request: HookInput): Promise<((why: Coded) => NewItem) | undefined> {
  const { tool_name: tool, tool_input: input } = request
  const call = { tool, callId: '' }
  if (tool === QUESTION) {
    const { data } = questionsSchema.safeParse(input)
    return data && ((why) => ({ ...call, why, type: 'question', input: data }))
  }
  if (tool === PLAN) {
    const { data } = planSchema.safeParse(input)
    return data && ((why) => ({ ...call, why, type: 'plan', input: data }))
  }
  const diff = await diffOf(request)
  return (why) => ({ ...call, why, type: 'permission', input, diff, grants: rulesOnOffer(request) })
}

/** Without one, as where the text to replace is not in the file, the card shows the call's arguments. */
async function diffOf({ tool_name: tool, tool_input: input, cwd }: HookInput): Promise<string | undefined> {
  const schema = tool === 'Write' ? writeSchema : tool === 'Edit' ? editSchema : undefined
  const change = schema?.safeParse(input).data
  if (!change) return undefined
  const problems: Parameters<typeof readText>[1] = []
  const { text: before = '' } = await readText(resolve(cwd, change.file_path), problems)
  if (problems.length > 0) return undefined
  const after =
    'content' in change
      ? change.content
      : before[change.replace_all ? 'replaceAll' : 'replace'](change.old_string, () => change.new_string)
  return after === before ? undefined : unifiedDiff(change.file_path, before, after).diff
}

/** The hook is not told the call's id, and gets its input with paths made absolute and defaults filled in. */
export function isAskedAbout({ name, input }: ToolCall, request: HookInput): boolean {
  const { tool_name: tool, tool_input: asked, cwd } = request
  const isSame = ([key, value]: [string, unknown]): boolean =>
    isDeepStrictEqual(asked[key], value) || (typeof value === 'string' && asked[key] === resolve(cwd, value))
  return name === tool && (tool === QUESTION || tool === PLAN || Object.entries(input).every(isSame))
}
