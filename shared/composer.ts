/** A message of the user's that its agent has not read. */
export interface PendingMessage {
  id: number
  text: string
  /** The names of its files. */
  attachments: string[]
  /** An `unsent` one was still queued when its agent was stopped or failed. It goes only if it is sent again. */
  status: 'queued' | 'unsent'
}

/** The opening `/name` of a message, and the words after it. A path, such as `/usr/bin`, is no command. */
export function parseCommand(text: string): { name: string; args: string } | undefined {
  const [, name, args = ''] = /^\s*\/([\p{L}\p{N}_?][^\s/\\]*)(?:\s([^]*))?$/u.exec(text) ?? []
  return name === undefined ? undefined : { name, args: args.trim() }
}
