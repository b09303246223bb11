import Anthropic from '@anthropic-ai/sdk'
import type { KeyCheck } from '#shared/protocol'
import type { Endpoint } from '../host'
import { describeFailure, isFromApi } from './failures'

const VERIFY_TIMEOUT_MS = 10_000

/** Every option that the SDK would otherwise look for in this process's environment or on disk is given. */
export function clientFor({ apiKey, baseUrl }: Endpoint): Anthropic {
  return new Anthropic({
    apiKey,
    authToken: null,
    baseURL: baseUrl,
    // Retries are Treeline's, so that a waiting agent shows as waiting and holds no slot.
    maxRetries: 0,
    openTelemetry: false,
    logLevel: 'off',
  })
}

/** Tries a key by listing the models, which costs nothing. */
export async function tryKey(endpoint: Endpoint): Promise<Omit<KeyCheck, 'source'>> {
  const client = clientFor(endpoint)
  // An address may hold a password, which an error would repeat.
  const withoutPassword = (text: string): string => text.replace(/\/\/[^/\s]*@/g, '//')
  const baseUrl = withoutPassword(client.baseURL)
  try {
    await client.models.list({ limit: 1 }, { timeout: VERIFY_TIMEOUT_MS })
    return { baseUrl, outcome: 'accepted', detail: '' }
  } catch (error) {
    const detail = withoutPassword(describeFailure(error)).replaceAll(endpoint.apiKey, 'the key')
    if (error instanceof Anthropic.AuthenticationError) return { baseUrl, outcome: 'rejected', detail }
    return { baseUrl, outcome: isFromApi(error) ? 'unconfirmed' : 'unreachable', detail }
  }
}
