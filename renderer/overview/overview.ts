import type { AgentId, ItemId, SessionId } from '#shared/ids'
import type { Item } from '#shared/inbox'
import type { AppInfo, Change, Overview } from '#shared/protocol'
import type { Agent, Session } from '#shared/sessions'

/** The overview by id. Whatever a change leaves alone keeps its identity, so that its row does not render. */
export interface IndexedOverview {
  seq: number
  app: AppInfo
  sessions: ReadonlyMap<SessionId, Session>
  agents: ReadonlyMap<AgentId, Agent>
  /** Oldest first. */
  children: ReadonlyMap<AgentId, readonly AgentId[]>
  /** The open ones, oldest first. */
  items: ReadonlyMap<ItemId, Item>
}

export function indexOverview(overview: Overview): IndexedOverview {
  const { seq, app } = overview
  const empty = { seq, app, sessions: new Map(), agents: new Map(), children: new Map(), items: new Map() }
  return applyChange(empty, overview)
}

export function applyChange(overview: IndexedOverview, change: Change): IndexedOverview {
  const newAgents = change.agents.filter(({ id }) => !overview.agents.has(id))
  return {
    seq: change.seq,
    app: change.app ?? overview.app,
    sessions: upsert(overview.sessions, change.sessions),
    agents: upsert(overview.agents, change.agents),
    children: adopt(overview.children, newAgents),
    items: upsert(overview.items, change.items, (item) => item.status === 'open'),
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

function adopt(children: IndexedOverview['children'], agents: readonly Agent[]): IndexedOverview['children'] {
  if (agents.length === 0) return children
  const next = new Map(children)
  for (const { id, parentId } of agents) {
    if (parentId) next.set(parentId, [...(next.get(parentId) ?? []), id])
  }
  return next
}
