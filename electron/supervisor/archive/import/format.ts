import { crc32 } from 'node:zlib'
import { z } from 'zod'
import { apiUsageSchema as usage } from '#shared/billing'
import { imageBlockSchema as image, textBlockSchema as plainText } from '#shared/content-schema'
import { coded, type Coded } from '#shared/language/coded'
import { DENIAL_CAUSES } from '#shared/permissions'
import { textBlock, type Content, type ReplyBlock } from '#shared/transcript'
import { isRecord, lenient } from '#shared/validation'

// What Treeline reads of Claude Code's files. The format is unpublished and changes with its versions, so
// every field is optional, and one of an unexpected shape counts as absent.

const text = lenient(z.string())
const flag = lenient(z.boolean())
const count = z.preprocess(Number, z.int().nonnegative()).catch(0)

/** A block that Treeline cannot show, such as a PDF, leaves its name. */
const placeholder = z
  .object({ type: z.string(), tool_name: text })
  .transform(({ type, tool_name }) => textBlock(`[${tool_name ?? type}]`))

function blocks<T>(block: z.ZodType<T>): z.ZodType<T[]> {
  return z.preprocess(
    (value) => (typeof value === 'string' ? [textBlock(value)] : (value ?? [])),
    z.array(block),
  )
}

const content = blocks<Content>(z.union([plainText, image, placeholder]))

const toolResult = z.object({
  type: z.literal('tool_result'),
  tool_use_id: z.string(),
  content: content.catch([]),
  is_error: flag,
})
export type ToolResult = z.infer<typeof toolResult>

const replyBlock = z.union([
  z.discriminatedUnion('type', [
    plainText,
    z.object({
      type: z.literal('tool_use'),
      id: z.string(),
      name: z.string(),
      input: z.record(z.string(), z.unknown()).catch({}),
    }),
    z.object({
      type: z.literal('thinking'),
      thinking: z.string().catch(''),
      signature: z.string().catch(''),
    }),
  ]),
  // As in a reply of Treeline's own, other blocks are kept as they are.
  z
    .looseObject({ type: z.string().refine((type) => type !== 'text' && type !== 'tool_use') })
    .transform((block) => block as unknown as ReplyBlock),
])

const common = {
  uuid: text,
  parentUuid: lenient(z.string().nullable()),
  timestamp: lenient(z.union([z.string(), z.number()])),
  sessionId: text,
  cwd: text,
  isSidechain: flag,
  agentId: text,
  teamName: text,
  agentName: text,
  /** In Treeline's own export, `treeline-request` lines do the counting. Its first release wrote none. */
  isItemized: flag,
}

function lineOf<const Type extends string, Fields extends z.ZodRawShape>(
  type: Type,
  fields: Fields,
): z.ZodObject<typeof common & { type: z.ZodLiteral<Type> } & Fields> {
  return z.object({ ...common, type: z.literal(type), ...fields })
}

const user = lineOf('user', {
  message: z
    .object({ content: blocks<Content | ToolResult>(z.union([toolResult, plainText, image, placeholder])) })
    .default({ content: [] }),
  isMeta: flag,
  isCompactSummary: flag,
  toolDenialKind: text,
  permissionDecision: lenient(z.object({ decision: text, source: text, reasonType: text })),
  toolUseResult: lenient(
    z.union([
      z.string().transform((said) => ({ said })),
      z.object({
        agentId: text,
        status: text,
        filePath: text,
        structuredPatch: lenient(
          z.array(
            z.object({
              oldStart: count,
              oldLines: count,
              newStart: count,
              newLines: count,
              lines: z.array(z.string()),
            }),
          ),
        ),
      }),
    ]),
  ),
  /** What Treeline's own export adds. */
  treeline: lenient(
    z.object({
      origin: lenient(z.enum(['user', 'task', 'report', 'agent', 'system'])),
      display: text,
      attachments: lenient(z.array(z.string())),
      diff: text,
      interrupted: flag,
      denial: lenient(
        z.object({
          cause: z.enum(DENIAL_CAUSES),
          reason: z.string(),
          status: z.enum(['open', 'allowed', 'refused', 'dismissed', 'retried', 'cancelled']),
        }),
      ),
    }),
  ),
})

const assistant = lineOf('assistant', {
  message: z
    .object({
      id: text,
      model: text,
      content: blocks<ReplyBlock>(replyBlock),
      stop_reason: text,
      usage: lenient(usage),
    })
    .default({ content: [] }),
  isApiErrorMessage: flag,
  requestId: text,
  requestSessionId: text,
  /** Claude Code's. Treeline writes none. */
  version: text,
})

/** One request in Treeline's own export, with every billed part. */
const treelineRequest = lineOf('treeline-request', {
  request: lenient(
    z.object({
      key: z.string(),
      startedAt: z.int(),
      endedAt: z.int(),
      share: z.enum(['inheritedUsage', 'compactionUsage']).nullable(),
      parts: z.array(
        z.object({
          model: z.string(),
          inputTokens: count,
          outputTokens: count,
          cacheReadTokens: count,
          cacheWriteTokens: count,
          cacheWrite1hTokens: count,
          webSearches: count,
          isFast: z.boolean(),
          isUsOnly: z.boolean(),
          costUsd: lenient(z.number().nullable()),
          billed: flag,
          isSum: lenient(z.literal(true)),
        }),
      ),
    }),
  ),
})

/** The last line of each file in Treeline's own export: what Claude Code's format has no place for. */
const treelineAgent = lineOf('treeline-agent', {
  kind: lenient(z.enum(['lead', 'subagent', 'fork', 'tool', 'teammate'])),
  agentType: text,
  color: text,
  retryOf: text,
  model: text,
  phase: lenient(z.enum(['completed', 'failed', 'stopped'])),
  result: text,
})

const known = z.discriminatedUnion('type', [
  user,
  assistant,
  treelineAgent,
  treelineRequest,
  lineOf('system', {
    subtype: text,
    content: text,
    level: text,
    compactMetadata: lenient(z.object({ trigger: text, preTokens: count })),
  }),
  lineOf('attachment', {
    attachment: lenient(
      z.object({
        type: text,
        prompt: content.catch([]),
        sent: lenient(z.object({ model: text })),
        came: lenient(z.object({ usage })),
      }),
    ),
  }),
  lineOf('progress', { parentToolUseID: text, data: lenient(z.object({ agentId: text })) }),
  lineOf('call-started', { toolUseId: text }),
  lineOf('queue-operation', { content: text }),
  lineOf('worktree-state', { worktreeSession: lenient(z.object({ worktreePath: text })) }),
  lineOf('summary', { summary: text, leafUuid: text }),
  lineOf('ai-title', { aiTitle: text }),
  lineOf('custom-title', { customTitle: text }),
])
const KNOWN_TYPES = new Set<unknown>(known.options.map(({ shape }) => shape.type.value))

/** A line of an unknown type gives no entry, but a chain of `parentUuid` may run through it. */
const unknown = z.object({ ...common, type: z.literal('unknown').catch('unknown') })

export type Line = z.infer<typeof known> | z.infer<typeof unknown>
export type LineOf<Type extends Line['type']> = Extract<Line, { type: Type }>

/** Compiled at the first line, so that a supervisor that reads none does not start later for them. */
let compiled: { known: typeof known; unknown: typeof unknown } | undefined

/** The line, or what is wrong with it. */
export function checkLine(value: unknown): Line | { fault: Coded } {
  if (!isRecord(value)) return { fault: coded('import.notObject') }
  compiled ??= { known: z.compile(known, { strict: true }), unknown: z.compile(unknown, { strict: true }) }
  const schema = KNOWN_TYPES.has(value.type) ? compiled.known : compiled.unknown
  return schema.safeParse(value).data ?? { fault: coded('import.badMessage') }
}

export function timeOf({ timestamp }: Line): number | undefined {
  const time = new Date(timestamp ?? NaN).getTime()
  return Number.isNaN(time) ? undefined : time
}

/** Tells apart lines that share an id. A copy of a line has the same, whatever session it is in. */
export function digestOf(line: Line): number {
  if (line.type === 'user') return crc32(JSON.stringify(line.message.content))
  return crc32(
    line.type === 'assistant' ? JSON.stringify([line.message.id, line.message.content]) : line.type,
  )
}

/** An `agent-{id}.meta.json`. */
export const metaSchema = z.object({
  agentType: text,
  description: text,
  name: text,
  toolUseId: text,
  parentAgentId: text,
  spawnDepth: lenient(z.number()),
  requestShape: text,
  isFork: flag,
  finished: flag,
  /** Treeline's own export adds the agent's place in its tree, which times alone do not give. */
  treelinePosition: lenient(z.number()),
})
export type Meta = z.infer<typeof metaSchema>

/** The input of a call that starts an agent. */
export const spawnInputSchema = z.object({
  prompt: text,
  description: text,
  subagent_type: text,
  name: text,
  team_name: text,
  run_in_background: flag,
})
