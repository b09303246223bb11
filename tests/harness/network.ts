import { execFileSync } from 'node:child_process'
import { once } from 'node:events'
import { mkdtempSync, readFileSync, rmSync } from 'node:fs'
import { createServer, request, type IncomingMessage, type Server, type ServerResponse } from 'node:http'
import { createServer as createSecureServer } from 'node:https'
import { connect, type AddressInfo, type Socket } from 'node:net'
import { tmpdir } from 'node:os'
import { join } from 'node:path'

export const PRIVATE_HOST = 'api.corp.test'
const PROXY_PASSWORD = 'p@ss word of the proxy'

/**
 * A company's network on loopback: `origin` served again over TLS under a private authority, and a proxy
 * that wants a password and alone knows where `PRIVATE_HOST` is. It leads to nothing but those two servers.
 */
export async function startPrivateNetwork(origin: string) {
  const folder = mkdtempSync(join(tmpdir(), 'treeline-network-'))
  const issue = (name: string, more: string) => {
    const common = `req -x509 -newkey ec -pkeyopt ec_paramgen_curve:P-256 -nodes -days 2 -subj /CN=${name}`
    const args = `${common} -keyout ${name}.key -out ${name}.pem ${more}`.trim().split(' ')
    execFileSync('openssl', args, { cwd: folder, stdio: 'pipe' })
  }
  issue('authority', '')
  issue(
    'server',
    `-CA authority.pem -CAkey authority.key -addext subjectAltName=DNS:${PRIVATE_HOST},IP:127.0.0.1`,
  )

  const sockets = new Set<Socket>()
  const listen = async (server: Server) => {
    server.on('connection', (socket: Socket) => sockets.add(socket))
    await once(server.listen(0, '127.0.0.1'), 'listening')
    return (server.address() as AddressInfo).port
  }
  const relay = (incoming: IncomingMessage, response: ServerResponse) => {
    const { pathname, search } = new URL(incoming.url!, origin)
    const { method, headers } = incoming
    const onward = request(origin + pathname + search, { method, headers }, (reply) =>
      reply.pipe(response.writeHead(reply.statusCode!, reply.headers)),
    )
    incoming.pipe(onward).on('error', () => response.destroy())
  }
  const [key, cert] = ['server.key', 'server.pem'].map((name) => readFileSync(join(folder, name)))
  const secure = createSecureServer({ key, cert }, relay)
  const securePort = await listen(secure)

  const state = { isUp: true, asked: [] as string[] }
  const admits = ({ url, headers }: IncomingMessage) => {
    state.asked.push(url!)
    return headers['proxy-authorization'] === `Basic ${btoa(`sam:${PROXY_PASSWORD}`)}`
  }
  const proxy = createServer((incoming, response) =>
    admits(incoming) ? relay(incoming, response) : response.writeHead(407).end(),
  ).on('connect', (incoming: IncomingMessage, client: Socket) => {
    client.on('error', () => client.destroy())
    if (!admits(incoming)) return client.end('HTTP/1.1 407 Proxy Authentication Required\r\n\r\n')
    if (!state.isUp) return client.end('HTTP/1.1 502 Bad Gateway\r\n\r\n')
    const server = connect(securePort, '127.0.0.1', () => {
      client.write('HTTP/1.1 200 OK\r\n\r\n')
      client.pipe(server).pipe(client)
    })
    return server.on('error', () => client.destroy())
  })
  const proxyHost = `127.0.0.1:${await listen(proxy)}`
  const hangUp = () => sockets.forEach((socket) => socket.destroy())

  return {
    /** Only the proxy can reach this. */
    url: `https://${PRIVATE_HOST}`,
    directUrl: `https://127.0.0.1:${securePort}`,
    proxyHost,
    env: {
      HTTPS_PROXY: `http://sam:${encodeURIComponent(PROXY_PASSWORD)}@${proxyHost}`,
      NODE_EXTRA_CA_CERTS: join(folder, 'authority.pem'),
    },
    /** Where the proxy was asked to go. */
    asked: state.asked,
    setUp(isUp: boolean) {
      state.isUp = isUp
      if (!isUp) hangUp()
    },
    close() {
      for (const server of [secure, proxy]) server.close()
      hangUp()
      rmSync(folder, { recursive: true, force: true })
    },
  }
}
