import { type Value } from './language/coded'
/** Why a request to the model failed, when waiting may mend it. */
export type RetryCause = 'rate-limit' | 'overloaded' | 'server-error' | 'broken-stream' | 'unreachable'

/** What an agent waits out before it asks the model again. */
export interface Retry {
  cause: RetryCause
  /** When the next try is due. Null once that time has come, while other requests test the way. */
  at: number | null
}

/** Why tries go on in vain: the API has never answered, no longer does, or answers only with errors. */
export type AlertCause = 'bad-address' | 'unreachable' | 'keeps-failing'

/** Why a request failed or cannot be made, when the user has to know. */
export type PauseCause =
  | 'no-key'
  | 'key-rejected'
  | 'needs-workspace'
  | 'forbidden'
  | 'account'
  | 'billing'
  | 'spend-limit'
  | 'keeps-breaking'
  | AlertCause

/** A failed request that is to be made again: after a wait, or after the user has acted. */
export type Fault = PassingFault | { passes: false; cause: PauseCause; detail: Value }

export interface PassingFault {
  passes: true
  cause: RetryCause
  detail: Value
  /** The wait that the API asked for. */
  retryAfterMs?: number
}

export interface Pause {
  cause: PauseCause
  /** In the API's or the network's own words. For a missing key, the host that it is needed for. */
  detail: Value
}
