import { expect, test } from 'vitest'
import { applyChange, indexOverview, withoutVisitedSession, withSnapshot } from './overview'
import { folderOf, liveSessions, pressingItems, subtree } from './queries'

const lead = { id: 'lead', sessionId: 's', parentId: null }
const child = { id: 'child', sessionId: 's', parentId: 'lead', worktree: '/trees/a' }
const denial = { id: 'denial', sessionId: 's', kind: 'denial', status: 'open' }
const prompt = { id: 'prompt', sessionId: 's', kind: 'permission', status: 'open' }
const start = indexOverview({
  seq: 1,
  app: {},
  sessions: [{ id: 's', cwd: '/shop' }],
  agents: [lead, child],
  items: [denial, prompt],
} as any)

function changed(change: object) {
  return applyChange(start, { seq: 2, sessions: [], agents: [], items: [], ...change })
}

test('what a change leaves alone keeps its identity', () => {
  const next = changed({ agents: [{ ...child, state: 'failed' }] })
  expect(next.agents.get('child' as any)?.state).toBe('failed')
  expect(next.agents.get('lead' as any)).toBe(lead)
  for (const part of ['app', 'sessions', 'children', 'items'] as const) expect(next[part]).toBe(start[part])
})

test('a charge leaves the models and the machines as they were', () => {
  const app = (todayUsd: number, state = 'connected') => ({
    models: { a: {} },
    machines: [{ state }],
    spending: { todayUsd },
  })
  const first = changed({ app: app(1) })
  const after = (next: object) =>
    applyChange(first, { sessions: [], agents: [], items: [], app: next } as any).app
  expect(after(app(2))).toEqual(app(2))
  expect(after(app(2)).models).toBe(first.app.models)
  expect(after(app(2)).machines).toBe(first.app.machines)
  expect(after(app(2, 'offline'))).toEqual(app(2, 'offline'))
})

test('new agents join their parent in order, whichever of them is listed first', () => {
  const next = changed({
    agents: [{ id: 'leaf', parentId: 'second' }, { id: 'second', parentId: 'lead' }, child],
  })
  expect(subtree(next, 'lead' as any).map(({ id }) => id)).toEqual(['lead', 'child', 'second', 'leaf'])
})

test('a settled item leaves the overview', () => {
  expect([...changed({ items: [{ ...denial, status: 'retried' }] }).items.keys()]).toEqual(['prompt'])
})

test('a prompt is more pressing than an older denial', () => {
  expect(pressingItems(start, () => true)).toEqual([prompt, denial])
})

test('an agent works in the nearest worktree above it, or else in its session’s folder', () => {
  const next = changed({ agents: [{ id: 'leaf', parentId: 'child' }] })
  expect(folderOf(next, 'leaf' as any)).toBe('/trees/a')
  expect(folderOf(next, 'lead' as any)).toBe('/shop')
})

test('a session that is archived or deleted leaves with its agents and items', () => {
  for (const change of [{ archived: ['s', 'unknown'] }, { deleted: ['s'] }]) {
    const { sessions, agents, children, items } = changed(change)
    expect([...sessions, ...agents, ...children, ...items]).toEqual([])
  }
})

test('a visited session outlasts its archiving and a snapshot, but not the visit', () => {
  const nothing = { seq: 2, sessions: [], agents: [], items: [] }
  const archived = applyChange({ ...start, visitedId: 's' } as any, { ...nothing, archived: ['s'] } as any)
  for (const overview of [archived, withSnapshot(archived, nothing as any)]) {
    expect(subtree(overview, 'lead' as any)).toEqual([lead, child])
    expect([...liveSessions(overview), ...overview.items]).toEqual([])
    expect(withoutVisitedSession(overview).agents.size).toBe(0)
  }
})
