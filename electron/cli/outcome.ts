import { shortId } from '#shared/ids'
import { isSettled, type Session } from '#shared/sessions'
import { listItems } from './format/items'
import { warn } from './output'
import type { Supervisor } from './supervisor'

/** Tells what these sessions wait for, and the commands that settle it. */
export async function warnOfOpenItems(supervisor: Supervisor, sessions: Session[]): Promise<void> {
  const waiting = sessions.filter(needsUser).map(({ id }) => id)
  if (waiting.length === 0) return
  const listed = await supervisor.call('inbox.list', { sessions: waiting })
  const items = listed.filter(({ sessionId }) => waiting.includes(sessionId))
  if (items.length > 0) warn(['', ...(await listItems(supervisor, items))])

  for (const { id, state } of sessions) {
    const isAsking = items.some(({ sessionId, kind }) => sessionId === id && kind !== 'denial')
    if (state === 'needs-input' && !isAsking) await warnOfHold(supervisor, id)
  }
}

/** A full disk or a damaged database holds an agent up with nothing in the inbox. */
async function warnOfHold(supervisor: Supervisor, id: Session['id']): Promise<void> {
  const held = (await supervisor.call('sessions.tree', { id })).find(({ state }) => state === 'needs-input')
  if (held) warn(['', `Session ${shortId(id)}: ${held.activity}`])
}

/** Says which sessions were still at work when the time was up. */
export function warnOfTimeout(sessions: Session[]): void {
  const ids = sessions.filter((session) => !isSettled(session)).map(({ id }) => shortId(id))
  if (ids.length === 0) return
  warn([
    'The time is up, but the work goes on.',
    `  treeline wait ${ids.join(' ')}`,
    ...ids.map((id) => `  treeline stop ${id}`),
  ])
}

export const EXIT = { done: 0, failed: 1, usage: 2, needsUser: 3, timedOut: 124, interrupted: 130 } as const

function needsUser(session: Session): boolean {
  return session.state === 'needs-input' || session.state === 'denied'
}

/** The status for sessions that have been waited for. */
export function exitStatusOf(sessions: Session[]): number {
  if (!sessions.every(isSettled)) return EXIT.timedOut
  if (sessions.some(needsUser)) return EXIT.needsUser
  return sessions.every(({ state }) => state === 'completed') ? EXIT.done : EXIT.failed
}
