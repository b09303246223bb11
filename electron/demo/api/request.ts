import { z } from 'zod'
import { EFFORTS } from '#shared/models'
import { Rejection } from './errors'

const mark = z.strictObject({ type: z.literal('ephemeral'), ttl: z.enum(['5m', '1h']).optional() })
const markable = { cache_control: mark.nullish() }
const toolName = z.string().regex(/^[\w-]{1,128}$/)
const callId = z.string().regex(/^[\w-]+$/)

const text = z.strictObject({
  type: z.literal('text'),
  text: z.string().regex(/\S/, 'text content blocks must contain non-whitespace text'),
  citations: z.array(z.unknown()).nullish(),
  ...markable,
})

const image = z.strictObject({
  type: z.literal('image'),
  source: z.strictObject({
    type: z.literal('base64'),
    media_type: z.enum(['image/png', 'image/jpeg', 'image/gif', 'image/webp']),
    data: z.string().min(1),
  }),
  ...markable,
})

const toolUse = z.strictObject({
  type: z.literal('tool_use'),
  id: callId,
  name: toolName,
  input: z.record(z.string(), z.unknown()),
  caller: z.unknown().optional(),
  toolset_name: z.string().nullish(),
  ...markable,
})

const toolResult = z
  .strictObject({
    type: z.literal('tool_result'),
    tool_use_id: callId,
    content: z.union([z.string(), z.array(z.discriminatedUnion('type', [text, image]))]).optional(),
    is_error: z.boolean().optional(),
    ...markable,
  })
  .refine(({ is_error, content }) => !is_error || content?.length, 'an error result must have content')
  .refine(
    ({ is_error, content }) =>
      !is_error || !Array.isArray(content) || content.every(({ type }) => type === 'text'),
    'an error result may hold only text',
  )

const thinking = z.strictObject({ type: z.literal('thinking'), thinking: z.string(), signature: z.string() })
const redactedThinking = z.strictObject({ type: z.literal('redacted_thinking'), data: z.string() })

const KNOWN_BLOCKS = new Map<string, z.ZodType>(
  [text, image, toolUse, toolResult, thinking, redactedThinking].map((kind) => [kind.shape.type.value, kind]),
)

/** Other types pass unchecked: a client must send back blocks that it does not know. */
const block = z.looseObject({ type: z.string(), ...markable }).superRefine((value, context) => {
  for (const { path, message } of KNOWN_BLOCKS.get(value.type)?.safeParse(value).error?.issues ?? []) {
    context.addIssue({ code: 'custom', path, message })
  }
})

/** A string is short for one text block. */
function blocksOf<T extends z.ZodType>(list: T): z.ZodType<z.output<T>> {
  return z.preprocess((value) => (typeof value === 'string' ? [{ type: 'text', text: value }] : value), list)
}

const message = z.strictObject({
  role: z.enum(['user', 'assistant', 'system']),
  content: blocksOf(z.array(block).min(1, 'all messages must have non-empty content')),
})

const tool = z
  .looseObject({
    name: toolName,
    type: z.string().optional(),
    description: z.string().optional(),
    input_schema: z.looseObject({ type: z.literal('object') }).optional(),
    ...markable,
  })
  .refine(
    ({ type = 'custom', input_schema }) => type !== 'custom' || input_schema,
    'input_schema is required',
  )

/** Strict, so `temperature`, `top_p` and `top_k` fail as they do in this version of the API. */
const requestSchema = z.strictObject({
  model: z.string(),
  max_tokens: z.int().min(0),
  messages: z.array(message).min(1).max(100_000),
  system: blocksOf(z.array(text)).default([]),
  tools: z.array(tool).default([]),
  tool_choice: z.looseObject({ type: z.enum(['auto', 'none']) }).optional(),
  thinking: z
    .strictObject({
      type: z.enum(['adaptive', 'enabled', 'disabled']),
      budget_tokens: z.int().min(1024).optional(),
      display: z.enum(['summarized', 'omitted']).nullish(),
    })
    .optional(),
  output_config: z
    .strictObject({ effort: z.enum(EFFORTS).nullish(), format: z.unknown().optional() })
    .optional(),
  stop_sequences: z.array(z.string()).optional(),
  metadata: z.strictObject({ user_id: z.string().nullish() }).optional(),
  stream: z.boolean().optional(),
  ...markable,
})

/** A request's body, with `system`, `tools` and each message's `content` always as lists. */
export type MessagesRequest = z.output<typeof requestSchema>
export type Message = z.output<typeof message>
export type Block = z.output<typeof block>
export type CacheMark = z.output<typeof mark>

export function parseRequest(body: unknown): MessagesRequest {
  const parsed = requestSchema.safeParse(body)
  if (parsed.success) return parsed.data
  const faults = parsed.error.issues.map(({ path, message }) => `${path.join('.') || 'body'}: ${message}`)
  throw new Rejection(faults.join('; '))
}

export function isToolUse(value: Block): value is z.output<typeof toolUse> {
  return value.type === 'tool_use'
}

export function isToolResult(value: Block): value is z.output<typeof toolResult> {
  return value.type === 'tool_result'
}

export function isThinking({ type }: Block): boolean {
  return type === 'thinking' || type === 'redacted_thinking'
}

/** The text of the blocks, and of the tool results among them. */
export function textIn(blocks: Block[]): string {
  const textsOf = (value: Block): string[] => {
    if (!isToolResult(value)) return value.type === 'text' ? [String(value.text)] : []
    return typeof value.content === 'string' ? [value.content] : (value.content ?? []).flatMap(textsOf)
  }
  return blocks.flatMap(textsOf).join('\n\n')
}
