import type { ServerResponse } from 'node:http'
import { setTimeout as delay } from 'node:timers/promises'
import type { Reply } from '../script'
import type { Answer } from './answer'
import { errorBody } from './errors'
import { isToolUse, type Block } from './request'

const DELTAS_PER_BLOCK = 3

interface StreamEvent {
  type: string
  [field: string]: unknown
}

/** Sends an answer as server-sent events, with the pace and the faults that the scripted reply asks for. */
export async function streamAnswer(
  response: ServerResponse,
  answer: Answer,
  reply: Reply,
  signal: AbortSignal,
): Promise<void> {
  const { content, usage, stop_reason, stop_sequence, stop_details } = answer
  const send = (event: StreamEvent): void => {
    response.write(`event: ${event.type}\ndata: ${JSON.stringify(event)}\n\n`)
  }
  const sendBlock = async (block: Block): Promise<void> => {
    const index = content.indexOf(block)
    const { start, deltas } = unfold(block, reply, index === content.length - 1)
    send({ type: 'content_block_start', index, content_block: start })
    for (const delta of deltas) {
      if (reply.pace) await delay(reply.pace, undefined, { signal })
      send({ type: 'content_block_delta', index, delta })
    }
    send({ type: 'content_block_stop', index })
  }

  response.writeHead(200, { 'content-type': 'text/event-stream' })
  const unfinished = {
    content: [],
    stop_reason: null,
    stop_details: null,
    usage: { ...usage, output_tokens: 1 },
  }
  send({ type: 'message_start', message: { ...answer, ...unfinished } })
  send({ type: 'ping' })
  const firstCall = content.length - (reply.calls?.length ?? 0)
  for (const block of content.slice(0, firstCall)) await sendBlock(block)
  await Promise.allSettled([reply.hold])
  for (const block of content.slice(firstCall)) await sendBlock(block)

  if (reply.cut === 'reset') {
    // Destroying the socket could discard what was written. Ending it delivers that first.
    response.write('\n', () => response.socket?.end())
    return
  }
  if (reply.streamError) {
    send(errorBody({ status: 500, type: reply.streamError }))
  } else if (!reply.cut) {
    send({ type: 'message_delta', delta: { stop_reason, stop_sequence, stop_details }, usage })
    send({ type: 'message_stop' })
  }
  response.end()
}

function unfold(block: Block, reply: Reply, isLast: boolean): { start: Block; deltas: StreamEvent[] } {
  const split = reply.pace ? words : thirds
  if (block.type === 'text') {
    const deltas = split(String(block.text)).map((text) => ({ type: 'text_delta', text }))
    return { start: { ...block, text: '' }, deltas }
  }
  if (block.type === 'thinking') {
    const deltas = split(String(block.thinking)).map((thinking) => ({ type: 'thinking_delta', thinking }))
    return {
      start: { ...block, thinking: '', signature: '' },
      deltas: [...deltas, { type: 'signature_delta', signature: block.signature }],
    }
  }
  if (isToolUse(block) || block.type === 'server_tool_use') {
    const json = JSON.stringify(block.input ?? {})
    const sent = reply.cutCall && isLast ? json.slice(0, json.length / 2) : json
    const deltas = ['', ...thirds(sent)].map((partial_json) => ({ type: 'input_json_delta', partial_json }))
    return { start: { ...block, input: {} }, deltas }
  }
  return { start: block, deltas: [] }
}

function words(text: string): string[] {
  return text.match(/\s*\S+|\s+/g) ?? []
}

function thirds(text: string): string[] {
  const size = Math.max(1, Math.ceil(text.length / DELTAS_PER_BLOCK))
  return text.match(new RegExp(`.{1,${size}}`, 'gsu')) ?? []
}
