import type Anthropic from '@anthropic-ai/sdk'
import {
  callsOf,
  textBlock,
  type Content,
  type HistoryEntry,
  type ReplyBlock,
  type ResultEntry,
} from '#shared/transcript'

type Block = Anthropic.ContentBlockParam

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

function sendable(content: readonly Content[]): Content[] {
  return content.filter((block) => !isBlank(block))
}

function toResultBlock({ callId, status, content }: ResultEntry): Block {
  const filled = sendable(content)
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
  const messages: Message[] = []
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
      add('user', sendable(entry.content))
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
  }
  return messages
}
