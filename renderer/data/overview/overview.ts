import type { AgentId, ItemId, SessionId } from '#shared/ids'
import type { Item } from '#shared/inbox'
import type { AppInfo, Change, Overview, Rows, Totals } from '#shared/protocol'
import type { Agent, Session } from '#shared/sessions'

/** The overview by id. Unchanged records keep their identity, so their rows do not render again. */
export interface IndexedOverview {
  seq: number
  app: AppInfo
  /** Finished sessions from before this time may not be loaded. */
  since: number
  totals: Totals
  sessions: ReadonlyMap<SessionId, Session>
  agents: ReadonlyMap<AgentId, Agent>
  /** Oldest first. */
  children: ReadonlyMap<AgentId, readonly AgentId[]>
  /** The open ones, oldest first. */
  items: ReadonlyMap<ItemId, Item>
  /** The session that is open in the archive: the only archived one kept here, without its items. */
  visitedId: SessionId | null
}

export function indexOverview(overview: Overview): IndexedOverview {
  const { seq, app } = overview
  const empty = { seq, app, sessions: new Map(), agents: new Map(), children: new Map(), items: new Map() }
  return applyChange({ ...empty, since: 0, totals: {}, visitedId: null }, overview)
}

/** Snapshots leave out archived sessions, so the one that is open in the archive is carried over. */
export function withSnapshot(overview: IndexedOverview, snapshot: Overview): IndexedOverview {
  const { visitedId } = overview
  const next = { ...indexOverview(snapshot), visitedId }
  const visited = visitedId && overview.sessions.get(visitedId)
  if (!visited || next.sessions.has(visitedId)) return next
  const agents = [...overview.agents.values()].filter(({ sessionId }) => sessionId === visitedId)
  return withVisitedSession(next, { ...visited, archived: true }, agents)
}

/** Ignores a live session, since the numbered changes may already hold a newer version of it. */
export function withVisitedSession(
  overview: IndexedOverview,
  session: Session,
  agents: Agent[],
): IndexedOverview {
  if (session.id !== overview.visitedId || !session.archived) return overview
  return applyChange(overview, { seq: overview.seq, sessions: [session], agents, items: [] })
}

/** Adds the sessions that were asked for. Those that are here already are as new, and keep their identity. */
export function withRows(overview: IndexedOverview, { sessions, agents, items }: Rows): IndexedOverview {
  const isNew = (id: SessionId): boolean => !overview.sessions.has(id)
  return applyChange(overview, {
    seq: overview.seq,
    sessions: sessions.filter(({ id }) => isNew(id)),
    agents: agents.filter(({ sessionId }) => isNew(sessionId)),
    items: items.filter(({ sessionId }) => isNew(sessionId)),
  })
}

export function withoutVisitedSession(overview: IndexedOverview): IndexedOverview {
  const archived = [...overview.sessions.values()].filter((session) => session.archived).map(({ id }) => id)
  return withoutRemoved({ ...overview, visitedId: null }, { archived })
}

export function applyChange(overview: IndexedOverview, change: Change): IndexedOverview {
  const newAgents = change.agents.filter(({ id }) => !overview.agents.has(id))
  const next = {
    visitedId: overview.visitedId,
    seq: change.seq,
    since: Math.max(overview.since, change.since ?? 0),
    totals: change.totals ? { ...overview.totals, ...change.totals } : overview.totals,
    app: change.app ? withSameParts(overview.app, change.app) : overview.app,
    sessions: upsert(overview.sessions, change.sessions),
    agents: upsert(overview.agents, change.agents),
    children: withChildren(overview.children, newAgents),
    items: upsert(overview.items, change.items, (item) => item.status === 'open'),
  }
  return withoutRemoved(next, change)
}

/** Each charge sends all of it again, and what shows only the models or the machines must not render for that. */
function withSameParts(known: AppInfo, app: AppInfo): AppInfo {
  const part = <Name extends keyof AppInfo>(name: Name): AppInfo[Name] =>
    JSON.stringify(known[name]) === JSON.stringify(app[name]) ? known[name] : app[name]
  return { ...app, models: part('models'), machines: part('machines') }
}

function withoutRemoved(
  overview: IndexedOverview,
  { archived = [], deleted = [] }: Pick<Change, 'archived' | 'deleted'>,
): IndexedOverview {
  const leaving = new Set([...archived, ...deleted].filter((id) => overview.sessions.has(id)))
  if (leaving.size === 0) return overview
  const staying = archived.find((id) => id === overview.visitedId)
  const isKept = (id: SessionId): boolean => id === staying || !leaving.has(id)
  const agents = new Map([...overview.agents].filter(([, { sessionId }]) => isKept(sessionId)))
  const sessions = new Map([...overview.sessions].filter(([id]) => isKept(id)))
  const visited = staying && sessions.get(staying)
  if (visited) sessions.set(visited.id, { ...visited, archived: true })
  return {
    ...overview,
    sessions,
    agents,
    children: new Map([...overview.children].filter(([id]) => agents.has(id))),
    items: new Map([...overview.items].filter(([, { sessionId }]) => !leaving.has(sessionId))),
  }
}

export function upsert<Id, T extends { id: Id }>(
  known: ReadonlyMap<Id, T>,
  changed: readonly T[],
  isKept: (value: T) => boolean = () => true,
): ReadonlyMap<Id, T> {
  if (changed.length === 0) return known
  const next = new Map(known)
  for (const value of changed) {
    if (isKept(value)) next.set(value.id, value)
    else next.delete(value.id)
  }
  return next
}

function withChildren(
  children: IndexedOverview['children'],
  agents: readonly Agent[],
): IndexedOverview['children'] {
  if (agents.length === 0) return children
  const next = new Map(children)
  for (const { id, parentId } of agents) {
    if (parentId) next.set(parentId, [...(next.get(parentId) ?? []), id])
  }
  return next
}
