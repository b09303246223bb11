import type { ServerResponse } from 'node:http'
import { newId } from '../../../electron/demo/api/answer'
import type { Block, Message, MessagesRequest } from '../../../electron/demo/api/request'
import type { Endpoint } from './model'

// As much of OpenAI's and Google's APIs as Codex and Gemini CLI need in order to play a scene.

export const openAiResponses: Endpoint = async (body, play, response) => {
  const messages = body.input.flatMap((item: any): Message[] => {
    if (item.type === 'function_call') {
      const use = { type: 'tool_use', id: item.call_id, name: item.name, input: JSON.parse(item.arguments) }
      return [{ role: 'assistant', content: [use] }]
    }
    if (item.type === 'function_call_output')
      return [{ role: 'user', content: [result(item.call_id, item.output)] }]
    if (item.role !== 'user' && item.role !== 'assistant') return []
    return [{ role: item.role, content: item.content.map(({ text }: any) => ({ type: 'text', text })) }]
  })
  const { thinking, text, calls = [], hold } = await play(requestOf(body.model, messages, body.tools))

  const send = eventsTo(response)
  const sendItem = (item: object, delta?: object) => {
    send({ type: 'response.output_item.added', item: { ...item, content: [], summary: [] } })
    if (delta) send(delta)
    send({ type: 'response.output_item.done', item })
  }
  const id = newId('resp')
  send({ type: 'response.created', response: { id } })
  if (thinking) {
    sendItem(
      { type: 'reasoning', id: newId('rs'), summary: [{ type: 'summary_text', text: thinking }] },
      { type: 'response.reasoning_summary_text.delta', summary_index: 0, delta: thinking },
    )
  }
  if (text) {
    sendItem(
      { type: 'message', id: newId('msg'), role: 'assistant', content: [{ type: 'output_text', text }] },
      { type: 'response.output_text.delta', delta: text },
    )
  }
  await hold
  for (const call of calls) {
    // A scene names a tool in a namespace as `namespace.tool`.
    const [name, namespace] = call.name.split('.').reverse()
    sendItem({
      type: 'function_call',
      call_id: newId('call'),
      namespace,
      name,
      arguments: JSON.stringify(call.input),
    })
  }
  const usage = { input_tokens: 1000, output_tokens: 10, total_tokens: 1010 }
  send({ type: 'response.completed', response: { id, usage } })
  response.end()
}

export const geminiContent: Endpoint = async (body, play, response) => {
  const blockOf = ({ text = '', functionCall: call, functionResponse: answer }: any): Block => {
    if (call) return { type: 'tool_use', id: call.id, name: call.name, input: call.args }
    return answer ? result(answer.id, answer.response) : { type: 'text', text }
  }
  const messages = body.contents.map(({ role, parts }: any) => ({
    role: role === 'model' ? 'assistant' : 'user',
    content: parts.map(blockOf),
  }))
  const tools = body.tools?.flatMap((tool: any) => tool.functionDeclarations ?? [])
  const { thinking, text, calls = [], hold } = await play(requestOf('gemini', messages, tools))

  const send = eventsTo(response)
  const sendParts = (parts: object[], finishReason?: string) => {
    const usageMetadata = { promptTokenCount: 1000, candidatesTokenCount: 10, totalTokenCount: 1010 }
    send({ candidates: [{ content: { role: 'model', parts }, finishReason }], usageMetadata })
  }
  if (thinking) sendParts([{ text: thinking, thought: true }])
  if (text) sendParts([{ text }])
  await hold
  sendParts(
    calls.map(({ name, input }) => ({ functionCall: { name, args: input } })),
    'STOP',
  )
  response.end()
}

/** A scene counts assistant messages, so the pieces of one reply become one message. */
function requestOf(model: string, pieces: Message[], tools: MessagesRequest['tools'] = []): MessagesRequest {
  const messages: Message[] = []
  for (const piece of pieces) {
    if (messages.at(-1)?.role === piece.role) messages.at(-1)!.content.push(...piece.content)
    else messages.push(piece)
  }
  return { model, max_tokens: 0, system: [], messages, tools }
}

function result(id: string, output: unknown): Block {
  return {
    type: 'tool_result',
    tool_use_id: id,
    content: typeof output === 'string' ? output : JSON.stringify(output),
  }
}

function eventsTo(response: ServerResponse): (event: object) => void {
  response.writeHead(200, { 'content-type': 'text/event-stream' })
  return (event) => void response.write(`data: ${JSON.stringify(event)}\n\n`)
}
