import type { ItemId, SessionId } from '#shared/ids'
import type { Session } from '#shared/sessions'
import type { Destination, Notice } from '#shared/shell-bridge'
import { oneLine } from '#shared/text'
import { say, t } from '../ui/language'
import { withMachine } from '../ui/machine'
import { useNotificationPreference } from '../ui/NotificationSwitch'
import { shell } from '../ui/shell'
import { openAgent, showView, useNavigation } from '../data/navigation'
import type { IndexedOverview } from '../data/overview/overview'
import { isLive, sessionOf } from '../data/overview/queries'
import { loadSession, useOverview } from '../data/overview/store'
import { placeOf, summaryOf } from '../features/inbox/cards/wording'

/** How long events are collected for one notification, and the least time between two notifications. */
const GATHER_MS = 1000
const QUIET_MS = 5000
const MAX_LINES = 3

export function goTo(destination: Destination): void {
  if ('view' in destination) showView(destination.view)
  else
    void loadSession(destination.agentId).then(() => {
      if (isLive(useOverview.getState(), destination.agentId)) openAgent(destination.agentId)
      else showView('agents')
    })
}

/** Shows at most one notification, which covers every event that the user has not come back to. */
export function followNotifications(): void {
  const horizons: Horizons = new Map([[null, Date.now()]])
  let notified: SessionEvent[] = []
  let queued: SessionEvent[] = []
  let quietUntil = 0

  const notify = (): void => {
    const overview = useOverview.getState()
    const isDue = (event: SessionEvent): boolean => isCurrent(overview, event) && !isOnScreen(event)
    const fresh = queued.filter(isDue)
    queued = []
    if (fresh.length === 0 || !useNotificationPreference.getState().isWanted) return
    notified = [...(hasUserFocus() ? [] : notified.filter(isDue)), ...fresh]
    quietUntil = Date.now() + QUIET_MS
    show(noticeOf(overview, notified))
  }
  const forget = (): void => {
    notified = []
  }
  window.addEventListener('focus', forget)
  window.addEventListener('blur', forget)

  useOverview.subscribe((overview, before) => {
    const wasLoaded = before.seq >= 0
    const events = wasLoaded
      ? eventsBetween(before, overview, horizons).filter((each) => !isOnScreen(each))
      : []
    for (const { machine, updatedAt } of overview.sessions.values())
      horizons.set(machine, Math.max(horizons.get(machine) ?? 0, updatedAt))
    if (events.length > 0 && queued.length === 0)
      setTimeout(notify, Math.max(GATHER_MS, quietUntil - Date.now()))
    queued.push(...events)
    if (notified.length > 0 && !notified.some((each) => isCurrent(overview, each))) {
      forget()
      show(null)
    }
  })
}

function hasUserFocus(): boolean {
  return !document.hidden && document.hasFocus()
}

function isOnScreen({ sessionId, itemId }: SessionEvent): boolean {
  if (!hasUserFocus()) return false
  const { view, selectedId } = useNavigation.getState()
  if (view === 'inbox') return itemId !== undefined
  return view === 'agents' && sessionOf(useOverview.getState(), selectedId)?.id === sessionId
}

let shownInTab: Notification | undefined

function show(notice: Notice | null): void {
  if (shell) {
    void shell.notify(notice)
    return
  }
  shownInTab?.close()
  if (!notice || Notification.permission !== 'granted') return
  // With one tag, several open tabs make one notification.
  shownInTab = new Notification(notice.title, { body: notice.body, tag: 'treeline' })
  shownInTab.addEventListener('click', () => {
    window.focus()
    goTo(notice.destination)
    shownInTab?.close()
  })
}

/** A new inbox item or, without `itemId`, a session that finished. */
interface SessionEvent {
  sessionId: SessionId
  itemId?: ItemId
}

/** When each machine's known sessions were last active, by that machine's own clock. */
type Horizons = Map<string | null, number>

/**
 * Compares by id, so a reconnect's snapshot repeats nothing. A newly listed session that has done nothing since
 * its machine's horizon was restored from the archive or loaded late, and is ignored.
 */
function eventsBetween(before: IndexedOverview, after: IndexedOverview, horizons: Horizons): SessionEvent[] {
  // What was left out of the pages so far is no news either.
  const horizonOf = (machine: string | null): number => Math.max(horizons.get(machine) ?? 0, before.since)
  const isFollowed = (session: Session | undefined): boolean => {
    if (!session || session.archived) return false
    const known = before.sessions.get(session.id)
    return known ? !known.archived : session.updatedAt > horizonOf(session.machine)
  }
  const hasJustEnded = ({ id, leadId, machine, unread }: Session): boolean => {
    const known = before.sessions.get(id)
    // What a machine had finished when it first answered is no news.
    if (!known)
      return (
        (after.agents.get(leadId)?.endedAt ?? 0) > horizonOf(machine) &&
        (machine === null ||
          (unread && before.app.machines.some(({ name, build }) => name === machine && build)))
      )
    // While its machine was away, it may have been resumed and have ended again.
    const hasEndedAgain =
      known.lastSeenAt !== undefined &&
      before.agents.get(leadId)?.endedAt !== after.agents.get(leadId)?.endedAt
    return known.running || hasEndedAgain
  }
  const arrived = [...(after.items === before.items ? [] : after.items.values())]
    .filter(({ id, kind, sessionId }) => {
      const session = after.sessions.get(sessionId)
      // A prompt can bring an old watched session into view, and a denial in its transcript may be long past.
      return !before.items.has(id) && (session?.capabilities.live ? isFollowed(session) : kind !== 'denial')
    })
    .map(({ id, sessionId }) => ({ sessionId, itemId: id }))
  const finished = [...after.sessions.values()]
    .filter((session) => session.capabilities.live && hasFinished(session) && isFollowed(session))
    .filter(hasJustEnded)
    .map(({ id }) => ({ sessionId: id }))
  return [...arrived, ...finished]
}

/** A stopped session is left out, since the user stopped it. */
function hasFinished({ running, state }: Session): boolean {
  return !running && state !== 'stopped' && state !== 'needs-input'
}

/** An item may have been answered since, and a session resumed. */
function isCurrent({ items, sessions }: IndexedOverview, { sessionId, itemId }: SessionEvent): boolean {
  const session = sessions.get(sessionId)
  return itemId ? items.has(itemId) : session !== undefined && hasFinished(session)
}

/** Sums the events up in one notification. Open items come before finished sessions. */
function noticeOf(overview: IndexedOverview, events: SessionEvent[]): Notice | null {
  const items = events.flatMap(({ itemId }) => (itemId && overview.items.get(itemId)) ?? [])
  const finishedIds = new Set(events.filter(({ itemId }) => !itemId).map(({ sessionId }) => sessionId))
  const finished = [...finishedIds].flatMap((id) => overview.sessions.get(id) ?? [])
  const [item] = items
  const [session] = finished
  const lines = new Set([
    ...items.map((each) => withMachine(summaryOf(overview, each), each.machine)),
    ...finished.map(outcomeLabel),
  ])
  const body = [...lines].slice(0, MAX_LINES).join('\n')

  if (items.length > 1) {
    const title = t('{{count}} things need you', { count: items.length })
    return { title, body, destination: { view: 'inbox' } }
  }
  if (item) {
    const { agentId } = item
    return { title: oneLine(placeOf(overview, agentId), 120), body, destination: { agentId } }
  }
  if (finished.length > 1) {
    const title = t('{{count}} sessions finished', { count: finished.length })
    return { title, body, destination: { view: 'agents' } }
  }
  if (!session) return null
  const { doing } = overview.agents.get(session.leadId) ?? {}
  const result = oneLine(say((doing?.kind === 'text' && doing.why) || (session.result ?? '')), 200)
  return { title: outcomeLabel(session), body: result, destination: { agentId: session.leadId } }
}

function outcomeLabel({ title, state, machine }: Session): string {
  return t(state === 'failed' ? 'Failed: {{title}}' : 'Finished: {{title}}', {
    title: withMachine(oneLine(title, 120), machine),
  })
}
