import { useEffect, type RefObject } from 'react'
import type { Session } from '#shared/sessions'
import { supervisor } from '../../../data/supervisor'
import { useOverview } from '../../../data/overview/store'
import { isLooking, useAbsence } from './absence'

export async function markRead(sessions: readonly Session[]): Promise<void> {
  const unread = sessions.filter((session) => session.unread)
  await Promise.all(unread.map(({ id }) => supervisor.call('sessions.update', { id, unread: false })))
}

/**
 * Marks a session read once the user has its lead's ending before them. That happens once for each ending and
 * visit, so that marking the open session unread holds.
 */
export function useMarkRead(
  { id }: Session,
  endedAt: number | null,
  pane: RefObject<HTMLElement | null>,
): void {
  useEffect(() => {
    const element = pane.current
    if (endedAt === null || !element) return
    const look = (): void => {
      const session = useOverview.getState().sessions.get(id)
      if (!session || !isLooking() || !element.checkVisibility()) return
      stop()
      // If this is lost with the connection, the mark only stays until the next visit.
      markRead([session]).catch(() => undefined)
    }
    // In a narrow window the pane is there, but hidden behind the tree.
    const observer = new IntersectionObserver(look)
    const unsubscribe = useAbsence.subscribe(look)
    const stop = (): void => {
      observer.disconnect()
      unsubscribe()
    }
    observer.observe(element)
    return stop
  }, [id, endedAt, pane])
}
