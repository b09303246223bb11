import { once } from 'node:events'
import { createServer, type Server } from 'node:http'
import type { AddressInfo } from 'node:net'
import { WebSocketServer } from 'ws'
import { MAX_FRAME_BYTES } from '#shared/protocol'
import { urlOf } from '../../client/address'
import { archiveHandlers } from '../archive/handlers'
import { composerHandlers } from './composer-handlers'
import { customisingHandlers } from '../settings/handlers'
import { insightHandlers } from '../insights/handlers'
import type { Parts } from '../parts'
import { reviewHandlers } from '../landing/handlers'
import { hasToken, isFromHere } from './access'
import { commandHandlers } from './commands'
import { Connection } from './connection'
import { servePage } from './page'
import { queryHandlers } from './queries'
import { Router } from './router'

interface ServerOptions {
  token: string
  preferredPort: number
  stop: () => void
}

/** The loopback server: the UI over HTTP, and the protocol over WebSocket. */
export async function startServer(
  parts: Parts,
  { token, preferredPort, stop }: ServerOptions,
): Promise<{ port: number; close: (how: { forGood: boolean }) => Promise<void> }> {
  const http = createServer(servePage(token))
  const port = await listen(http, preferredPort).catch(() => listen(http, 0))
  const router = new Router(parts, {
    ...queryHandlers(parts, urlOf({ port, token })),
    ...commandHandlers(parts, stop),
    ...archiveHandlers(parts),
    ...composerHandlers(parts),
    ...customisingHandlers(parts),
    ...insightHandlers(parts),
    ...reviewHandlers(parts),
  })
  parts.handover.isServing = () => router.isBusy
  const sockets = new WebSocketServer({ noServer: true, maxPayload: MAX_FRAME_BYTES })
  const connections = new Set<Connection>()

  http.on('upgrade', (request, stream, head) => {
    const refusal = !isFromHere(request)
      ? '403 Forbidden'
      : !hasToken(request, token)
        ? '401 Unauthorized'
        : undefined
    if (refusal) {
      stream.on('error', () => undefined).end(`HTTP/1.1 ${refusal}\r\nConnection: close\r\n\r\n`)
      return
    }
    sockets.handleUpgrade(request, stream, head, (socket) => {
      const connection = new Connection(socket, parts, router)
      connections.add(connection)
      socket.once('close', () => connections.delete(connection))
    })
  })

  const close = async ({ forGood }: { forGood: boolean }): Promise<void> => {
    http.close()
    http.closeAllConnections()
    // Without a goodbye, clients come back and repeat what was not answered.
    if (!forGood) for (const socket of sockets.clients) socket.terminate()
    else await Promise.all([...connections].map((connection) => connection.sayGoodbye()))
  }
  return { port, close }
}

async function listen(server: Server, port: number): Promise<number> {
  await once(server.listen(port, '127.0.0.1'), 'listening')
  return (server.address() as AddressInfo).port
}
