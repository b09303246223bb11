import { expect, test } from 'vitest'
import { teamPhrase } from './team-calls'

test.each([
  ['SendMessage', { to: 'ada', message: 'Look here' }, 'Message to ada', 'Look here'],
  ['TaskCreate', { subject: 'Audit', owner: 'ada' }, 'Add task', 'Audit · for ada'],
  ['TaskUpdate', { taskId: '#3', status: 'in_progress' }, 'Start task #3', ''],
  [
    'TaskUpdate',
    { taskId: 3, owner: '', addBlockedBy: [1, '2'] },
    'Update task #3',
    'no owner · blocked by #1, #2',
  ],
  ['TaskGet', { taskId: 3 }, 'Read task #3', ''],
])('%s with %j reads "%s"', (name, input, action, subject) => {
  expect(teamPhrase({ name, input })).toMatchObject({ action, subject })
})

test('a malformed change is left to be shown as it came', () => {
  expect(teamPhrase({ name: 'TaskUpdate', input: { taskId: 3, status: 'done' } })).toBeUndefined()
})
