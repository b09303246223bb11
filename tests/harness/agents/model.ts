import { once } from 'node:events'
import { createServer, type IncomingMessage, type ServerResponse } from 'node:http'
import type { AddressInfo } from 'node:net'
import { json } from 'node:stream/consumers'
import { answerOf } from '../../../electron/demo/api/answer'
import { errorBody } from '../../../electron/demo/api/errors'
import type { MessagesRequest } from '../../../electron/demo/api/request'
import { streamAnswer } from '../../../electron/demo/api/stream'
import { say, turnOf, type Reply, type Script } from '../../../electron/demo/script'
import { geminiContent, openAiResponses } from './other-apis'

/** The same for every reply, so that a test can tell what a session should cost. */
const USAGE = { input_tokens: 1000, cache_creation_input_tokens: 0, cache_read_input_tokens: 0 }

/** Gives the reply to a request, which each API's endpoint has put in the Messages API's terms. */
export type Play = (request: MessagesRequest) => Promise<Reply>
export type Endpoint = (body: any, play: Play, response: ServerResponse, signal: AbortSignal) => Promise<void>

const ENDPOINTS: [path: RegExp, Endpoint][] = [
  [/^\/v1\/messages$/, messages],
  [/^\/v1\/responses$/, openAiResponses],
  [/:streamGenerateContent$/, geminiContent],
]

export interface LenientModel {
  url: string
  close: () => void
}

/**
 * The scripted model for other people's programs, without the checks that Treeline's own requests must pass.
 * It is their proxy too, and hangs up on whatever they try to reach through it.
 */
export async function startLenientModel(script: Script): Promise<LenientModel> {
  async function respond(incoming: IncomingMessage, response: ServerResponse): Promise<void> {
    const [, endpoint] = ENDPOINTS.find(([path]) => path.test(incoming.url!.split('?')[0]!)) ?? []
    if (incoming.method !== 'POST' || !endpoint) return void response.writeHead(404).end()
    const hangUp = new AbortController()
    response.once('close', () => response.writableEnded || hangUp.abort())
    // A request without tools is a side request, such as one for a title.
    const play: Play = async (request) =>
      request.tools.length > 0 ? script(turnOf(request, hangUp.signal)) : say('Done.')
    await endpoint(await json(incoming), play, response, hangUp.signal)
  }

  const server = createServer((incoming, response) => {
    respond(incoming, response).catch((error: Error) => {
      if (response.headersSent) response.destroy()
      else sendJson(response, 400, errorBody({ status: 400, message: `The script failed: ${error.message}` }))
    })
  })
  await once(server.listen(0, '127.0.0.1'), 'listening')
  return {
    url: `http://127.0.0.1:${(server.address() as AddressInfo).port}`,
    close: () => server.close().closeAllConnections(),
  }
}

async function messages(body: any, play: Play, response: ServerResponse, signal: AbortSignal) {
  const blocksOf = (content: any) =>
    typeof content === 'string' ? [{ type: 'text', text: content }] : content
  const request: MessagesRequest = {
    ...body,
    tools: body.tools ?? [],
    system: blocksOf(body.system ?? []),
    messages: body.messages.map(({ role, content }: any) => ({ role, content: blocksOf(content) })),
  }
  const reply = await play(request)
  if (reply.error) return sendJson(response, reply.error.status, errorBody(reply.error))
  const answer = answerOf(reply, request, USAGE, () => 'unsigned')
  // Side requests come when they like, so they are free.
  if (request.tools.length === 0) answer.usage = { ...USAGE, input_tokens: 0, output_tokens: 0 }
  if (request.stream) await streamAnswer(response, answer, reply, signal)
  else sendJson(response, 200, answer)
}

function sendJson(response: ServerResponse, status: number, body: object): void {
  response.writeHead(status, { 'content-type': 'application/json' }).end(JSON.stringify(body))
}
