import { EventEmitter, once } from 'node:events'
import { createServer, type IncomingMessage } from 'node:http'
import type { AddressInfo } from 'node:net'
import { WebSocketServer, type WebSocket } from 'ws'
import { MAX_FRAME_BYTES, type ServerFrame } from '#shared/protocol'
import { urlOf } from '../../client/address'
import { hasToken, isFromHere } from './access'
import { servePage } from './page'

const GOODBYE_TIMEOUT_MS = 1000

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
  await once(socket, 'close', { signal: AbortSignal.timeout(GOODBYE_TIMEOUT_MS) }).catch(() => {
    socket.terminate()
  })
}
