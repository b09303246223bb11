import { z } from 'zod'
import { buildSchema } from '#shared/builds'
import type { SessionId } from '#shared/ids'
import { environmentSchema } from '#shared/session-options'
import { keyringSchema, type Credentials } from '../credentials/credentials'
import type { Environments } from '../credentials/environments'

/** Secrets stay off the disk, so the next supervisor gets them over a pipe. Add only optional fields. */
export const handoverStateSchema = z.object({
  keys: keyringSchema,
  sessions: z.array(z.object({ id: z.string(), env: environmentSchema })),
  /** A build that was to take over and did not start. */
  failedBuild: buildSchema.optional(),
})
export type HandoverState = z.infer<typeof handoverStateSchema>

interface Dependencies {
  environments: Environments
  credentials: Credentials
}

export function exportState({ environments, credentials }: Dependencies): HandoverState {
  const sessions = Array.from(environments.known, ([id, env]) => ({ id, env }))
  return { keys: credentials.exportState(), sessions }
}

export function importState({ environments, credentials }: Dependencies, state: HandoverState): void {
  credentials.importState(state.keys)
  for (const { id, env } of state.sessions) environments.inherit(id as SessionId, env)
}
