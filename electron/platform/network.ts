import { readFile, stat } from 'node:fs/promises'
import { BlockList, isIP } from 'node:net'
import { homedir } from 'node:os'
import type { Readable } from 'node:stream'
import { createSecureContext, getCACertificates } from 'node:tls'
import type * as Undici from 'undici'
import { invalid, messageOf, rootCause, TreelineError } from '#shared/errors'
import { coded, joined, verbatim, word, type Coded } from '#shared/language/coded'
import type { Environment } from '#shared/session-options'
import { resolveWritten } from './paths'

const PROXY_VARIABLES = ['HTTPS_PROXY', 'HTTP_PROXY', 'NO_PROXY']
const CERTIFICATE_VARIABLES = ['NODE_EXTRA_CA_CERTS', 'SSL_CERT_FILE']
const PEM_CERTIFICATE = /-----BEGIN CERTIFICATE-----[^-]+-----END CERTIFICATE-----/g
const MAX_REDIRECTS = 20
/** Once unpacked. A model's longest reply, with the events around its tokens, takes under half of this. */
const MAX_ANSWER_MEGABYTES = 64
const STATUSES_WITHOUT_BODY = [204, 205, 304]

export type Fetch = (url: string | URL, init?: RequestInit) => Promise<Response>

export class AnswerTooLarge extends TreelineError {
  constructor() {
    super('conflict', coded('network.tooLarge', { megabytes: MAX_ANSWER_MEGABYTES }))
  }
}

/** How an environment's requests leave this machine. An empty proxy is none. */
export interface Network {
  httpProxy: string
  httpsProxy: string
  noProxy: string
  certificateFiles: string[]
}

interface Connections {
  dispatcher: Undici.Dispatcher
  /** What is wrong with the certificate files, which matters only if a certificate is then refused. */
  problems: Coded[]
}

/** Sessions with the same network share their connections. */
const connections = new Map<string, Promise<Connections>>()

/** A shell's environment under a settings file's, which wins in either letter case of a proxy variable. */
export function withSettings(shell: Environment, settings: Environment, cwd: string): Environment {
  const env = { ...shell, ...settings }
  for (const name of PROXY_VARIABLES) {
    const value = settings[name.toLowerCase()] ?? settings[name]
    if (value !== undefined) env[name] = env[name.toLowerCase()] = value
  }
  for (const name of CERTIFICATE_VARIABLES) {
    if (env[name]) env[name] = resolveWritten(env[name], cwd, env.HOME ?? homedir())
  }
  return env
}

export function networkOf(env: Environment): Network {
  const read = (name: string): string =>
    [env[name.toLowerCase()], env[name]].map((value) => value?.trim()).find(Boolean) ?? ''
  return {
    httpProxy: read('HTTP_PROXY'),
    httpsProxy: read('HTTPS_PROXY'),
    noProxy: read('NO_PROXY'),
    certificateFiles: CERTIFICATE_VARIABLES.flatMap((name) => env[name] ?? []).filter(Boolean),
  }
}

/**
 * A `fetch` that follows an environment's proxy and certificate variables. Node's own would follow this
 * process's, which serves many sessions and in an installed app cannot read NODE_EXTRA_CA_CERTS at all.
 */
export function fetchFor(env: Environment, { allowsSilence = false } = {}): Fetch {
  return routed(env, async (url, init, dispatcher) =>
    (await import('undici')).fetch(url, {
      ...(init as Undici.RequestInit),
      dispatcher: allowsSilence ? dispatcher.compose(withoutTimeouts) : dispatcher,
    }),
  )
}

/**
 * As `fetchFor`, for a body of text or bytes that is sent often. The standard `fetch` would hold two copies
 * of it for as long as the answer lasts. This one makes none. It asks for an answer that is not compressed,
 * since a compressor may hold a stream's events back, but reads one that is.
 */
export function plainFetchFor(env: Environment): Fetch {
  return routed(env, async (url, init, dispatcher) => {
    const { interceptors } = await import('undici')
    const { statusCode, headers, body } = await dispatcher
      .compose(
        interceptors.redirect({ maxRedirections: MAX_REDIRECTS }),
        interceptors.decompress({ skipErrorResponses: false }),
      )
      .request({
        origin: url.origin,
        path: url.pathname + url.search,
        method: init.method ?? 'GET',
        headers: { ...Object.fromEntries(new Headers(init.headers)), 'accept-encoding': 'identity' },
        body: init.body as string | Uint8Array | undefined,
        signal: init.signal,
      })
    return new Response(STATUSES_WITHOUT_BODY.includes(statusCode) ? null : streamOf(body), {
      status: statusCode,
      headers: Object.entries(headers).map(([name, value]) => [name, String(value)]),
    })
  })
}

/** Unlike `Readable.toWeb`, it passes on all that has arrived as one chunk, and not each event as its own. */
function streamOf(body: Readable): ReadableStream<Uint8Array> {
  const chunks: AsyncIterator<Uint8Array, undefined> = body[Symbol.asyncIterator]()
  let bytes = 0
  return new ReadableStream({
    async pull(stream) {
      const { done, value } = await chunks.next()
      bytes += value?.length ?? 0
      if (bytes > MAX_ANSWER_MEGABYTES * 1e6) {
        body.destroy()
        throw new AnswerTooLarge()
      }
      if (done) stream.close()
      else stream.enqueue(value)
    },
    cancel: () => void body.destroy(),
  })
}

/** Gives `send` the connections for each address, and says what to do about a failure. */
function routed(
  env: Environment,
  send: (url: URL, init: RequestInit, dispatcher: Undici.Dispatcher) => Promise<Response>,
): Fetch {
  const network = networkOf(env)
  return async (address, init = {}) => {
    const url = new URL(address)
    const isDirect = isInRange(url.hostname, network.noProxy)
    const { dispatcher, problems } = await connectionsFor(isDirect ? { ...network, noProxy: '*' } : network)
    return send(url, init, dispatcher).catch((error: unknown) => {
      if (init.signal?.aborted) throw error
      // Callers report the innermost cause, so the advice takes the place of the original.
      const advice = withAdvice(rootCause(error), problems)
      throw new TypeError(word(advice), { cause: new TreelineError('conflict', advice) })
    })
  }
}

/** undici gives up after five silent minutes, which is too soon for a caller with a longer limit of its own. */
const withoutTimeouts: Undici.Dispatcher.DispatcherComposeInterceptor = (dispatch) => (options, handler) =>
  dispatch({ ...options, headersTimeout: 0, bodyTimeout: 0 }, handler)

function withAdvice(reason: string, problems: Coded[]): Coded {
  const [, status] = /^Proxy response \((\d+)\)/.exec(reason) ?? []
  if (status) return status === '407' ? coded('network.proxyLogin') : coded('network.proxyStatus', { status })
  if (!/self.signed|unable to (get|verify).*certificate/i.test(reason)) return verbatim(reason)
  const advice = problems.length > 0 ? joined(problems, '; ') : coded('network.nameAuthority')
  return coded('network.untrusted', { reason: reason.replace(/;.*/s, ''), advice })
}

/** undici matches NO_PROXY's names and addresses, but not a range such as 10.0.0.0/8. */
function isInRange(hostname: string, noProxy: string): boolean {
  const address = hostname.replace(/^\[|\]$/g, '')
  const version = isIP(address)
  if (version === 0 || !noProxy.includes('/')) return false
  const family = version === 4 ? 'ipv4' : 'ipv6'
  const ranges = new BlockList()
  for (const [, start = '', bits] of noProxy.matchAll(/([\da-f.:]+)\/(\d+)/gi)) {
    const isSound = isIP(start) === version && Number(bits) <= (version === 4 ? 32 : 128)
    if (isSound) ranges.addSubnet(start, Number(bits), family)
  }
  return ranges.check(address, family)
}

/** A certificate file that is mended counts from the next request on. */
async function connectionsFor(network: Network): Promise<Connections> {
  const files = await Promise.all(network.certificateFiles.map((path) => stat(path).catch(() => undefined)))
  const key = JSON.stringify([network, files.map((file) => file?.ctimeMs)])
  const opened = connections.get(key) ?? open(network)
  connections.set(key, opened)
  return opened
}

async function open({ httpProxy, httpsProxy, noProxy, certificateFiles }: Network): Promise<Connections> {
  const { EnvHttpProxyAgent } = await import('undici')
  const { certificates, problems } = await readCertificates(certificateFiles)
  const ca = new Set([...getCACertificates('bundled'), ...getCACertificates('system'), ...certificates])
  const tls = { secureContext: createSecureContext({ ca: [...ca] }) }
  const dispatcher = new EnvHttpProxyAgent({
    httpProxy: proxyUrl('HTTP_PROXY', httpProxy),
    httpsProxy: proxyUrl('HTTPS_PROXY', httpsProxy),
    noProxy,
    requestTls: tls,
    // With this, undici would speak TLS to a SOCKS proxy too.
    proxyTls: /^socks/i.test(httpsProxy || httpProxy) ? undefined : tls,
    // After a sleep, a request that is made again must not share the connection that went silent.
    allowH2: false,
  })
  return { dispatcher, problems }
}

/** As curl does, this takes `host:port` for an HTTP proxy. Its error leaves out the value, which may hold a password. */
function proxyUrl(variable: string, value: string): string {
  if (value === '') return ''
  const url = URL.parse(value.includes('://') ? value.replace(/^socks5h:/i, 'socks5:') : `http://${value}`)
  if (url && /^(https?|socks5?):$/.test(url.protocol)) return url.href
  throw invalid('network.badProxy', { variable })
}

export async function readCertificates(
  paths: readonly string[],
): Promise<{ certificates: string[]; problems: Coded[] }> {
  const certificates: string[] = []
  const problems: Coded[] = []
  for (const path of paths) {
    try {
      const found = (await readFile(path, 'utf8')).match(PEM_CERTIFICATE)
      if (found) certificates.push(...found)
      else problems.push(coded('network.noCertificate', { path }))
    } catch (error) {
      problems.push(coded('network.unreadable', { path, cause: messageOf(error) }))
    }
  }
  return { certificates, problems }
}
