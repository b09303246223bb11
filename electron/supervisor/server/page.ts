import type { IncomingMessage, RequestListener, ServerResponse } from 'node:http'
import { join } from 'node:path'
import sirv from 'sirv'
import { hasToken, isFromHere, urlOfRequest } from './access'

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

function refuse(response: ServerResponse, status: number, text: string): void {
  response.writeHead(status, { 'content-type': 'text/plain; charset=utf-8' }).end(text)
}

/** Serves the built UI. Its scripts and fonts hold no secret; everything else wants the token. */
export function servePage(programs: string, token: string): RequestListener {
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
