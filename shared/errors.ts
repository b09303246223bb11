import { coded, verbatim, word, type Code, type Coded, type ValuesOf } from './language/coded'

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
  /** The other machine that it was for is not connected. */
  | 'offline'
  | 'internal'

/** A refusal or failure for the user to read. It crosses the protocol whole; `message` is `coded` in English. */
export class TreelineError extends Error {
  readonly code: ErrorCode
  readonly coded: Coded
  /** The other machine that said so. */
  readonly machine: string | undefined

  constructor(code: ErrorCode, coded: Coded, machine?: string) {
    super(word(coded))
    this.code = code
    this.coded = coded
    this.machine = machine
  }
}

export function invalid<C extends Code>(code: C, ...values: ValuesOf<C>): TreelineError {
  return new TreelineError('invalid', coded(code, ...values))
}

export function notFound<C extends Code>(code: C, ...values: ValuesOf<C>): TreelineError {
  return new TreelineError('not-found', coded(code, ...values))
}

export function conflict<C extends Code>(code: C, ...values: ValuesOf<C>): TreelineError {
  return new TreelineError('conflict', coded(code, ...values))
}

export function isDisconnection(error: unknown): boolean {
  return error instanceof TreelineError && error.code === 'disconnected'
}

export function isOffline(error: unknown): boolean {
  return error instanceof TreelineError && error.code === 'offline'
}

export function codedOf(error: unknown): Coded {
  return error instanceof TreelineError ? error.coded : verbatim(messageOf(error))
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

/** For work whose failure only means that there is nothing to be had. */
export function unlessThrown<Result>(work: () => Result): Result | undefined {
  try {
    return work()
  } catch {
    return undefined
  }
}
