import type Anthropic from '@anthropic-ai/sdk'
import { effortFor, type Model } from '#shared/models'
import { head, tail } from '#shared/text'
import {
  callsOf,
  textBlock,
  textOf,
  type Content,
  type HistoryEntry,
  type ReplyBlock,
  type ResultEntry,
  type SegmentEntry,
} from '#shared/transcript'
import type { Ticket } from '../../native-host'

type Block = Anthropic.ContentBlockParam

export type RequestBody = Omit<Anthropic.MessageCreateParamsStreaming, 'stream'>

export interface Message {
  role: 'user' | 'assistant'
  content: Block[]
}

export function isBlank(block: ReplyBlock | Content): boolean {
  return block.type === 'text' && block.text.trim() === ''
}

export function isThinking({ type }: ReplyBlock): boolean {
  return type === 'thinking' || type === 'redacted_thinking'
}

function withoutBlanks(content: readonly Content[]): Content[] {
  return content.filter((block) => !isBlank(block))
}

function toResultBlock({ callId, status, content }: ResultEntry): Block {
  const filled = withoutBlanks(content)
  const block = { type: 'tool_result', tool_use_id: callId } as const
  // The API takes only text in a result that is marked as an error.
  if (status !== 'ok' && filled.some(({ type }) => type === 'image'))
    return { ...block, content: [textBlock('The call failed.'), ...filled] }
  return {
    ...block,
    content: filled.length > 0 ? filled : [{ type: 'text', text: '(no output)' }],
    ...(status !== 'ok' && { is_error: true }),
  }
}

/**
 * A transcript as the API wants it. The same entries always give the same messages, and more entries only
 * add to them, which is what keeps thinking signatures valid and the cache warm.
 */
export function toMessages(entries: readonly HistoryEntry[], segmentStart: number): Message[] {
  return group(entries, segmentStart).messages
}

/** The messages, and for each the index of its first entry. */
export function group(
  entries: readonly HistoryEntry[],
  segmentStart: number,
): { messages: Message[]; starts: number[] } {
  const messages: Message[] = []
  const starts: number[] = []
  let callOrder: string[] = []
  const add = (role: Message['role'], blocks: Block[]): void => {
    const last = messages.at(-1)
    if (last?.role === role) last.content.push(...blocks)
    else if (blocks.length > 0) messages.push({ role, content: blocks })
  }
  // Results commit as their calls finish, and are sent in the order of the calls, before any text.
  const rank = (block: Block): number =>
    block.type === 'tool_result' ? callOrder.indexOf(block.tool_use_id) : callOrder.length

  for (const [index, entry] of entries.entries()) {
    if (entry.kind === 'message') {
      add('user', withoutBlanks(entry.content))
    } else if (entry.kind === 'reply') {
      callOrder = callsOf(entry).map(({ id }) => id)
      // Thinking is bound to the system prompt and tools of its own segment.
      add(
        'assistant',
        entry.content.filter((block) => !isBlank(block) && (index >= segmentStart || !isThinking(block))),
      )
    } else {
      add('user', [toResultBlock(entry)])
      messages.at(-1)?.content.sort((a, b) => rank(a) - rank(b))
    }
    if (starts.length < messages.length) starts.push(index)
  }
  return { messages, starts }
}

const CACHE_MARK = { cache_control: { type: 'ephemeral' } } as const

/**
 * The body of an agent's request. Its four cache marks end, in order: the prompt of this type of agent, the
 * session's context, the previous request (the API looks back only so far for it), and this request.
 */
export function buildRequest(
  { system, tools }: SegmentEntry,
  messages: readonly Message[],
  { modelId, model, effort }: Ticket,
): RequestBody {
  const marked = messages.filter(({ role }) => role === 'user').slice(-2)
  const level = effortFor(model, effort)
  return {
    model: modelId,
    max_tokens: model.maxOutputTokens,
    system: system.map((text, index) => ({
      type: 'text',
      text,
      ...((index === 0 || index === system.length - 1) && CACHE_MARK),
    })),
    ...(tools.length > 0 && { tools }),
    messages: messages.map((message) => (marked.includes(message) ? withCacheMark(message) : message)),
    ...thinkingOf(model),
    ...(level && { output_config: { effort: level } }),
  }
}

function thinkingOf({ adaptive, thinkingBudget, maxOutputTokens }: Model): Pick<RequestBody, 'thinking'> {
  if (adaptive) return { thinking: { type: 'adaptive', display: 'summarized' } }
  return thinkingBudget && thinkingBudget < maxOutputTokens
    ? { thinking: { type: 'enabled', budget_tokens: thinkingBudget } }
    : {}
}

function withCacheMark({ role, content }: Message): Message {
  return {
    role,
    content: content.map((block, index) =>
      index === content.length - 1 ? { ...block, ...CACHE_MARK } : block,
    ),
  }
}

/** A history as one text, without thinking or images. Past `maxChars`, its middle is left out. */
export function flatten(history: readonly HistoryEntry[], maxChars = Infinity): string {
  const text = history
    .flatMap((entry) => {
      const said = textOf(entry.content)
      if (entry.kind === 'message') return [`${entry.origin === 'user' ? 'User' : 'Message'}: ${said}`]
      if (entry.kind === 'result') return [`Tool result (${entry.status}): ${said}`]
      const calls = callsOf(entry).map(({ name, input }) => `Tool call: ${name} ${JSON.stringify(input)}`)
      return said === '' ? calls : [`Assistant: ${said}`, ...calls]
    })
    .join('\n\n')
  return clip(text, maxChars)
}

export function clip(text: string, maxChars: number): string {
  if (text.length <= maxChars) return text
  return `${head(text, Math.floor(maxChars / 4))}\n\n[A part is left out here.]\n\n${tail(text, Math.floor((maxChars * 3) / 4))}`
}
