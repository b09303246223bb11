import type { Destination, Notice } from '#shared/shell-bridge'
import { shell } from '../../data/shell'
import { openAgent, showView, useNavigation } from '../../data/navigation'
import { isLive, sessionOf } from '../../data/overview/queries'
import { useOverview } from '../../data/overview/store'
import { newsBetween, noticeOf, stillHolds, type News } from './news'
import { useNotificationPreference } from './preference'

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
