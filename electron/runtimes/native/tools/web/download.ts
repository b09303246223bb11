import { MIMEType } from 'node:util'
import { rootCause } from '#shared/errors'
import { fetchFor } from '../../../../platform/network'
import { head, MEGABYTE } from '../text-limits'
import type { ToolContext } from '../tool'

const MAX_REDIRECTS = 10
const MAX_MEGABYTES = 10
const TIMEOUT_SECONDS = 60
const REDIRECT_STATUSES = [301, 302, 303, 307, 308]
const HEADERS = { 'user-agent': 'Treeline', accept: 'text/markdown, text/html;q=0.9, */*;q=0.8' }

/** Gives the reason why a redirect may not be followed, if there is one. */
export type RedirectCheck = (url: string) => Promise<string | undefined>

export interface Download {
  /** After any redirects. */
  url: string
  status: number
  type: MIMEType
  bytes: Buffer
}

export async function download(
  address: string,
  check: RedirectCheck,
  { env, signal }: Pick<ToolContext, 'env' | 'signal'>,
): Promise<Download> {
  const fetch = fetchFor(env)
  const timeout = AbortSignal.timeout(TIMEOUT_SECONDS * 1000)
  const either = AbortSignal.any([signal, timeout])
  let url = webAddress(address)
  const fail = (error: unknown): never => {
    signal.throwIfAborted()
    const reason = timeout.aborted ? `it took more than ${TIMEOUT_SECONDS} s` : rootCause(error)
    throw new Error(`Could not fetch ${url}: ${reason}.`)
  }

  for (let redirects = 0; redirects <= MAX_REDIRECTS; redirects++) {
    const response = await fetch(url, { redirect: 'manual', headers: HEADERS, signal: either }).catch(fail)
    const location = response.headers.get('location')
    if (!REDIRECT_STATUSES.includes(response.status) || location === null) {
      const bytes = await bodyOf(response).catch(fail)
      return { url, status: response.status, type: typeOf(response), bytes }
    }

    await response.body?.cancel()
    const target = webAddress(location, url)
    const objection = await check(target)
    if (objection !== undefined) {
      throw new Error(
        `${url} redirects to ${target}\nThe redirect was not followed: ${objection}\n` +
          'If you need that address, call WebFetch with it.',
      )
    }
    url = target
  }
  throw new Error(`${address} redirects more than ${MAX_REDIRECTS} times.`)
}

function webAddress(address: string, base?: string): string {
  const url = URL.parse(address, base)
  if (url?.protocol === 'http:' || url?.protocol === 'https:') return url.href
  const subject =
    base === undefined ? head(address, 200) : `${base} redirects to ${head(address, 200)}, which`
  throw new Error(`${subject} is not an address that starts with http:// or https://.`)
}

/** Counted as it arrives, after decompression, since Content-Length tells neither. */
async function bodyOf(response: Response): Promise<Buffer> {
  const chunks: Uint8Array[] = []
  let size = 0
  for await (const chunk of (response.body ?? []) as AsyncIterable<Uint8Array>) {
    size += chunk.length
    if (size > MAX_MEGABYTES * MEGABYTE) throw new Error(`it is over the limit of ${MAX_MEGABYTES} MB`)
    chunks.push(chunk)
  }
  return Buffer.concat(chunks)
}

function typeOf(response: Response): MIMEType {
  try {
    return new MIMEType(response.headers.get('content-type') ?? '')
  } catch {
    return new MIMEType('text/plain')
  }
}
