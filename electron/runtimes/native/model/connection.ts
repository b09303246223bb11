import { BaseAnthropic } from '@anthropic-ai/sdk'
import { parseHeaders, type ApiHeaders } from '#shared/api-headers'
import { coded, verbatim, word } from '#shared/language/coded'
import type { KeyCheck } from '#shared/protocol'
import type { Environment } from '#shared/session-options'
import { networkOf, plainFetchFor, readCertificates, withSettings } from '../../../platform/network'
import type { FolderContext } from '../../runtime'
import type { Endpoint } from '../../native-host'
import { leadChoices } from '../lead-choices'
import { readProfile } from '../shared-reads'
import { detailOf, faultOf, isFromApi } from './failures'

const VERIFY_TIMEOUT_MS = 10_000
/** How a gateway that offers only /v1/messages answers for the list of models. */
const NO_SUCH_ROUTE = [404, 405, 501]

/** What a session's shell and settings files add to its requests. */
export interface Connection {
  env: Environment
  headers: ApiHeaders
}

export function connectionOf({ env, options }: FolderContext, settings: Environment): Connection {
  // Treeline does not follow a settings file's base URL, and the headers beside one are meant for it alone.
  const { headers } = parseHeaders(settings.ANTHROPIC_BASE_URL ? '' : settings.ANTHROPIC_CUSTOM_HEADERS)
  return { env: withSettings(env, settings, options.cwd), headers }
}

/**
 * The SDK's client without its resources, which would encode each request anew and are most of its code.
 * Every option is given, so that it takes none from this process's environment or from disk.
 */
export function clientFor({ apiKey, baseUrl, headers }: Endpoint, connection: Connection): BaseAnthropic {
  const fetch = plainFetchFor(connection.env)
  return new BaseAnthropic({
    apiKey,
    authToken: null,
    baseURL: baseUrl,
    defaultHeaders: { ...headers, ...connection.headers },
    fetch: (url, init) => fetch(url as string, init),
    // Retries are Treeline's, so that a waiting agent shows as waiting and holds no slot.
    maxRetries: 0,
    openTelemetry: false,
    logLevel: 'off',
  })
}

/**
 * Tries a key as a session in this folder would use it, by listing the models, which costs nothing.
 * A gateway may list none, or list them for anyone, so `byMessage` has it write one token instead.
 */
export async function tryKey(
  endpoint: Endpoint,
  context: FolderContext,
  { byMessage = false } = {},
): Promise<Omit<KeyCheck, 'source'>> {
  const profile = await readProfile(context)
  const connection = connectionOf(context, profile.env)
  const client = clientFor(endpoint, connection)
  const { httpProxy, httpsProxy, certificateFiles } = networkOf(connection.env)
  const proxy = (client.baseURL.startsWith('https:') && httpsProxy) || httpProxy
  const path = {
    baseUrl: withoutPassword(client.baseURL),
    proxy: proxy ? proxy.replace(/^(\w+:\/\/)?.*@/s, '$1') : null,
    certificateProblems: (await readCertificates(certificateFiles)).problems.map((problem) => word(problem)),
  }
  try {
    const options = { timeout: VERIFY_TIMEOUT_MS }
    const model = leadChoices(context, profile, null).model.value
    const body = { model, max_tokens: 1, messages: [{ role: 'user', content: 'Hi' }] }
    const request = byMessage
      ? client.post('/v1/messages', { ...options, body })
      : client.get('/v1/models', { ...options, query: { limit: 1 } })
    const response = await request.asResponse()
    await response.body?.cancel()
    // A network's login page answers 200 to anything.
    return /json|event-stream/.test(response.headers.get('content-type') ?? '')
      ? { ...path, outcome: 'accepted', detail: '' }
      : {
          ...path,
          outcome: 'unavailable',
          detail: word(coded('network.notApi')),
          coded: coded('network.notApi'),
        }
  } catch (error) {
    const why = detailOf(error)
    const detail = withoutPassword(word(why)).replaceAll(endpoint.apiKey, 'the key')
    // The code is passed on only if it holds no secret.
    return {
      ...path,
      outcome: outcomeOf(error),
      detail,
      coded: detail === word(why) ? why : verbatim(detail),
    }
  }
}

function outcomeOf(error: unknown): KeyCheck['outcome'] {
  if (!isFromApi(error)) return 'unreachable'
  const cause = faultOf(error)?.cause
  if (cause === 'key-rejected') return 'rejected'
  if (cause === 'needs-workspace') return cause
  return NO_SUCH_ROUTE.includes(error.status ?? 0) ? 'unconfirmed' : 'unavailable'
}

/** An address may hold a password, which an error would repeat. */
function withoutPassword(text: string): string {
  return text.replace(/\/\/[^/\s]*@/g, '//')
}
