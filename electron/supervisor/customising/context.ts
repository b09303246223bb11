import { createContext, type Context } from '../../config/context'
import type { Parts } from '../parts'

/** A folder's surroundings, as a session started there from the window would have them. */
export async function contextOf({ sessions }: Parts, cwd: string): Promise<Context> {
  const surroundings = await sessions.surroundings({ cwd }, undefined)
  return createContext(surroundings.options.cwd, surroundings)
}

/** After a change of trust, or to a definition. */
export function reloadSessions({ pool, store }: Parts): Promise<void> {
  return pool.reloadConfiguration(store.trust.folders())
}
