import { createContext, type Context } from '../../config/context'
import type { Parts } from '../parts'

/** A folder's context, as a session started there from the window would have them. */
export async function contextOf({ sessions }: Parts, cwd: string): Promise<Context> {
  const context = await sessions.folderContext({ cwd }, undefined)
  return createContext(context.options.cwd, context)
}

/** After a change of trust, or to a definition. */
export function reloadSessions({ pool, store }: Parts): Promise<void> {
  return pool.reloadConfiguration(store.trust.folders())
}
