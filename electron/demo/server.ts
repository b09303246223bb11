import { once } from 'node:events'
import { createServer, type IncomingMessage, type ServerResponse } from 'node:http'
import type { AddressInfo } from 'node:net'
import { text } from 'node:stream/consumers'
import { WORKSPACE_HEADER } from '#shared/api-headers'
import { messageOf } from '#shared/errors'
import { BUILT_IN_MODELS, type ModelTable } from '#shared/models'
import type { Call } from '#shared/tool-calls'
import { answerOf, newId } from './api/answer'
import { PromptCache } from './api/cache'
import { errorBody, Rejection, type HttpError } from './api/errors'
import { partsOf, verifyThinking } from './api/prompt'
import { parseRequest, type MessagesRequest } from './api/request'
import { checkRequest } from './api/rules'
import { streamAnswer } from './api/stream'
import { turnOf, type Script } from './script'

export interface ServerOptions {
  script: Script
  apiKey: string
  /** Makes the key one that is not scoped to a workspace, and may act in this one. */
  workspace?: string
  /** Models to serve besides the built-in ones. */
  models?: ModelTable
}

export type RecordedRequest = MessagesRequest & { scene: string | undefined }

/** What the server has seen so far. */
interface ServerRecord {
  /** The accepted requests, oldest first. */
  readonly requests: RecordedRequest[]
  /** Every tool call that the script made, also in a reply that was then discarded. */
  readonly calls: Call[]
  /** Why each of the other requests was refused, and anything that the script threw. */
  readonly rejections: string[]
  inFlight: number
  peakInFlight: number
}

export interface ScriptedServer extends Readonly<ServerRecord> {
  /** For `ANTHROPIC_BASE_URL`. */
  readonly url: string
  close(): Promise<void>
}

/** A Messages API on loopback that is as strict as the real one, and whose model is a script. */
export async function startScriptedServer(options: ServerOptions): Promise<ScriptedServer> {
  const { script, apiKey, workspace, models } = options
  const served = { ...BUILT_IN_MODELS, ...models }
  const cache = new PromptCache()
  const record: ServerRecord = { requests: [], calls: [], rejections: [], inFlight: 0, peakInFlight: 0 }

  async function respond(
    incoming: IncomingMessage,
    response: ServerResponse,
    signal: AbortSignal,
  ): Promise<void> {
    authenticate(incoming, apiKey, workspace)
    const request = await readRequest(incoming)
    const parts = partsOf(request)
    checkRequest(request, parts, served)
    const sign = verifyThinking(parts)
    const { usage, commit } = cache.lookUp(request, parts)
    record.requests.push({ ...request, scene: script.sceneOf?.(request) })

    const reply = await script(turnOf(request, signal))
    if (reply.error) {
      sendError(response, reply.error)
      return
    }
    commit()
    record.calls.push(...(reply.calls ?? []))
    const answer = answerOf(reply, request, usage, sign)
    if (request.stream) await streamAnswer(response, answer, reply, signal)
    else sendJson(response, 200, answer)
  }

  const server = createServer((incoming, response) => {
    const hangUp = new AbortController()
    record.peakInFlight = Math.max(record.peakInFlight, ++record.inFlight)
    response.setHeader('request-id', newId('req'))
    response.once('close', () => {
      record.inFlight--
      if (!response.writableEnded) hangUp.abort()
    })
    respond(incoming, response, hangUp.signal).catch((error: unknown) => {
      if (hangUp.signal.aborted || incoming.errored) return
      const { status, message } =
        error instanceof Rejection ? error : new Rejection(`The script failed: ${messageOf(error)}`)
      record.rejections.push(message)
      if (response.headersSent) response.destroy()
      else sendError(response, { status, message })
    })
  })
  await once(server.listen(0, '127.0.0.1'), 'listening')

  return Object.assign(record, {
    url: `http://127.0.0.1:${(server.address() as AddressInfo).port}`,
    async close() {
      if (!server.listening) return
      server.close()
      server.closeAllConnections()
      await once(server, 'close')
    },
  })
}

function authenticate({ headers }: IncomingMessage, apiKey: string, workspace: string | undefined): void {
  if (headers.authorization !== `Bearer ${apiKey}` && headers['x-api-key'] !== apiKey) {
    throw new Rejection('invalid API key', 401)
  }
  const named = headers[WORKSPACE_HEADER]
  if (workspace === undefined || named === workspace) return
  throw named
    ? new Rejection(`Workspace ${String(named)} was not found`, 404)
    : new Rejection(`${WORKSPACE_HEADER}: the header is required, as this key has no workspace of its own`)
}

async function readRequest(incoming: IncomingMessage): Promise<MessagesRequest> {
  const { method = '', url = '', headers } = incoming
  if (method !== 'POST' || url.split('?')[0] !== '/v1/messages') {
    throw new Rejection(`Not found: ${method} ${url}`, 404)
  }
  if (!headers['anthropic-version']) throw new Rejection('anthropic-version: header is required')
  return parseRequest(parseJson(await text(incoming)))
}

function parseJson(body: string): unknown {
  try {
    return JSON.parse(body, (key, value: unknown) => {
      if (key.isWellFormed() && (typeof value !== 'string' || value.isWellFormed())) return value
      throw new Error('half a surrogate pair')
    })
  } catch (error) {
    throw new Rejection(`The request body is not valid JSON: ${messageOf(error)}`)
  }
}

function sendError(response: ServerResponse, error: HttpError): void {
  if (error.retryAfter !== undefined) response.setHeader('retry-after', error.retryAfter)
  sendJson(response, error.status, errorBody(error))
}

function sendJson(response: ServerResponse, status: number, body: object): void {
  response.writeHead(status, { 'content-type': 'application/json' }).end(JSON.stringify(body))
}
