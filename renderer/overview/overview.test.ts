import { expect, test } from 'vitest'
import { applyChange, indexOverview } from './overview'
import { folderOf, pressingItems, subtree } from './queries'

const lead = { id: 'lead', sessionId: 's', parentId: null }
const child = { id: 'child', sessionId: 's', parentId: 'lead', worktree: '/trees/a' }
const denial = { id: 'denial', kind: 'denial', status: 'open' }
const prompt = { id: 'prompt', kind: 'permission', status: 'open' }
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
