import { randomBytes } from 'node:crypto'
import type { Server } from 'node:http'
import {
  matchesDomainPatternWithPort,
  splitDomainPatternPort,
} from '@anthropic-ai/sandbox-runtime/dist/sandbox/domain-pattern.js'
import { createHttpProxyServer } from '@anthropic-ai/sandbox-runtime/dist/sandbox/http-proxy.js'
import {
  canonicalizeHost,
  resolveParentProxy,
} from '@anthropic-ai/sandbox-runtime/dist/sandbox/parent-proxy.js'
import { createResolvedAddressGuard } from '@anthropic-ai/sandbox-runtime/dist/sandbox/resolved-address-guard.js'
import { generateProxyEnvVars } from '@anthropic-ai/sandbox-runtime/dist/sandbox/sandbox-utils.js'
import type { Environment } from '#shared/session-options'
import { networkOf } from '../network'

/** Where the proxy is on the sandbox's own loopback. */
export const PROXY_PORT = 3128

const MAX_REFUSED = 20
const LOOPBACK = /^(?:(?:.+\.)?localhost|127\.[\d.]+|0\.0\.0\.0|::1?|::ffff:.*)$/
const LOCALHOST = ['localhost', '127.0.0.1', '::1']

/** Patterns such as `example.com`, `*.example.com` or `localhost:5432`. */
export interface HostRules {
  allowed: readonly string[]
  denied: readonly string[]
}

export interface RefusedHost {
  /** With its port, if it is this machine. */
  host: string
  /** A rule denies it, so that allowing it would not help. */
  isDenied: boolean
}

/** Why the host is refused, if it is. No wildcard stands for this machine. */
export function refusalOf(
  { allowed, denied }: HostRules,
  written: string,
  port: number,
): RefusedHost | undefined {
  const host = canonicalizeHost(written) ?? written
  const isLocal = LOOPBACK.test(host)
  const names = LOCALHOST.includes(host) ? LOCALHOST : [host]
  const matches = (pattern: string): boolean =>
    names.some((name) => matchesDomainPatternWithPort(name, port, pattern))
  const isDenied = denied.some(matches)
  if (!isDenied && (isLocal ? allowed.filter(isLoopback) : allowed).some(matches)) return undefined
  const name = host.includes(':') ? `[${host}]` : host
  return { host: isLocal ? `${name}:${port}` : name, isDenied }
}

export function isLoopback(pattern: string): boolean {
  return LOOPBACK.test(splitDomainPatternPort(pattern).hostPattern.toLowerCase())
}

/** One command's use of the proxy. */
export interface ProxyPass {
  env: Environment
  /** Filled as the command runs. */
  refused: Map<string, RefusedHost>
  revoke: () => void
}

/** The one way out of a sandbox's network. It knows a command by the user name in its proxy variables. */
export class HostProxy {
  readonly server: Server
  readonly #token = randomBytes(16).toString('hex')
  readonly #commands = new Map<string, { rules: HostRules; refused: ProxyPass['refused'] }>()

  constructor(env: Environment) {
    const { httpProxy, httpsProxy, noProxy } = networkOf(env)
    this.server = createHttpProxyServer({
      proxyAuthToken: this.#token,
      parentProxy: resolveParentProxy({ http: httpProxy, https: httpsProxy || httpProxy, noProxy }),
      filter: (port, host, _socket, id = '', explain) => {
        const command = this.#commands.get(id)
        const refusal = command && refusalOf(command.rules, host, port)
        if (!refusal) return command !== undefined
        if (command.refused.size < MAX_REFUSED) command.refused.set(refusal.host, refusal)
        explain?.(`The sandbox does not allow ${refusal.host}`)
        return false
      },
      // An allowed name must not lead back to this machine, or to a cloud's metadata service.
      lookupFor: (port, id = '') => {
        const { allowed, denied } = this.#commands.get(id)?.rules ?? {}
        return createResolvedAddressGuard({ allowedDomains: allowed, deniedDomains: denied }).lookupFor(port)
      },
    })
  }

  admit(rules: HostRules): ProxyPass {
    const id = randomBytes(16).toString('hex')
    const refused: ProxyPass['refused'] = new Map()
    this.#commands.set(id, { rules, refused })
    const variables = generateProxyEnvVars(PROXY_PORT, undefined, undefined, this.#token, true, id)
    const env = {
      ...Object.fromEntries(variables.map((each) => each.split(/=(.*)/s, 2) as [string, string])),
      // A private address can be reached only through the proxy too.
      NO_PROXY: LOCALHOST.join(','),
      no_proxy: LOCALHOST.join(','),
      NODE_USE_ENV_PROXY: '1',
    }
    return { env, refused, revoke: () => void this.#commands.delete(id) }
  }
}
