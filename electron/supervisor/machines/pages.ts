import { END_OF_TIME, LARGE_PAGE_SESSIONS, PAGE_SESSIONS, type Page, type Rows } from '#shared/protocol'
import { taskOf, type Session } from '#shared/sessions'
import type { Link } from './link'

/** A later page holds only what finished `before` a time. The first holds all that is unfinished or `held` too. */
export type PageRequest = { finished: number } & ({ before: number } | { held: readonly string[] })

/** Makes one page of several machines' rows. It reaches no further back than all of them do. */
export function pageOf(pages: Page[], request: PageRequest): Page {
  const rows: Rows = {
    sessions: pages.flatMap(({ sessions }) => sessions),
    agents: pages.flatMap(({ agents }) => agents),
    items: pages.flatMap(({ items }) => items),
  }
  const before = 'before' in request ? request.before : END_OF_TIME
  const finished = finishedIn(rows, before).sort((a, b) => b.updatedAt - a.updatedAt)
  const oldest = request.finished === 0 ? before : (finished[request.finished - 1]?.updatedAt ?? 0)
  const wanted = new Set<string>([
    ...finished.filter(({ updatedAt }) => updatedAt >= oldest).map(({ id }) => id),
    ...('held' in request
      ? [...request.held, ...rows.sessions.filter(({ unfinished }) => unfinished).map(({ id }) => id)]
      : []),
  ])
  const tasks = new Set(rows.sessions.filter(({ id }) => wanted.has(id)).map(taskOf))
  const sessions = rows.sessions.filter((session) => tasks.has(taskOf(session)))
  const ids = new Set(sessions.map(({ id }) => id))
  return {
    sessions: sessions.sort(oldestFirst),
    agents: rows.agents.filter(({ sessionId }) => ids.has(sessionId)),
    items: rows.items.filter(({ sessionId }) => ids.has(sessionId)).sort(oldestFirst),
    since: Math.max(oldest, ...pages.map(({ since }) => since)),
  }
}

/**
 * Fills the mirror so that it holds this many of the sessions that finished before a time. It goes in steps, so that
 * a machine with much to send is not taken for one that hangs.
 */
export async function loadPage(link: Link, before: number, finished: number): Promise<void> {
  while (link.since > 0) {
    const held = finishedIn(link.mirror.rows(), before).filter(
      ({ updatedAt }) => updatedAt >= link.since,
    ).length
    const count = Math.min(finished - held, LARGE_PAGE_SESSIONS)
    if (count <= 0 || !(await link.promptly(() => loadNext(link, count)))) return
  }
}

/** Says whether that led any further back. */
async function loadNext(link: Link, finished: number): Promise<boolean> {
  const { mirror, since, run } = link
  const page = await link.call('overview.page', { before: since, finished })
  mirror.apply(page)
  if (link.run === run && mirror.since === since) mirror.since = page.since
  return page.since < since
}

/** Through the mirror, so that a client is told when the session goes offline or its machine is removed. */
export async function loadSession(link: Link, id: string): Promise<Rows> {
  const mirrored = link.isConnected ? undefined : sessionIn(link.rows, id)
  if (mirrored) return pageOf([link.page], { finished: 0, held: [mirrored.id] })
  const { sessions, agents, items } = link.mirror.apply(await link.call('overview.session', { id }))
  return { sessions, agents, items }
}

/** Has the mirror forget all but a first page and the `held` sessions. No client may be following. */
export function trim(link: Link, held: readonly string[]): void {
  if (!link.isAnswering) return
  const { sessions, since } = pageOf([link.page], { finished: PAGE_SESSIONS, held })
  link.mirror.keepOnly(new Set(sessions.map(({ id }) => id)))
  link.mirror.since = since
}

/** The session that a prefix of its id, or of an agent's, stands for. */
export function sessionIn({ sessions, agents }: Rows, prefix: string): Session | undefined {
  const matches = ({ id }: { id: string }): boolean => id.startsWith(prefix.toLowerCase())
  const agent = agents.find(matches)
  return sessions.find((session) => matches(session) || session.id === agent?.sessionId)
}

function finishedIn({ sessions }: Rows, before: number): Session[] {
  return sessions.filter(({ unfinished, updatedAt }) => !unfinished && updatedAt < before)
}

function oldestFirst(a: { createdAt: number }, b: { createdAt: number }): number {
  return a.createdAt - b.createdAt
}
