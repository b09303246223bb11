import type { Session } from '#shared/sessions'

export const EXIT = { done: 0, failed: 1, usage: 2, needsUser: 3, interrupted: 130 } as const

export function needsUser(session: Session): boolean {
  return session.state === 'needs-input' || session.state === 'denied'
}

/** The status for sessions that have settled. */
export function exitStatusOf(sessions: Session[]): number {
  if (sessions.some(needsUser)) return EXIT.needsUser
  return sessions.every(({ state }) => state === 'completed') ? EXIT.done : EXIT.failed
}
