import type { ItemId, SessionId } from '#shared/ids'
import type { Session } from '#shared/sessions'
import type { Notice } from '#shared/shell-bridge'
import { oneLine } from '#shared/text'
import { placeOf, summaryOf } from '../../features/inbox/cards/wording'
import { t } from '../../ui/language'
import type { IndexedOverview } from '../../data/overview/overview'

const LISTED = 3

/** An item that arrived or, without one, a session that finished. */
export interface News {
  sessionId: SessionId
  itemId?: ItemId
}

/**
 * Compares by identity, so a reconnect's snapshot repeats nothing. A session that appears although it began
 * before `horizon` comes from the archive, and brings no news.
 */
export function newsBetween(before: IndexedOverview, after: IndexedOverview, horizon: number): News[] {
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
export function stillHolds({ items, sessions }: IndexedOverview, { sessionId, itemId }: News): boolean {
  const session = sessions.get(sessionId)
  return itemId ? items.has(itemId) : session !== undefined && hasFinished(session)
}

/** All the news as one notice, with what needs the user first. */
export function noticeOf(overview: IndexedOverview, news: News[]): Notice | null {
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
