import { z } from 'zod'
import type { Attachment } from './attachments'
import type { Item } from './inbox'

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

const id = z.string().trim().min(1, 'The id is empty.')
const pending = z.object({ id, messageId: z.number().int() })

export const COMPOSER_QUERIES = {
  /** What the user has written to an agent, newest first. */
  'messages.recent': z.object({ id }),
  /** The files of a pending message. */
  'messages.attachments': pending,
  /** The paths in a folder that fit a few typed letters best. Git's ignored files are left out. */
  'folders.findFiles': z.object({ path: z.string().min(1), query: z.string().max(1000) }),
}

/** One that names a pending message is refused once the agent has read it. */
export const COMPOSER_COMMANDS = {
  'messages.withdraw': pending,
  'messages.resend': pending,
  /** Answers a question or a plan with the message's words, in place of delivering it. */
  'messages.answer': pending.extend({ itemId: id }),
  /** An agent that has ended forgets its conversation. The transcript keeps it. */
  'agents.clear': z.object({ id }),
}

export interface ComposerResults {
  'messages.recent': string[]
  'messages.attachments': Attachment[]
  'folders.findFiles': string[]
  'messages.withdraw': null
  'messages.resend': null
  'messages.answer': Item
  'agents.clear': null
}
