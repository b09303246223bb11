import Anthropic from '@anthropic-ai/sdk'
import type { Endpoint } from '../host'
import { describeFailure } from './failures'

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

/** Why the API rejects the key, if it does. It calls no model, and a gateway without this route passes. */
export async function verifyKey(endpoint: Endpoint): Promise<string | undefined> {
  try {
    await clientFor(endpoint).models.list({ limit: 1 }, { timeout: VERIFY_TIMEOUT_MS })
    return undefined
  } catch (error) {
    return error instanceof Anthropic.AuthenticationError
      ? `The API rejected this key: ${describeFailure(error)}`
      : undefined
  }
}
