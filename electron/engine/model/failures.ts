import { APIConnectionError, APIError } from '@anthropic-ai/sdk'
import { messageOf } from '#shared/errors'
import { oneLine } from '#shared/text'
import type { Ticket } from '../host'
import { BrokenStream } from './answer'

const FIRST_DELAY_MS = 500
const LONGEST_DELAY_MS = 30_000
const LONGEST_ASKED_DELAY_MS = 24 * 60 * 60 * 1000
const MAX_ATTEMPTS = 10
/** An address that never answers is more often mistyped than down. */
const MAX_CONNECTION_ATTEMPTS = 5
const LASTING_ERRORS = [
  'invalid_request_error',
  'authentication_error',
  'billing_error',
  'permission_error',
  'not_found_error',
]

export class ContextOverflow extends Error {
  constructor() {
    super(
      "The conversation does not fit the model's context window, and could not be compacted to fit. Start a new session, or choose a model with a larger one.",
    )
  }
}

/** The API has no code for this, and gateways word it in their own ways. */
export function isOverflow(error: unknown): boolean {
  const status = asApiError(error)?.status
  return (
    status === 413 ||
    (status === 400 &&
      /(prompt|input) is too long|context (window|length|limit)|too many (input )?tokens/i.test(
        describeFailure(error),
      ))
  )
}

/** `instanceof` alone would leave the SDK's type parameters as `any`. */
export function isApiError(error: unknown): error is APIError {
  return error instanceof APIError
}

function asApiError(error: unknown): APIError | undefined {
  return isApiError(error) ? error : undefined
}

export function describeFailure(error: unknown): string {
  const cause = error instanceof Error && error.cause ? describeFailure(error.cause) : undefined
  return oneLine(asApiError(error)?.apiMessage ?? cause ?? messageOf(error), 500)
}

/** How long to wait before the next attempt, or undefined if there is no point in one. */
export function retryDelay(error: unknown, attempts: number): number | undefined {
  const limit = error instanceof APIConnectionError ? MAX_CONNECTION_ATTEMPTS : MAX_ATTEMPTS
  if (attempts >= limit || !mayPass(error)) return undefined
  const headers = asApiError(error)?.headers
  const asked = Number(headers?.get('retry-after-ms') ?? Number(headers?.get('retry-after') ?? NaN) * 1000)
  const backOff = Math.min(FIRST_DELAY_MS * 2 ** (attempts - 1), LONGEST_DELAY_MS) * (1 - Math.random() / 4)
  return Number.isFinite(asked) ? Math.min(asked, LONGEST_ASKED_DELAY_MS) : backOff
}

function mayPass(error: unknown): boolean {
  const api = asApiError(error)
  // A stream that breaks off has no status, and neither has an error sent in the middle of one.
  if (!api) return error instanceof BrokenStream
  if (api.status === undefined) return !LASTING_ERRORS.includes(api.type ?? '')
  if (api.errorCode === 'enforced_spend_limit_reached' || api.headers?.get('x-should-retry') === 'false')
    return false
  return [408, 409, 429].includes(api.status) || api.status >= 500
}

/** A few words for the row of an agent that waits to try again. */
export function waitingReason(error: unknown): string {
  const api = asApiError(error)
  if (api?.status === 429) return 'Rate limited'
  if (error instanceof APIConnectionError) return 'Cannot reach the API'
  return api?.type === 'overloaded_error'
    ? 'The API is overloaded'
    : `The API failed (${oneLine(describeFailure(error), 60)})`
}

/** What went wrong and what to do about it. The transcript is whole, so a message always resumes. */
export function explainFailure(error: unknown, { modelId, baseUrl }: Ticket): string {
  const detail = describeFailure(error)
  const api = asApiError(error)
  const resume = 'then send a message to resume.'
  if (error instanceof APIConnectionError) {
    const host = URL.parse(baseUrl ?? '')?.host ?? baseUrl ?? 'the Anthropic API'
    return `Could not reach ${host} (${detail}). Check the connection and ANTHROPIC_BASE_URL, ${resume}`
  }
  if (api?.status === 401)
    return `The API rejected the key (${detail}). Give Treeline a valid API key, ${resume}`
  if (api?.status === 404)
    return `The API does not know the model ${modelId} (${detail}). Choose another model or check ANTHROPIC_BASE_URL, ${resume}`
  const id = api?.requestID ? `, request ${api.requestID}` : ''
  return `The request to the model failed (${detail}${id}). Send a message to try again.`
}
