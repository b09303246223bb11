import { setImmediate as nextTurn } from 'node:timers/promises'
import {
  StreamableHTTPClientTransport,
  StreamableHTTPError,
} from '@modelcontextprotocol/sdk/client/streamableHttp.js'
import type { FetchLike } from '@modelcontextprotocol/sdk/shared/transport.js'
import {
  ErrorCode,
  isJSONRPCRequest,
  type JSONRPCMessage,
  type RequestId,
} from '@modelcontextprotocol/sdk/types.js'

const NO_REPLY = 'The connection ended with no valid reply. The server may or may not have done the work.'

/** The server refused a request, unread, because it has forgotten the session. */
export class SessionExpiredError extends Error {}

/**
 * MCP over streamable HTTP. The SDK resumes a reply's stream from its last event id, but when it cannot, it
 * leaves the request waiting. This fails the request instead.
 */
export class HttpTransport extends StreamableHTTPClientTransport {
  /** The last event id of each request that awaits its reply. */
  readonly #pending = new Map<RequestId, string | undefined>()

  constructor(url: URL, headers: Record<string, string>, fetch: FetchLike) {
    super(url, { requestInit: { headers }, fetch: (target, init) => this.#watch(fetch(target, init), init) })
    // The client keeps this handler, and calls it before its own.
    this.onmessage = (message) => {
      if (!('method' in message) && message.id !== undefined) this.#pending.delete(message.id)
    }
  }

  override async send(message: JSONRPCMessage): Promise<void> {
    if (!isJSONRPCRequest(message)) return super.send(message)
    const { id } = message
    const hasSession = this.sessionId !== undefined
    this.#pending.set(id, undefined)
    const onresumptiontoken = (eventId: string): void => {
      if (this.#pending.has(id)) this.#pending.set(id, eventId)
    }
    await super.send(message, { onresumptiontoken }).catch((error: unknown) => {
      this.#pending.delete(id)
      if (!hasSession || !isUnknownSession(error)) throw error
      throw new SessionExpiredError('It does not know the session that it opened.', { cause: error })
    })
  }

  async #watch(fetching: Promise<Response>, init: RequestInit = {}): Promise<Response> {
    const resumesFrom = new Headers(init.headers).get('last-event-id') ?? undefined
    const id = resumesFrom === undefined ? requestIdIn(init.body) : this.#requestAt(resumesFrom)
    if (id === undefined) return fetching
    const onEnd = (): void => {
      // With a new event id, the SDK goes on to resume.
      if (!this.#pending.has(id) || this.#pending.get(id) !== resumesFrom) return
      this.onmessage?.({ jsonrpc: '2.0', id, error: { code: ErrorCode.ConnectionClosed, message: NO_REPLY } })
    }

    if (resumesFrom !== undefined) {
      const status = await fetching.then(
        (response) => response.status,
        () => undefined,
      )
      if (status === undefined || status >= 400) onEnd()
    }
    const response = await fetching
    if (response.status !== 200 || !response.body) return response
    const { readable, writable } = new TransformStream<Uint8Array, Uint8Array>()
    // The SDK has until the next turn to deliver what the body held.
    const afterBody = (): Promise<void> => nextTurn().then(onEnd)
    void response.body.pipeTo(writable).then(afterBody, afterBody)
    return new Response(readable, response)
  }

  #requestAt(eventId: string): RequestId | undefined {
    return [...this.#pending].find(([, last]) => last === eventId)?.[0]
  }
}

function requestIdIn(body: RequestInit['body']): RequestId | undefined {
  const message: unknown = typeof body === 'string' ? JSON.parse(body) : undefined
  return isJSONRPCRequest(message) ? message.id : undefined
}

/** The protocol says 404. Servers built on the SDKs' own examples say 400. */
function isUnknownSession(error: unknown): boolean {
  if (!(error instanceof StreamableHTTPError)) return false
  return error.code === 404 || (error.code === 400 && /session|not initialized/i.test(error.message))
}
