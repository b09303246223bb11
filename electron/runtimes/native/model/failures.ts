import { APIConnectionError, APIConnectionTimeoutError, APIError } from '@anthropic-ai/sdk'
import type { ErrorDetails } from '@anthropic-ai/sdk/resources/shared'
import { WORKSPACE_HEADER } from '#shared/api-headers'
import { messageOf, TreelineError } from '#shared/errors'
import type { Fault, PauseCause, RetryCause } from '#shared/faults'
import { coded, verbatim, type Coded } from '#shared/language/coded'
import { oneLine } from '#shared/text'
import type { Ticket } from '../../native-host'
import { BrokenStream } from './response'

const MAX_RETRY_AFTER_MS = 24 * 60 * 60 * 1000
const STATUS_OF_TYPE = new Map([
  ['invalid_request_error', 400],
  ['authentication_error', 401],
  ['billing_error', 402],
  ['permission_error', 403],
  ['not_found_error', 404],
  ['request_too_large', 413],
  ['rate_limit_error', 429],
])

/** Error codes that are handled differently from their HTTP status. */
const CAUSE_OF_CODE = new Map<string, PauseCause | 'passes' | 'overflow' | 'final'>(
  Object.entries({
    contract_spend_limit_reached: 'spend-limit',
    enforced_spend_limit_reached: 'spend-limit',
    linked_organization_spend_limit_reached: 'spend-limit',
    claude_code_key_creator_not_member: 'key-rejected',
    cmek_key_disabled: 'account',
    cmek_key_network_blocked: 'account',
    cmek_not_approved: 'account',
    cmek_not_ruled_out: 'account',
    cmek_operation_unsupported: 'account',
    inference_geo_required: 'account',
    ip_not_in_allowed_range: 'account',
    organization_on_hold: 'account',
    organization_type_not_supported: 'account',
    storage_not_approved: 'account',
    user_profile_not_found: 'account',
    workspace_human_review_disabled: 'account',
    request_body_timeout: 'passes',
    document_text_limit_exceeded: 'overflow',
    request_json_values_limit_exceeded: 'overflow',
    workspace_created_incomplete: 'final',
  } as const satisfies Partial<Record<ErrorDetails['error_code'], string>>),
)

export class ContextOverflow extends TreelineError {
  constructor() {
    super('conflict', coded('failure.overflow'))
  }
}

/** The API does not accept the signature of a thinking block, and never will. */
export class ThinkingRefused extends TreelineError {}

/** The error for a request that cannot be made again as it is. */
export function finalError(error: unknown, ticket: Ticket): Error {
  if (isOverflow(error)) return new ContextOverflow()
  const explanation = explainFailure(error, ticket)
  return refusesThinking(error)
    ? new ThinkingRefused('conflict', explanation)
    : new TreelineError('conflict', explanation)
}

function refusesThinking(error: unknown): boolean {
  const wordings = /bound to a different conversation|thinking`? blocks?\b/i
  return asApiError(error)?.status === 400 && wordings.test(describeFailure(error))
}

/** A prompt that is too long has no code, and gateways word it in their own ways. */
function isOverflow(error: unknown): boolean {
  const { status, errorCode } = asApiError(error) ?? {}
  return (
    CAUSE_OF_CODE.get(errorCode ?? '') === 'overflow' ||
    status === 413 ||
    (status === 400 &&
      /(prompt|input) is too long|context (window|length|limit)|too many (input )?tokens|too much media/i.test(
        describeFailure(error),
      ))
  )
}

/** Whether the API itself said so, rather than the connection failing. */
export function isFromApi(error: unknown): error is APIError {
  return error instanceof APIError && !(error instanceof APIConnectionError)
}

/** `instanceof` alone would leave the SDK's type parameters as `any`. */
function asApiError(error: unknown): APIError | undefined {
  return error instanceof APIError ? (error as APIError) : undefined
}

function describeFailure(error: unknown): string {
  const cause = error instanceof Error && error.cause ? describeFailure(error.cause) : undefined
  const text = asApiError(error)?.apiMessage ?? cause ?? messageOf(error)
  // A gateway or a proxy may answer with a whole web page.
  return oneLine(/<html\b.*?<title>([^<]+)/is.exec(text)?.[1] ?? text, 500)
}

/** As `describeFailure`, but as a code where the words are Treeline's own. */
export function detailOf(error: unknown): Coded {
  if (error instanceof APIConnectionTimeoutError) return coded('network.timedOut')
  if (error instanceof APIConnectionError && error.cause) return detailOf(error.cause)
  const own = [error, error instanceof Error && error.cause].find((each) => each instanceof TreelineError)
  return own?.coded ?? verbatim(describeFailure(error))
}

/** Undefined if the request itself is at fault, so that making it again would be pointless. */
export function faultOf(error: unknown): Fault | undefined {
  const detail = detailOf(error)
  if (error instanceof BrokenStream) return { passes: true, cause: 'broken-stream', detail }
  if (error instanceof APIConnectionError) return { passes: true, cause: 'unreachable', detail }
  if (!isFromApi(error)) return undefined
  // An error in the middle of a stream has only a type.
  const status = error.status ?? STATUS_OF_TYPE.get(error.type ?? '') ?? 500
  const byCode = CAUSE_OF_CODE.get(error.errorCode ?? '')
  if (byCode === 'final' || byCode === 'overflow') return undefined
  const pause = byCode === 'passes' ? undefined : (byCode ?? pauseCause(status, describeFailure(error)))
  if (pause) return { passes: false, cause: pause, detail }
  const cause = byCode ? 'server-error' : retryCause(error, status)
  return cause && { passes: true, cause, detail, retryAfterMs: retryAfter(error.headers) }
}

function pauseCause(status: number, detail: string): PauseCause | undefined {
  if (status === 404 && /\bworkspace\b/i.test(detail)) return 'needs-workspace'
  if (status === 401) return 'key-rejected'
  if (status === 402) return 'billing'
  if (status === 403) return 'forbidden'
  if (status !== 400) return undefined
  // These come as a bad request, with no code.
  if (detail.includes(WORKSPACE_HEADER)) return 'needs-workspace'
  if (/credit balance/i.test(detail)) return 'billing'
  return /(usage|spend(ing)?) limit/i.test(detail) ? 'spend-limit' : undefined
}

function retryCause({ type, errorCode, headers }: APIError, status: number): RetryCause | undefined {
  if (status === 429) return 'rate-limit'
  if (status === 529 || type === 'overloaded_error') return 'overloaded'
  if (headers?.get('x-should-retry') === 'false') return undefined
  // A 409 with a code is a lasting conflict. One without is a race, and worth a retry.
  if (status === 409) return errorCode ? undefined : 'server-error'
  return status === 408 || (status >= 500 && status !== 501) ? 'server-error' : undefined
}

/** `retry-after` is in seconds, or is a date. */
function retryAfter(headers: Headers | undefined): number | undefined {
  const after = headers?.get('retry-after') ?? ''
  const delays = [
    parseFloat(headers?.get('retry-after-ms') ?? ''),
    parseFloat(after) * 1000,
    Date.parse(after) - Date.now(),
  ]
  const asked = delays.find(Number.isFinite)
  return asked && Math.min(asked, MAX_RETRY_AFTER_MS)
}

/** What went wrong and what to do about it. The transcript is whole, so a message always resumes. */
function explainFailure(error: unknown, { modelId }: Ticket): Coded {
  const detail = detailOf(error)
  const api = asApiError(error)
  if (api?.status === 404) return coded('failure.unknownModel', { model: modelId, detail })
  return coded('failure.request', {
    detail: api?.requestID ? coded('failure.requestId', { detail, id: api.requestID }) : detail,
  })
}
