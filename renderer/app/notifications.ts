import type { ItemId, SessionId } from '#shared/ids'
import type { Session } from '#shared/sessions'
import type { Destination, Notice } from '#shared/shell-bridge'
import { oneLine } from '#shared/text'
import { t } from '../ui/language'
import { useNotificationPreference } from '../ui/NotificationSwitch'
import { shell } from '../ui/shell'
import { openAgent, showView, useNavigation } from '../data/navigation'
import type { IndexedOverview } from '../data/overview/overview'
import { isLive, sessionOf } from '../data/overview/queries'
import { useOverview } from '../data/overview/store'
import { placeOf, summaryOf } from '../features/inbox/cards/wording'

/** How long news waits for more of its burst, and how long one notification is left alone. */
const GATHER_MS = 1000
const QUIET_MS = 5000

export function goTo(destination: Destination): void {
  if ('view' in destination) showView(destination.view)
  else if (isLive(useOverview.getState(), destination.agentId)) openAgent(destination.agentId)
  else showView('agents')
}

/** Keeps at most one notification, which tells all that the user has yet to come back to. */
export function followNews(): void {
  let horizon = Date.now()
  let told: News[] = []
  let untold: News[] = []
  let quietUntil = 0

  const tell = (): void => {
    const overview = useOverview.getState()
    const isDue = (news: News): boolean => stillHolds(overview, news) && !isInSight(news)
    const fresh = untold.filter(isDue)
    untold = []
    if (fresh.length === 0 || !useNotificationPreference.getState().isWanted) return
    told = [...(isAttended() ? [] : told.filter(isDue)), ...fresh]
    quietUntil = Date.now() + QUIET_MS
    show(noticeOf(overview, told))
  }
  const forget = (): void => {
    told = []
  }
  window.addEventListener('focus', forget)
  window.addEventListener('blur', forget)

  useOverview.subscribe((overview, before) => {
    const wasLoaded = before.seq >= 0
    const news = wasLoaded ? newsBetween(before, overview, horizon).filter((each) => !isInSight(each)) : []
    for (const { createdAt } of overview.sessions.values()) horizon = Math.max(horizon, createdAt)
    if (news.length > 0 && untold.length === 0) setTimeout(tell, Math.max(GATHER_MS, quietUntil - Date.now()))
    untold.push(...news)
    if (told.length > 0 && !told.some((each) => stillHolds(overview, each))) {
      forget()
      show(null)
    }
  })
}

function isAttended(): boolean {
  return !document.hidden && document.hasFocus()
}

function isInSight({ sessionId, itemId }: News): boolean {
  if (!isAttended()) return false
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

const LISTED = 3

/** An item that arrived or, without one, a session that finished. */
interface News {
  sessionId: SessionId
  itemId?: ItemId
}

/**
 * Compares by identity, so a reconnect's snapshot repeats nothing. A session that appears although it began
 * before `horizon` comes from the archive, and brings no news.
 */
function newsBetween(before: IndexedOverview, after: IndexedOverview, horizon: number): News[] {
  const isFollowed = (session: Session | undefined): boolean => {
    if (!session || session.archived || session.imported) return false
    const known = before.sessions.get(session.id)
    return known ? !known.archived : session.createdAt > horizon
  }
  const arrived = [...(after.items === before.items ? [] : after.items.values())]
    .filter(({ id, sessionId }) => !before.items.has(id) && isFollowed(after.sessions.get(sessionId)))
    .map(({ id, sessionId }) => ({ sessionId, itemId: id }))
  const finished = [...after.sessions.values()]
    .filter((session) => hasFinished(session) && isFollowed(session))
    .filter(({ id }) => before.sessions.get(id)?.running ?? true)
    .map(({ id }) => ({ sessionId: id }))
  return [...arrived, ...finished]
}

/** One that was stopped is no news to whoever stopped it. */
function hasFinished({ running, state }: Session): boolean {
  return !running && state !== 'stopped' && state !== 'needs-input'
}

/** An item may have been answered since, and a session resumed. */
function stillHolds({ items, sessions }: IndexedOverview, { sessionId, itemId }: News): boolean {
  const session = sessions.get(sessionId)
  return itemId ? items.has(itemId) : session !== undefined && hasFinished(session)
}

/** All the news as one notice, with what needs the user first. */
function noticeOf(overview: IndexedOverview, news: News[]): Notice | null {
  const items = news.flatMap(({ itemId }) => (itemId && overview.items.get(itemId)) ?? [])
  const finishedIds = new Set(news.filter(({ itemId }) => !itemId).map(({ sessionId }) => sessionId))
  const finished = [...finishedIds].flatMap((id) => overview.sessions.get(id) ?? [])
  const [item] = items
  const [session] = finished
  const lines = new Set([...items.map((each) => summaryOf(overview, each)), ...finished.map(endingOf)])
  const body = [...lines].slice(0, LISTED).join('\n')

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
  const result = oneLine(session.result ?? '', 200)
  return { title: endingOf(session), body: result, destination: { agentId: session.leadId } }
}

function endingOf({ title, state }: Session): string {
  return t(state === 'failed' ? 'Failed: {{title}}' : 'Finished: {{title}}', { title: oneLine(title, 120) })
}
