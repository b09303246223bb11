import type { Session } from '#shared/sessions'
import { needsUser } from './exit-status'
import { itemList } from './format/items'
import { warn } from './output'
import type { Supervisor } from './supervisor'

/** Tells what these sessions wait for, and the commands that settle it. */
export async function warnOfOpenItems(supervisor: Supervisor, sessions: Session[]): Promise<void> {
  const waiting = new Set(sessions.filter(needsUser).map(({ id }) => id))
  if (waiting.size === 0) return
  const items = await supervisor.call('inbox.list', {})
  warn(['', ...itemList(items.filter(({ sessionId }) => waiting.has(sessionId)))])
}
