import { createHash, timingSafeEqual } from 'node:crypto'
import type { IncomingMessage } from 'node:http'

export function urlOfRequest(request: IncomingMessage): URL | null {
  return URL.parse(request.url ?? '/', 'http://127.0.0.1')
}

/** Host stops DNS rebinding, and Origin stops other sites' pages. A program sends no Origin. */
export function isFromHere({ headers: { host, origin }, socket }: IncomingMessage): boolean {
  const hosts = ['127.0.0.1', 'localhost'].map((name) => `${name}:${String(socket.localPort)}`)
  return host !== undefined && hosts.includes(host) && (origin === undefined || origin === `http://${host}`)
}

export function hasToken(request: IncomingMessage, token: string): boolean {
  const digest = (text: string): Buffer => createHash('sha256').update(text).digest()
  return timingSafeEqual(digest(urlOfRequest(request)?.searchParams.get('token') ?? ''), digest(token))
}
