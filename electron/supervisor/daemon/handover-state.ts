import { z } from 'zod'
import { buildSchema } from '#shared/builds'
import type { SessionId } from '#shared/ids'
import { environmentSchema } from '#shared/session-options'
import { keyringSchema, type Credentials } from '../credentials/credentials'
import type { Environments } from '../credentials/environments'

/** What is kept off the disk, and so passes from one supervisor to the next over a pipe. It may only gain optional fields. */
export const inheritanceSchema = z.object({
  keys: keyringSchema,
  sessions: z.array(z.object({ id: z.string(), env: environmentSchema })),
  /** A build that was to take over and did not start. */
  failedBuild: buildSchema.optional(),
})
export type HandoverState = z.infer<typeof inheritanceSchema>

interface Dependencies {
  environments: Environments
  credentials: Credentials
}

export function exportState({ environments, credentials }: Dependencies): HandoverState {
  const sessions = Array.from(environments.known, ([id, env]) => ({ id, env }))
  return { keys: credentials.bequeath(), sessions }
}

export function inherit({ environments, credentials }: Dependencies, inheritance: HandoverState): void {
  credentials.inherit(inheritance.keys)
  for (const { id, env } of inheritance.sessions) environments.inherit(id as SessionId, env)
}
