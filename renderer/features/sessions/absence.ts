import { useEffect, type RefObject } from 'react'
import { create } from 'zustand'
import { persist } from 'zustand/middleware'
import { closingQuestion, type Session } from '#shared/sessions'
import type { IndexedOverview } from '../../data/overview/overview'
import { liveSessions } from '../../data/overview/queries'
import { useOverview } from '../../data/overview/store'
import { supervisor } from '../../data/supervisor'

export interface Period {
  since: number
  until: number
}

/** People walk away from a window that keeps the focus, so this long without a key or a move is an absence too. */
const IDLE_MS = 5 * 60_000
const ACTIVITY_STEP_MS = 5000

interface Absence {
  /** When the user last did something on the page, to within a step. */
  activeAt: number
  /** When the user last left the page. Null while they are here. */
  leftAt: number | null
  /** The absence that the summary is of, until it is dismissed or dealt with. */
  missed: Period | null
}

export const useAbsence = create<Absence>()(
  persist((): Absence => ({ activeAt: 0, leftAt: 0, missed: null }), { name: 'absence' }),
)

function isInFront(): boolean {
  return document.visibilityState === 'visible' && document.hasFocus()
}

function isIdle(): boolean {
  return Date.now() - useAbsence.getState().activeAt >= IDLE_MS
}

function isLooking(): boolean {
  return isInFront() && !isIdle()
}

export function dismissSummary(): void {
  useAbsence.setState({ missed: null })
}

/** Notes when the user leaves and comes back. All tabs share the record, so going between them is no absence. */
export function followAbsence(): void {
  const leave = (): void => {
    const { activeAt, leftAt, missed } = useAbsence.getState()
    if (leftAt !== null) return
    const isPending = missed && hasPending(useOverview.getState(), missed)
    useAbsence.setState({ leftAt: isIdle() ? activeAt : Date.now(), missed: isPending ? missed : null })
  }
  const comeBack = (): void => {
    if (isIdle()) leave()
    const { activeAt, leftAt, missed } = useAbsence.getState()
    const now = Date.now()
    if (leftAt !== null) {
      useAbsence.setState({
        activeAt: now,
        leftAt: null,
        missed: { since: missed?.since ?? leftAt, until: now },
      })
    } else if (now - activeAt >= ACTIVITY_STEP_MS) useAbsence.setState({ activeAt: now })
  }
  const follow = (): void => {
    if (isInFront()) comeBack()
    else leave()
  }
  const noteActivity = (): void => {
    if (isInFront()) comeBack()
  }
  follow()
  for (const event of ['focus', 'blur', 'pageshow', 'visibilitychange']) addEventListener(event, follow)
  for (const event of ['keydown', 'pointerdown', 'pointermove', 'wheel'])
    addEventListener(event, noteActivity, { capture: true, passive: true })
  addEventListener('pagehide', leave)
  addEventListener('storage', ({ key }) => {
    if (key !== useAbsence.persist.getOptions().name) return
    void useAbsence.persist.rehydrate()
    // The previous tab may record its blur only after this one got the focus.
    noteActivity()
  })
}

export type Outcome = 'failed' | 'asked' | 'finished'

/** What became of a session in the period, if anything did. */
export function outcomeOf(overview: IndexedOverview, session: Session, period: Period): Outcome | undefined {
  const isWithin = (time: number): boolean => time >= period.since && time <= period.until
  const lead = overview.agents.get(session.leadId)
  const hasEnded = lead?.endedAt != null && isWithin(lead.endedAt)
  if (hasEnded && lead.state === 'failed') return 'failed'
  if (isAsking(session)) {
    const items = [...overview.items.values()]
    if (items.some(({ sessionId, createdAt }) => sessionId === session.id && isWithin(createdAt)))
      return 'asked'
  }
  if (!hasEnded || lead.state !== 'completed') return undefined
  return closingQuestion(session.result ?? '') ? 'asked' : 'finished'
}

function isAsking({ state, openDenials }: Session): boolean {
  return state === 'needs-input' || openDenials > 0
}

function hasPending(overview: IndexedOverview, period: Period): boolean {
  return liveSessions(overview).some(
    (session) => (session.unread || isAsking(session)) && outcomeOf(overview, session, period),
  )
}

export async function markRead(sessions: readonly Session[]): Promise<void> {
  const unread = sessions.filter((session) => session.unread)
  await Promise.all(unread.map(({ id }) => supervisor.call('sessions.update', { id, unread: false })))
}

/**
 * Marks a session read when the user sees that its lead has ended. It does so once for each ending and
 * visit, so "Mark as unread" on the open session lasts.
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
