import { isDeepStrictEqual } from 'node:util'
import { z } from 'zod'
import type { Task } from '#shared/teams'
import { callsOf, textBlock, textOf, type Content, type Entry, type ToolCall } from '#shared/transcript'
import { allTokens, NO_USAGE } from '#shared/usage'
import { isRecord } from '#shared/validation'
import { imageOrNote } from '../../../platform/images'
import type { AgentRun } from '../agent-run'
import { numbered } from '../tools/read'
import type { ToolOutput } from '../tools/tool'
import { apiCountsOf } from '#shared/billing'

// Converts a result to the shape that hooks see, and back. tests/fixtures/hook-shapes.json has the shapes that Claude Code sends.

type Sources = Pick<AgentRun, 'host' | 'session'>
type Response = NonNullable<ToolOutput['response']>

/** `content` is the result as the model reads it, unless Claude Code has its own use for that name. */
export async function toolResponse(sources: Sources, call: ToolCall, output: ToolOutput): Promise<Response> {
  const response = output.response ?? (await responseFromResult(sources, call, output))
  if (!isRecord(response) || call.name === 'Bash') return response
  return { success: true, content: textOf(output.content), ...response }
}

/** For the tools that give no `response` of their own, such as those whose result the supervisor writes. */
async function responseFromResult(
  { host, session }: Sources,
  { name, input }: ToolCall,
  { content, from, answers }: ToolOutput,
): Promise<Record<string, unknown>> {
  const text = textOf(content)
  const task = async (id: unknown): Promise<object | null> =>
    tasksOf((await host.readBoard()).tasks).find((each) => each.id === String(id).replace('#', '')) ?? null

  switch (name) {
    case 'Agent': {
      const { prompt, description, subagent_type: agentType = 'general-purpose' } = input
      if (from)
        return {
          status: 'completed',
          agentId: from,
          agentType,
          prompt,
          content,
          ...totalsOf(await session.host.entriesAfter(from, 0)),
        }
      const agentId = /^agentId: (\S+)$/m.exec(text)?.[1]
      return { status: 'async_launched', isAsync: true, agentId, description, prompt }
    }
    case 'Skill':
      return { commandName: input.skill }
    case 'TaskCreate':
      return { task: await task(/#\d+/.exec(text)?.[0]) }
    case 'TaskGet':
      return { task: await task(input.taskId) }
    case 'TaskList':
      return { tasks: tasksOf((await host.readBoard()).tasks) }
    case 'TaskUpdate': {
      const { taskId, ...changes } = input
      return { taskId: String(taskId), updatedFields: Object.keys(changes) }
    }
    case 'AskUserQuestion':
      return { questions: input.questions, answers }
    case 'ExitPlanMode':
      return { plan: input.plan }
    default:
      return {}
  }
}

/** As in Claude Code, the tokens are those of the agent's last request. */
function totalsOf(entries: Entry[]): object {
  const replies = entries.filter((entry) => entry.kind === 'reply')
  const tools = replies.flatMap(callsOf).map(({ name }) => name)
  const last = replies.findLast(({ request }) => request)
  const tokens = last?.request?.tokens ?? NO_USAGE
  return {
    resolvedModel: last?.model,
    toolsUsed: [...new Set(tools)],
    totalToolUseCount: tools.length,
    totalDurationMs: (entries.at(-1)?.at ?? 0) - (entries[0]?.at ?? 0),
    totalTokens: allTokens(tokens),
    usage: apiCountsOf(tokens),
  }
}

function tasksOf(tasks: Task[]): (Task & { blocks: string[] })[] {
  return tasks.map((task) => ({
    ...task,
    blocks: tasks.filter(({ blockedBy }) => blockedBy.includes(task.id)).map(({ id }) => id),
  }))
}

const blocksSchema = z.array(
  z.union([
    z.object({ type: z.literal('text'), text: z.string() }),
    z.object({ type: z.literal('image'), source: z.object({ data: z.string() }) }),
  ]),
)

const imageSchema = z
  .object({ file: z.object({ base64: z.string() }) })
  .transform(({ file }) => [{ type: 'image', source: { data: file.base64 } }])

const text = z.string()
const filenames = z.object({ filenames: z.array(text) }).transform((found) => found.filenames.join('\n'))

/** What the model reads of each tool's response, where that is not `content`. */
const TEXT_OF: Record<string, z.ZodType<string>> = {
  Bash: z
    .object({ stdout: text, stderr: text.optional(), backgroundTaskId: text.optional() })
    .transform(({ stdout, stderr, backgroundTaskId: id }) =>
      [stdout, stderr, id && `Running in the background with task id ${id}.`].filter(Boolean).join('\n'),
    ),
  Read: z
    .object({
      file: z.object({
        content: text,
        startLine: z.number().catch(1),
        numLines: z.number().optional(),
        totalLines: z.number().catch(0),
      }),
    })
    .transform(({ file: { content, startLine, numLines, totalLines } }) => {
      const lines = content.split('\n')
      const next = startLine + (numLines ?? lines.length)
      const page = numbered(lines.at(-1) === '' ? lines.slice(0, -1) : lines, startLine)
      return next <= totalLines ? `${page}\n\n[There is more. Go on with offset ${next}.]` : page
    }),
  Glob: filenames,
  Grep: filenames,
  WebFetch: z.object({ result: text }).transform(({ result }) => result),
  WebSearch: z.object({ results: z.array(z.unknown()) }).transform(({ results }) => JSON.stringify(results)),
}

/**
 * What the model gets for a hook's `updatedToolOutput`: text, content blocks, or the response with changes.
 * Any other shape is given as JSON, and never as the original, which the hook may have meant to hide.
 * Undefined if the result stays as it is.
 */
export async function replacedContent(
  tool: string,
  original: unknown,
  updated: unknown,
): Promise<Content[] | undefined> {
  if (isDeepStrictEqual(updated, original)) return undefined
  const contentsOf = (response: unknown): unknown[] => [
    TEXT_OF[tool]?.safeParse(response).data,
    imageSchema.safeParse(response).data,
    // Write's `content` is its input.
    isRecord(response) && tool !== 'Write' ? response.content : undefined,
  ]
  const before = contentsOf(original)
  const after = contentsOf(updated)
  const changed = after.find((each, index) => each !== undefined && !isDeepStrictEqual(each, before[index]))
  // The model reads nothing of the file in the result of an Edit or a Write.
  if (changed === undefined && isRecord(updated) && 'structuredPatch' in updated) return undefined
  // A hook that changed nothing may still give back only the fields that it knows.
  const chosen = changed ?? after.find(Boolean) ?? after[0] ?? updated

  const blocks = blocksSchema.safeParse(chosen).data ?? [
    textBlock(typeof chosen === 'string' ? chosen : JSON.stringify(chosen)),
  ]
  const content = await Promise.all(
    blocks.map((block) =>
      block.type === 'text'
        ? Promise.resolve(textBlock(block.text.toWellFormed()))
        : imageOrNote(block.source.data),
    ),
  )
  const shown = content.filter((block) => block.type !== 'text' || block.text.trim() !== '')
  return shown.length > 0 ? shown : [textBlock('[A hook left no output.]')]
}
