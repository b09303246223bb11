/** Why a request to the model failed, when waiting may mend it. */
export type RetryCause = 'rate-limit' | 'overloaded' | 'server-error' | 'broken-stream' | 'unreachable'

/** What an agent waits out before it asks the model again. */
export interface Retry {
  cause: RetryCause
  /** When the next try is due. Null once that time has come, while other requests test the way. */
  at: number | null
}
