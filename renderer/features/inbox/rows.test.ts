import { expect, test } from 'vitest'
import { groupsOf } from './cards/groups'
import { locate, rowsOf, selectionOf, successorOf } from './rows'

const capabilities = { replay: true }
const sessions = new Map([
  ['shop', { repository: '/shop', capabilities }],
  ['shop again', { repository: '/shop', capabilities }],
  ['blog', { repository: '/blog', capabilities }],
])

function denial(id: string, changes = {}) {
  const call = { tool: 'Bash', input: { command: 'npm test' }, grants: ['Bash(npm test *)'], diff: null }
  return {
    id,
    type: 'denial',
    kind: 'denial',
    cause: 'background',
    why: { code: 'text' },
    sessionId: 'shop',
    machine: null,
    createdAt: 1,
    ...call,
    ...changes,
  }
}

function groups(...items: { id: string }[]) {
  return groupsOf({ sessions, items: new Map(items.map((item) => [item.id, item])) } as any)
}

function expandedRows(...items: { id: string }[]) {
  return rowsOf(groups(...items), new Set(groups(...items).keys()))
}

test('items are alike within one repository, kind and cause, and an edit only to the same edit', () => {
  const edit = { tool: 'Edit', input: { file_path: 'a' }, grants: ['Edit(a)'] }
  const grouped = groups(
    denial('first'),
    denial('same rule', { input: { command: 'npm test -- tax' }, sessionId: 'shop again' }),
    denial('other project', { sessionId: 'blog', createdAt: 0 }),
    denial('prompt', { type: 'permission', kind: 'permission', cause: null }),
    denial('by mode', { cause: 'mode' }),
    denial('no rule', { grants: [], input: { command: 'x', description: 'One' } }),
    denial('reworded', { grants: [], input: { command: 'x', description: 'Two' } }),
    denial('other command', { grants: [], input: { command: 'y' } }),
    denial('edit', { ...edit, diff: '+a' }),
    denial('other edit', { ...edit, diff: '+b' }),
  )
  expect([...grouped.values()].map((items) => items.map(({ id }) => id).join(' + '))).toEqual([
    'other project',
    'first + same rule',
    'prompt',
    'by mode',
    'no rule + reworded',
    'other command',
    'edit',
    'other edit',
  ])
})

test('when a group of two loses a member, the other is neither lost nor skipped', () => {
  const other = denial('other', { sessionId: 'blog' })
  const [, first, second] = expandedRows(denial('a'), denial('b'), other).map(selectionOf)
  const rows = expandedRows(denial('b'), other)
  expect(locate(rows, second!)).toMatchObject({ index: 0, items: [{ id: 'b' }] })
  expect(locate(rows, first!)).toBeUndefined()
  expect(successorOf(rows, first!, 1)).toBe(0)
})

test('the same path, pause or budget on another machine is another group', () => {
  for (const alike of [
    {},
    { type: 'pause', input: { cause: 'billing' } },
    { type: 'limit', input: { limit: 'day' } },
  ]) {
    const grouped = groups(
      denial('a', alike),
      denial('b', alike),
      denial('c', { ...alike, machine: 'build' }),
    )
    expect([...grouped.values()].map((items) => items.map(({ id }) => id))).toEqual([['a', 'b'], ['c']])
  }
})
