import { createContext, type Context } from '../../config/context'
import type { Parts } from '../parts'

/** A folder's surroundings, as a session started there from the window would have them. */
export async function contextOf({ sessions }: Parts, cwd: string): Promise<Context> {
  const surroundings = await sessions.surroundings({ cwd }, undefined)
  return createContext(surroundings.options.cwd, surroundings)
}

/** Has every open session read its configuration again, which is what a change of trust makes it do. */
export function reloadSessions({ pool, store }: Parts): Promise<void> {
  return pool.announceTrust(store.trust.folders())
}
