import { messageOf } from '#shared/errors'
import { errorCode } from './error-code'

/** The message of the innermost cause, since `fetch` itself says only "fetch failed". */
export function rootCause(error: unknown): string {
  if (error instanceof Error && error.cause !== undefined) return rootCause(error.cause)
  return messageOf(error) || String(errorCode(error))
}
