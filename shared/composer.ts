/** A message of the user's that its agent has not read. */
export interface PendingMessage {
  id: number
  text: string
  /** The names of its files. */
  attachments: string[]
  /** An `unsent` one was still queued when its agent was stopped or failed. It goes only if it is sent again. */
  status: 'queued' | 'unsent'
}
