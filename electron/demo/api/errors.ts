export interface HttpError {
  status: number
  /** By default, the type that the API gives with this status. */
  type?: string
  message?: string
  /** Such as `enforced_spend_limit_reached`. */
  code?: string
  /** In seconds, or a date. */
  retryAfter?: number | string
}

const TYPES = new Map([
  [400, 'invalid_request_error'],
  [401, 'authentication_error'],
  [402, 'billing_error'],
  [403, 'permission_error'],
  [404, 'not_found_error'],
  [409, 'conflict_error'],
  [413, 'request_too_large'],
  [429, 'rate_limit_error'],
  [504, 'timeout_error'],
  [529, 'overloaded_error'],
])

/** A request that the real API would not take. */
export class Rejection extends Error {
  readonly status: number

  constructor(message: string, status = 400) {
    super(message)
    this.status = status
  }
}

export function errorBody({ status, type, message, code }: HttpError): { type: 'error'; error: object } {
  const errorType = type ?? TYPES.get(status) ?? 'api_error'
  const details = code && { error_code: code }
  return { type: 'error', error: { type: errorType, message: message ?? `Scripted ${errorType}`, details } }
}
