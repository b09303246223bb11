import { createHash, timingSafeEqual } from 'node:crypto'
import { EventEmitter, once } from 'node:events'
import { createServer, type IncomingMessage, type RequestListener, type ServerResponse } from 'node:http'
import type { AddressInfo } from 'node:net'
import { join } from 'node:path'
import sirv from 'sirv'
import { WebSocketServer, type WebSocket } from 'ws'
import { MAX_FRAME_BYTES, type ServerFrame } from '#shared/protocol'
import { urlOf } from '../../client/address'

const GOODBYE_TIMEOUT_MS = 1000

const CONTENT_SECURITY_POLICY = [
  "default-src 'none'",
  "script-src 'self'",
  "style-src 'self'",
  "font-src 'self'",
  "img-src 'self' data:",
  "connect-src 'self'",
  "base-uri 'none'",
  "form-action 'none'",
  "frame-ancestors 'none'",
].join('; ')

/** The loopback server: the UI over HTTP, and the protocol over WebSocket. It emits each admitted `client`. */
export class Server extends EventEmitter<{ client: [WebSocket] }> {
  /** Opens the UI, token included. */
  url = ''
  readonly #http = createServer()
  readonly #sockets = new WebSocketServer({ noServer: true, maxPayload: MAX_FRAME_BYTES })

  /** Gives the port, which is any free one if `preferredPort` is taken. */
  async listen(programs: string, token: string, preferredPort: number): Promise<number> {
    this.#http.on('request', servePage(programs, token)).on('upgrade', (request, stream, head) => {
      const refusal = refusalOf(request, token)
      if (refusal) stream.on('error', () => undefined).end(`HTTP/1.1 ${refusal}\r\nConnection: close\r\n\r\n`)
      else this.#sockets.handleUpgrade(request, stream, head, (socket) => this.emit('client', socket))
    })
    const bind = (port: number): Promise<unknown> => once(this.#http.listen(port, '127.0.0.1'), 'listening')
    await bind(preferredPort).catch(() => bind(0))
    const { port } = this.#http.address() as AddressInfo
    this.url = urlOf({ port, token })
    return port
  }

  async close({ forGood }: { forGood: boolean }): Promise<void> {
    this.#http.close()
    this.#http.closeAllConnections()
    // Without a goodbye, clients reconnect and repeat what was not answered.
    if (forGood) await Promise.all([...this.#sockets.clients].map(sayGoodbye))
    else for (const socket of this.#sockets.clients) socket.terminate()
  }
}

function refusalOf(request: IncomingMessage, token: string): string | undefined {
  if (!isFromHere(request)) return '403 Forbidden'
  return hasToken(request, token) ? undefined : '401 Unauthorized'
}

async function sayGoodbye(socket: WebSocket): Promise<void> {
  socket.send(JSON.stringify({ event: 'goodbye', data: null } satisfies ServerFrame))
  socket.close(1001)
  await once(socket, 'close', { signal: AbortSignal.timeout(GOODBYE_TIMEOUT_MS) }).catch(() =>
    socket.terminate(),
  )
}

function refuse(response: ServerResponse, status: number, text: string): void {
  response.writeHead(status, { 'content-type': 'text/plain; charset=utf-8' }).end(text)
}

/** Serves the built UI. Its scripts and fonts hold no secret; everything else needs the token. */
function servePage(programs: string, token: string): RequestListener {
  // `dev` reads the folder per request, so a rebuilt UI is served without a restart.
  const files = sirv(join(programs, '..', 'renderer'), { dev: true, etag: true })
  const isAsset = (request: IncomingMessage): boolean =>
    urlOfRequest(request)?.pathname.startsWith('/assets/') ?? false
  return (request, response) => {
    if (!isFromHere(request)) {
      refuse(response, 403, 'Treeline answers only its own pages on this computer.')
    } else if (!isAsset(request) && !hasToken(request, token)) {
      refuse(response, 401, 'This address lacks its token. Run `treeline --browser` to get the whole one.')
    } else {
      response.setHeaders(
        new Map([
          ['x-treeline', '1'],
          ['content-security-policy', CONTENT_SECURITY_POLICY],
          ['referrer-policy', 'no-referrer'],
          ['x-content-type-options', 'nosniff'],
        ]),
      )
      files(request, response)
    }
  }
}

function urlOfRequest(request: IncomingMessage): URL | null {
  return URL.parse(request.url ?? '/', 'http://127.0.0.1')
}

/** Host stops DNS rebinding, and Origin stops other sites' pages. A program sends no Origin. */
function isFromHere({ headers: { host, origin }, socket }: IncomingMessage): boolean {
  const hosts = ['127.0.0.1', 'localhost'].map((name) => `${name}:${String(socket.localPort)}`)
  return host !== undefined && hosts.includes(host) && (origin === undefined || origin === `http://${host}`)
}

function hasToken(request: IncomingMessage, token: string): boolean {
  const digest = (text: string): Buffer => createHash('sha256').update(text).digest()
  return timingSafeEqual(digest(urlOfRequest(request)?.searchParams.get('token') ?? ''), digest(token))
}
