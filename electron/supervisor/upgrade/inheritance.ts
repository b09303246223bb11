import { z } from 'zod'
import { buildSchema } from '#shared/builds'
import type { SessionId } from '#shared/ids'
import { environmentSchema, type Environment } from '#shared/session-options'
import type { Endpoint } from '../../engine/host'
import type { SessionRecord } from '../../store/sessions'
import type { Parts } from '../parts'

/** What is kept off the disk, and so passes from one supervisor to the next over a pipe. It may only gain optional fields. */
export const inheritanceSchema = z.object({
  /** The default key and its base URL, as variables. */
  key: environmentSchema,
  keySource: z.enum(['environment', 'keychain', 'memory']).nullable(),
  sessions: z.array(z.object({ id: z.string(), env: environmentSchema, key: environmentSchema })),
  /** A build that was to take over and did not start. */
  failedBuild: buildSchema.optional(),
})
export type Inheritance = z.infer<typeof inheritanceSchema>

export function bequeath({ store, environments, credentials }: Parts): Inheritance {
  // A session that nobody has lent a key gets the default one.
  const stranger = {
    id: '',
    env: { ANTHROPIC_BASE_URL: credentials.baseUrl ?? '' },
  } as unknown as SessionRecord
  const byDefault = credentials.endpointOf(stranger)
  const sessions = store.filings.live().map((id) => {
    const session = store.sessions.get(id)
    const endpoint = credentials.endpointOf(session)
    const key = endpoint?.apiKey === byDefault?.apiKey ? {} : asVariables(endpoint)
    return { id, env: environments.of(session), key }
  })
  return { key: asVariables(byDefault), keySource: credentials.source, sessions }
}

export function inherit({ store, environments, credentials }: Parts, inheritance: Inheritance): void {
  credentials.offer(inheritance.key)
  credentials.source = inheritance.keySource ?? credentials.source
  for (const { id, env, key } of inheritance.sessions) {
    environments.remember(id as SessionId, env)
    credentials.lend(store.sessions.get(id as SessionId), key)
  }
}

function asVariables(endpoint: Endpoint | undefined): Environment {
  return endpoint ? { ANTHROPIC_API_KEY: endpoint.apiKey, ANTHROPIC_BASE_URL: endpoint.baseUrl ?? '' } : {}
}
