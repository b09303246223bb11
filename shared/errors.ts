export type ErrorCode =
  /** The request itself is wrong: an empty prompt, a missing folder, an unknown model. */
  | 'invalid'
  | 'not-found'
  /** The request is well formed, but its target is in no state to take it. */
  | 'conflict'
  | 'no-key'
  /** The key is not scoped to a workspace, or not to the one that was given. */
  | 'needs-workspace'
  /** The API could not be asked about the key. */
  | 'unchecked'
  | 'disconnected'
  | 'internal'

/** A failure whose message is written for the user, and crosses the protocol as it is. */
export class TreelineError extends Error {
  readonly code: ErrorCode

  constructor(code: ErrorCode, message: string) {
    super(message)
    this.code = code
  }
}

export function messageOf(error: unknown): string {
  return error instanceof Error ? error.message : String(error)
}

/** The code of a failed system call, such as `ENOENT`. */
export function errorCode(error: unknown): unknown {
  return error instanceof Error && 'code' in error ? error.code : undefined
}

/** The message of the innermost cause, since `fetch` itself says only "fetch failed". */
export function rootCause(error: unknown): string {
  if (error instanceof Error && error.cause !== undefined) return rootCause(error.cause)
  return messageOf(error) || String(errorCode(error))
}
