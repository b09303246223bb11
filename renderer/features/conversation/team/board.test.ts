import { expect, test } from 'vitest'
import { layOutBoard, typedIds } from './board'

const tasks: any[] = [
  { id: '1', subject: 'Read', status: 'completed', owner: 'ada', blockedBy: [] },
  { id: '2', subject: 'Write', status: 'in_progress', owner: 'Ada', blockedBy: ['1'] },
  { id: '3', subject: 'Test', status: 'pending', owner: null, blockedBy: ['1', '2'] },
  { id: '4', subject: 'Tell', status: 'pending', owner: null, blockedBy: ['1'] },
]

test.each([
  ['', ['In progress 2', 'Ready 4', 'Blocked 3 by 2', 'Completed 1']],
  [' ADA wri', ['In progress 2']],
  ['#3', ['Blocked 3 by 2']],
])('the board under the filter %j is %j', (filter, expected) => {
  const lines = layOutBoard(tasks, filter).flatMap(([column, placed]) =>
    placed.map(({ task, blockers }) => [`${column} ${task.id}`, ...blockers].join(' by ')),
  )
  expect(lines).toEqual(expected)
})

test('ids are read however they are typed', () => {
  expect(typedIds(' #3,5 ３、#12 ')).toEqual(['3', '5', '12'])
})
