import { once } from 'node:events'
import { createServer } from 'node:http'
import type { AddressInfo } from 'node:net'
import type { TestTreeline } from './treeline'

/** A server on the host's loopback, which notes what reaches it. */
export async function startHost(treeline: TestTreeline): Promise<{ port: number; hits: string[] }> {
  const hits: string[] = []
  const server = createServer((request, response) => {
    hits.push(request.url!)
    response.end('from the host')
  })
  await once(server.listen(0, '127.0.0.1'), 'listening')
  treeline.onClose(() => server.close().closeAllConnections())
  return { port: (server.address() as AddressInfo).port, hits }
}
