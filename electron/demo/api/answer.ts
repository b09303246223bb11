import { randomUUID } from 'node:crypto'
import type { Reply } from '../script'
import type { InputUsage } from './cache'
import { sum, tokensIn, type Signer } from './prompt'
import type { Block, MessagesRequest } from './request'

/** The API's `Message`. */
export interface Answer {
  id: string
  type: 'message'
  role: 'assistant'
  model: string
  content: Block[]
  stop_reason: string
  stop_sequence: null
  stop_details: { type: 'refusal'; category: string | null; explanation: null } | null
  usage: InputUsage & { output_tokens: number; server_tool_use?: { web_search_requests: number } }
}

export function answerOf(reply: Reply, request: MessagesRequest, usage: InputUsage, sign: Signer): Answer {
  const { blocks = [], text, calls = [], refusalCategory = null } = reply
  const thinking = request.thinking?.display === 'summarized' ? (reply.thinking ?? '') : ''
  const content: Block[] = [
    ...(request.thinking?.type === 'disabled'
      ? []
      : [{ type: 'thinking', thinking, signature: sign(thinking) }]),
    ...blocks,
    ...(text === undefined ? [] : [{ type: 'text', text }]),
    ...calls.map(({ name, input }) => ({ type: 'tool_use', id: newId('toolu'), name, input })),
  ]
  const stopReason =
    reply.stopReason ?? (reply.cutCall ? 'max_tokens' : calls.length ? 'tool_use' : 'end_turn')
  const searches = blocks.filter(({ type }) => type === 'web_search_tool_result').length
  return {
    id: newId('msg'),
    type: 'message',
    role: 'assistant',
    model: request.model,
    content,
    stop_reason: stopReason,
    stop_sequence: null,
    stop_details:
      stopReason === 'refusal' ? { type: 'refusal', category: refusalCategory, explanation: null } : null,
    usage: {
      ...usage,
      output_tokens: sum(content.map(tokensIn)),
      ...(searches > 0 && { server_tool_use: { web_search_requests: searches } }),
    },
  }
}

export function newId(prefix: string): string {
  return `${prefix}_${randomUUID().replaceAll('-', '')}`
}
