import type { AgentId, SessionId } from '#shared/ids'
import { taskOf, type Agent, type Session } from '#shared/sessions'
import { STATE_LABELS } from '../../../ui/labels'
import { t } from '../../../ui/language'
import { baseName } from '../../../ui/paths'
import { wordFilter } from '../../../ui/word-filter'
import type { IndexedOverview } from '../../../data/overview/overview'
import { liveSessions, shownSessionState, shownStateOf, unloadedCount } from '../../../data/overview/queries'

const GROUPS = ['Needs you', 'Working', 'Offline', 'Ready to review', 'Done'] as const
export type Group = (typeof GROUPS)[number]

const GROUP_LABELS = Object.fromEntries(GROUPS.map((group) => [group, t(group)])) as Record<Group, string>

export interface HeadingRow {
  kind: 'heading'
  id: Group
  count: number
  isFolded: boolean
}

/** A session's row is its lead's. */
export interface AgentRow {
  kind: 'agent'
  id: AgentId
  parentId: AgentId | null
  level: number
  position: number
  siblings: number
  /** Undefined without children. */
  expanded: boolean | undefined
  /** It is one of a group's tries, or an agent below one. */
  isInTries?: boolean
}

/** Stands above the sessions that are tries at one task. */
export interface TriesRow {
  kind: 'tries'
  /** The group's. */
  id: string
}

/** Stands for the finished sessions that are not loaded. */
export interface MoreRow {
  kind: 'more'
  id: 'more'
  count: number
}

export type Row = HeadingRow | TriesRow | AgentRow | MoreRow

export interface TreeView {
  filter: string
  /** The user's overrides. By default every session is expanded unless it has finished. */
  expanded: ReadonlyMap<AgentId, boolean>
  foldedGroups: ReadonlySet<Group>
}

export function groupOf({ state, openDenials, running }: Session, holdsWork = false): Group {
  if (state === 'offline') return 'Offline'
  if (state === 'needs-input' || state === 'failed' || openDenials > 0) return 'Needs you'
  if (running) return 'Working'
  return holdsWork ? 'Ready to review' : 'Done'
}

/** The sessions whose worktrees hold work. */
type Reviews = ReadonlyMap<SessionId, unknown>

/** The tree as the flat list of rows that a reader would see. A folded group still shows the session `keptId`. */
export function layOut(
  overview: IndexedOverview,
  { filter, expanded, foldedGroups }: TreeView,
  reviews: Reviews,
  keptId?: SessionId,
  matches = matcher(filter, reviews)(overview),
): Row[] {
  const isShown = (id: AgentId): boolean => matches?.has(id) ?? true
  const sessions = liveSessions(overview)
    .filter(({ leadId }) => isShown(leadId))
    .sort((a, b) => a.createdAt - b.createdAt)
    .reverse()
  const unloaded = unloadedCount(overview)
  const siblings = sessions.length + (matches ? 0 : unloaded)
  const rows: Row[] = []
  const context = { overview, expanded, isShown }

  const tasks = tasksOf(sessions, reviews)

  let position = 0
  for (const group of GROUPS) {
    const members = tasks.filter((task) => task.group === group)
    const isOver = group === 'Ready to review' || group === 'Done'
    // Live sessions keep their order, or they would trade places under the pointer.
    if (isOver) members.sort((a, b) => b.updatedAt - a.updatedAt)
    members.sort((a, b) => Number(b.pinned) - Number(a.pinned))
    const isFolded = foldedGroups.has(group) && !matches
    const more = group === 'Done' ? unloaded : 0
    const count = members.length + (matches ? 0 : more)
    if (count > 0) rows.push({ kind: 'heading', id: group, count, isFolded })
    const gap: MoreRow[] = more > 0 && !isFolded ? [{ kind: 'more', id: 'more', count: more }] : []
    for (const task of members) {
      // One that was opened by itself lies beyond the pages.
      if (!task.pinned && task.updatedAt < overview.since) rows.push(...gap.splice(0))
      const [first] = task.sessions
      const isInTries = task.sessions.length > 1
      const isHidden = isFolded && !task.sessions.some(({ id }) => id === keptId)
      if (first?.try && isInTries && !isHidden) rows.push({ kind: 'tries', id: first.try.group })
      for (const { leadId: id } of task.sessions) {
        const place = { level: 1, position: ++position, siblings }
        const row = { id, parentId: null, ...place, ...(isInTries && { isInTries }) }
        if (!isHidden) rows.push(...rowsFrom(row, !isOver || matches !== undefined, context))
      }
    }
    rows.push(...gap)
  }
  return rows
}

/** What moves through the tree as one: a session, or all the tries of a group. */
interface Task extends Pick<Session, 'pinned' | 'updatedAt'> {
  sessions: Session[]
  /** The most pressing of its sessions'. */
  group: Group | undefined
}

function tasksOf(all: Session[], reviews: Reviews): Task[] {
  const byTask = new Map<string, Session[]>()
  for (const session of all) {
    const key = taskOf(session)
    byTask.set(key, [...(byTask.get(key) ?? []), session])
  }
  return Array.from(byTask.values(), (sessions) => {
    const groups = sessions.map((session) => groupOf(session, reviews.has(session.id)))
    return {
      sessions: sessions.sort((a, b) => (a.try?.number ?? 0) - (b.try?.number ?? 0)),
      group: GROUPS.find((group) => groups.includes(group)),
      pinned: sessions.some(({ pinned }) => pinned),
      updatedAt: Math.max(...sessions.map(({ updatedAt }) => updatedAt)),
    }
  })
}

/** `layOut` as a store selector. It returns the same array until a change can move a row. */
export function rowSelector(
  view: TreeView,
  reviews: Reviews,
  keptId?: SessionId,
): (overview: IndexedOverview) => Row[] {
  let last: { shape: unknown[]; rows: Row[] } | undefined
  const findMatches = matcher(view.filter, reviews)
  return (overview) => {
    const matches = findMatches(overview)
    const shape: unknown[] = [
      overview.children,
      overview.since,
      overview.totals,
      overview.app.machines,
      ...(matches ?? []),
    ]
    for (const session of liveSessions(overview))
      shape.push(session.id, groupOf(session), session.pinned, session.running || session.updatedAt)
    if (last?.shape.length !== shape.length || last.shape.some((part, index) => part !== shape[index]))
      last = { shape, rows: layOut(overview, view, reviews, keptId, matches) }
    return last.rows
  }
}

/** One session's tree, live or not. */
export function layOutSession(
  overview: IndexedOverview,
  leadId: AgentId,
  expanded: TreeView['expanded'],
): Row[] {
  const lead = { id: leadId, parentId: null, level: 1, position: 1, siblings: 1 }
  return rowsFrom(lead, true, { overview, expanded, isShown: () => true })
}

interface LayoutContext {
  overview: IndexedOverview
  expanded: TreeView['expanded']
  isShown: (id: AgentId) => boolean
}

/** An agent's row, followed by those of its visible descendants. */
function rowsFrom(
  row: Omit<AgentRow, 'kind' | 'expanded'>,
  startsExpanded: boolean,
  context: LayoutContext,
): AgentRow[] {
  const children = (context.overview.children.get(row.id) ?? []).filter(context.isShown)
  const isExpanded = context.expanded.get(row.id) ?? startsExpanded
  const below = (isExpanded ? children : []).flatMap((id, index) =>
    rowsFrom(
      { ...row, id, parentId: row.id, level: row.level + 1, position: index + 1, siblings: children.length },
      true,
      context,
    ),
  )
  return [{ ...row, kind: 'agent', expanded: children.length > 0 ? isExpanded : undefined }, ...below]
}

/**
 * Finds the agents that have every word, themselves or in their session's title, project and machine, and their
 * ancestors. It reads again only those that have changed since. Without a word it gives undefined.
 */
function matcher(filter: string, reviews: Reviews): (overview: IndexedOverview) => Set<AgentId> | undefined {
  if (!filter.trim()) return () => undefined
  const passes = wordFilter(filter)
  const verdicts = new WeakMap<Agent, { session: Session; isMatch: boolean }>()
  return (overview) => {
    const { agents, sessions } = overview
    const matches = new Set<AgentId>()
    for (const agent of agents.values()) {
      const session = sessions.get(agent.sessionId)
      if (!session) continue
      if (verdicts.get(agent)?.session !== session)
        verdicts.set(agent, { session, isMatch: passes(searchText(overview, agent, session, reviews)) })
      let id: AgentId | null | undefined = verdicts.get(agent)?.isMatch ? agent.id : null
      for (; id && !matches.has(id); id = agents.get(id)?.parentId) matches.add(id)
    }
    return matches
  }
}

/** The first agent that has the filter's words itself, and is not just above one that has. */
export function firstMatch(
  overview: IndexedOverview,
  rows: readonly Row[],
  filter: string,
  reviews: Reviews,
): AgentId | undefined {
  const passes = wordFilter(filter)
  return rows
    .filter((row) => row.kind === 'agent')
    .find(({ id }) => {
      const agent = overview.agents.get(id)
      const session = agent && overview.sessions.get(agent.sessionId)
      return session && passes(searchText(overview, agent, session, reviews))
    })?.id
}

function searchText(overview: IndexedOverview, agent: Agent, session: Session, reviews: Reviews): string {
  const group = groupOf(session, reviews.has(session.id))
  const state = agent.parentId ? shownStateOf(overview, agent) : shownSessionState(session)
  const own = [
    agent.type,
    agent.name,
    agent.kind === 'subagent' ? '' : agent.kind,
    agent.description,
    agent.parentId ? agent.state : session.state,
    STATE_LABELS[state],
    agent.openDenials > 0 ? 'denied' : '',
    !agent.parentId && session.unread ? `unread ${t('Unread')}` : '',
    agent.parentId ? '' : `${group} ${GROUP_LABELS[group]}`,
  ]
  return [session.title, baseName(session.project), session.machine, ...own].join('\n')
}
