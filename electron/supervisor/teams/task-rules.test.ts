import { expect, test } from 'vitest'
import type { Task, TaskChange } from '#shared/teams'
import { changedTasks } from './task-rules'

function task(id: string, fields: Partial<Task> = {}): Task {
  return {
    id,
    subject: id,
    description: '',
    activeForm: null,
    status: 'pending',
    owner: null,
    blockedBy: [],
    metadata: {},
    updatedAt: 0,
    ...fields,
  }
}

const tasks = [
  task('free'),
  task('taken', { owner: 'ada', status: 'in_progress' }),
  task('blocked', { blockedBy: ['taken'] }),
  task('later', { blockedBy: ['blocked'] }),
  task('done', { owner: 'ada', status: 'completed' }),
  task('gone', { status: 'deleted' }),
  task('unblocked', { blockedBy: ['done', 'gone'] }),
]
const claim = { status: 'in_progress' } as const

test.each<[string | null, TaskChange, Partial<Task>]>([
  ['bob', { taskId: 'free', ...claim }, { owner: 'bob', status: 'in_progress' }],
  ['bob', { taskId: 'free', owner: 'bob' }, { owner: 'bob', status: 'pending' }],
  ['bob', { taskId: 'unblocked', ...claim }, { owner: 'bob' }],
  ['ada', { taskId: 'taken', status: 'completed' }, { owner: 'ada', status: 'completed' }],
  ['ada', { taskId: 'taken', owner: '' }, { owner: null, status: 'pending' }],
  [
    'bob',
    { taskId: 'taken', subject: 'Clearer' },
    { owner: 'ada', status: 'in_progress', subject: 'Clearer' },
  ],
  ['lead', { taskId: 'taken', owner: 'bob' }, { owner: 'bob', status: 'pending' }],
  ['lead', { taskId: 'blocked', owner: 'bob' }, { owner: 'bob' }],
  ['lead', { taskId: 'blocked', owner: 'lead' }, { owner: 'lead', status: 'pending' }],
  ['bob', { taskId: 'free', owner: 'bob', addBlockedBy: ['taken'] }, { owner: 'bob', status: 'pending' }],
  ['lead', { taskId: 'blocked', removeBlockedBy: ['taken'], ...claim }, { blockedBy: [], owner: 'lead' }],
  [null, { taskId: 'unblocked', removeBlockedBy: ['gone'] }, { blockedBy: ['done'] }],
  [null, { taskId: 'done', status: 'pending' }, { status: 'pending' }],
])('%s may do %j', (actor, change, expected) => {
  expect(changedTasks(tasks, change, actor)[0]).toMatchObject(expected)
})

test.each<[string | null, TaskChange, RegExp]>([
  ['bob', { taskId: 'taken', ...claim }, /belongs to ada/],
  ['bob', { taskId: 'taken', owner: 'bob' }, /belongs to ada/],
  ['bob', { taskId: 'taken', status: 'completed' }, /belongs to ada/],
  ['lead', { taskId: 'taken', ...claim }, /belongs to ada/],
  ['bob', { taskId: 'blocked', ...claim }, /blocked by #taken/],
  ['bob', { taskId: 'blocked', owner: 'bob' }, /blocked by #taken/],
  ['lead', { taskId: 'blocked', status: 'completed' }, /blocked by/],
  ['lead', { taskId: 'blocked', owner: 'lead', ...claim }, /blocked by #taken/],
  ['bob', { taskId: 'blocked', removeBlockedBy: ['taken'] }, /Only the lead or the user/],
  [null, { taskId: 'later', removeBlockedBy: ['taken'] }, /does not wait for #taken/],
  ['ada', { taskId: 'done', ...claim }, /already completed/],
  ['bob', { taskId: 'gone', ...claim }, /no task #gone/],
  ['lead', { taskId: 'free', addBlockedBy: ['free'] }, /wait for itself/],
  ['lead', { taskId: 'taken', addBlockedBy: ['later'] }, /wait for itself/],
  [null, { taskId: 'later', addBlocks: ['taken'] }, /wait for itself/],
])('%s may not do %j', (actor, change, why) => {
  expect(() => changedTasks(tasks, change, actor)).toThrow(why)
})
