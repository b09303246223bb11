import type { SessionId } from '#shared/ids'
import { END_OF_TIME, type Page, type Rows } from '#shared/protocol'
import { taskOf, type Agent, type Session } from '#shared/sessions'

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
  const finished = finishedIn(rows, before)
  const oldest = request.finished === 0 ? before : (finished[request.finished - 1]?.updatedAt ?? 0)
  const wanted = new Set<string>([
    ...finished.filter(({ updatedAt }) => updatedAt >= oldest).map(({ id }) => id),
    ...('held' in request ? [...request.held, ...unfinishedIn(rows)] : []),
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

/** Latest first. */
export function finishedIn(rows: Rows, before: number): Session[] {
  const unfinished = unfinishedIn(rows)
  return rows.sessions
    .filter(({ id, updatedAt }) => !unfinished.has(id) && updatedAt < before)
    .sort((a, b) => b.updatedAt - a.updatedAt)
}

/** The store's live view says the same in SQL. */
function unfinishedIn({ sessions, agents, items }: Rows): Set<SessionId> {
  const holdsWork = ({ worktree, pull, merge, backgroundCommands }: Agent): boolean =>
    worktree !== null ||
    pull?.state === 'open' ||
    (merge && merge.state !== 'merged') ||
    backgroundCommands > 0
  return new Set([
    ...sessions
      .filter(({ running, state, pinned }) => running || pinned || state === 'failed')
      .map(({ id }) => id),
    ...[...agents.filter(holdsWork), ...items].map(({ sessionId }) => sessionId),
  ])
}

function oldestFirst(a: { createdAt: number }, b: { createdAt: number }): number {
  return a.createdAt - b.createdAt
}
