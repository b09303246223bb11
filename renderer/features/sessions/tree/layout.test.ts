import { expect, test } from 'vitest'
import { applyChange, indexOverview } from '../../../data/overview/overview'
import { moveFor } from './keyboard'
import { groupOf, layOut, rowSelector } from './layout'

function session(id: string, fields: object) {
  return {
    id,
    leadId: id,
    title: id,
    project: '/code/shop',
    state: 'completed',
    running: false,
    openDenials: 0,
    pinned: false,
    ...fields,
  }
}

function agent(id: string, sessionId: string, parentId: string | null, fields = {}) {
  return { id, sessionId, parentId, type: id, description: '', state: 'completed', openDenials: 0, ...fields }
}

const sessions = [
  session('old', { updatedAt: 9 }),
  session('audit', { state: 'working', running: true, project: '/code/계정' }),
  session('push', { state: 'needs-input', running: true }),
  session('new', { updatedAt: 5 }),
]
const overview = indexOverview({
  app: { machines: [] },
  sessions,
  agents: [
    ...sessions.map(({ id }) => agent(id, id, null)),
    agent('explore', 'old', 'old'),
    agent('security', 'audit', 'audit'),
    agent('runner', 'audit', 'security', { state: 'working', openDenials: 1 }),
    agent('docs', 'audit', 'audit'),
  ],
  items: [],
} as any)

function rows(filter = '', expanded = {}, reviewed: string[] = [], folded: string[] = [], keptId?) {
  return layOut(
    overview,
    { filter, expanded: new Map(Object.entries(expanded)) as any, foldedGroups: new Set(folded as any) },
    new Map(reviewed.map((id) => [id as any, {}])),
    keptId,
  )
}

function outline(...view: Parameters<typeof rows>) {
  return rows(...view).map((row) =>
    row.kind === 'heading' ? row.id : `${row.level} ${row.id} ${row.position}/${row.siblings}`,
  )
}

test('tries stay together, in order, where the most pressing of them belongs', () => {
  const all = [
    session('one', { try: { group: 'g', number: 1 } }),
    session('alone', {}),
    session('two', { try: { group: 'g', number: 2 }, running: true }),
  ]
  const agents = all.map(({ id }) => agent(id, id, null))
  const view = { filter: '', expanded: new Map(), foldedGroups: new Set<never>() }
  const laidOut = layOut(
    indexOverview({ ...overview, sessions: all, agents, items: [] } as any),
    view,
    new Map(),
  )
  expect(laidOut.map(({ id }) => id)).toEqual(['Working', 'g', 'one', 'two', 'Done', 'alone'])
})

test.each([
  [{ state: 'working', running: true, openDenials: 1 }, 'Needs you'],
  [{ state: 'failed' }, 'Needs you'],
  [{ state: 'waiting', running: true }, 'Working'],
  [{ state: 'stopped' }, 'Done'],
])('a session that is %j belongs under %s', (fields, group) => {
  expect(groupOf(session('s', fields) as any)).toBe(group)
})

test('groups come by urgency, with done sessions folded and last changed first', () => {
  expect(outline()).toEqual([
    'Needs you',
    '1 push 1/4',
    'Working',
    '1 audit 2/4',
    '2 security 1/2',
    '3 runner 1/1',
    '2 docs 2/2',
    'Done',
    '1 old 3/4',
    '1 new 4/4',
  ])
})

test('a folded group keeps its heading, the selected session and what a filter finds', () => {
  expect(outline('', {}, [], ['Working', 'Done'], 'new').slice(2)).toEqual(['Working', 'Done', '1 new 4/4'])
  expect(outline('old', {}, [], ['Done'])).toContain('1 old 1/1')
})

test('only a finished session is ready to review', () => {
  expect(outline('', { audit: false }, ['audit', 'new']).slice(2)).toEqual([
    'Working',
    '1 audit 2/4',
    'Ready to review',
    '1 new 3/4',
    'Done',
    '1 old 4/4',
  ])
})

test('progress keeps the rows, and a new agent, a pin or an ending lays them out again', () => {
  const select = rowSelector({ filter: '', expanded: new Map(), foldedGroups: new Set() }, new Map())
  const after = (change: object) =>
    select(applyChange(overview, { sessions: [], agents: [], items: [], ...change } as any))
  const ids = (change: object) => after(change).map(({ id }) => id)
  expect(after({})).toBe(
    after({ sessions: [{ ...sessions[1], updatedAt: 99 }], agents: [agent('docs', 'audit', 'audit')] }),
  )
  expect(ids({ sessions: [{ ...sessions[3], pinned: true }] }).slice(-2)).toEqual(['new', 'old'])
  expect(ids({ sessions: [{ ...sessions[1], running: false }] })).not.toContain('Working')
  expect(ids({ agents: [agent('late', 'audit', 'audit')] })).toContain('late')
})

test('under a filter, the rows stay until a change makes or unmakes a match', () => {
  const select = rowSelector({ filter: 'renamed', expanded: new Map(), foldedGroups: new Set() }, new Map())
  const after = (changed: object) =>
    select(
      applyChange(overview, { sessions: [{ ...sessions[3], ...changed }], agents: [], items: [] } as any),
    )
  expect(after({})).toEqual([])
  const found = after({ title: 'Renamed' })
  expect(found.map(({ id }) => id)).toEqual(['Done', 'new'])
  expect(after({ title: 'Renamed again' })).toBe(found)
  expect(after({})).toEqual([])
})

test('the filter finds an agent by the state that its row shows', () => {
  const agents = [
    agent('mate', 'audit', 'audit', { kind: 'teammate' }),
    agent('again', 'audit', 'audit', { retryOf: 'docs' }),
  ]
  const changed = applyChange(overview, { sessions: [], agents, items: [] } as any)
  const found = (filter: string) =>
    layOut(changed, { filter, expanded: new Map(), foldedGroups: new Set() }, new Map()).map(({ id }) => id)
  expect(found('idle')).toEqual(['Working', 'audit', 'mate'])
  expect(found('retried')).toEqual(['Working', 'audit', 'docs'])
})

test('the user’s folding overrides the default either way', () => {
  const ids = rows('', { security: false, old: true }).map(({ id }) => id)
  expect(ids).toContain('explore')
  expect(ids).not.toContain('runner')
})

test.each([
  ['  EXPLORE ', ['Done', '1 old 1/1', '2 explore 1/1']],
  ['needs input', ['Needs you', '1 push 1/1']],
  [`denied ${'계정'.normalize('NFD')}`, ['Working', '1 audit 1/1', '2 security 1/1', '3 runner 1/1']],
  ['needs you', ['Needs you', '1 push 1/1']],
  ['done new', ['Done', '1 new 1/1']],
  ['code', []],
])('the filter %j keeps its matches and their ancestors', (filter, expected) => {
  expect(outline(filter)).toEqual(expected)
})

test.each([
  ['arrowdown', 'docs', 'select old'],
  ['arrowdown', 'new', 'select new'],
  ['arrowdown', null, 'select push'],
  ['arrowup', 'audit', 'select push'],
  ['k', 'audit', undefined],
  ['pagedown', 'push', 'select new'],
  ['arrowright', 'old', 'expand old'],
  ['arrowright', 'audit', 'select security'],
  ['arrowright', 'docs', undefined],
  ['arrowleft', 'security', 'collapse security'],
  ['arrowleft', 'docs', 'select audit'],
  ['arrowleft', 'old', undefined],
  ['ctrl+j', 'old', undefined],
])('%s on %s does: %s', (chord, selected, expected) => {
  const move = moveFor(
    chord,
    rows().filter((row) => row.kind === 'agent'),
    selected as any,
  )
  expect(move && `${move.act} ${move.id}`).toBe(expected)
})
