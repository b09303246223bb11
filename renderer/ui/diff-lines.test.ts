import { createPatch } from 'diff'
import { expect, test } from 'vitest'
import { diffLines, sideBySide } from './diff-lines'

function shown(before: string, after: string) {
  const lines = diffLines(createPatch('a', before, after, '', '', { context: 1 }))
  return lines.map(({ kind, number, text }) => `${kind} ${number ?? '-'} ${text}`)
}

test.each(['\n', '\r\n'])('lines are numbered across hunks, with %j line ends', (end) => {
  const file = (text: string) => [...text].map((line) => line + end).join('')
  expect(shown(file('abcdefg'), file('bcdefGH'))).toEqual([
    'removed 1 a',
    'context 1 b',
    'note - ⋯',
    'context 5 f',
    'removed 7 g',
    'added 6 G',
    'added 7 H',
  ])
})

test('a line that looks like a header is still a change', () => {
  expect(shown('-- a\n', '++ b\n')).toEqual(['removed 1 -- a', 'added 1 ++ b'])
})

test('text that is no patch is shown as it is', () => {
  expect(diffLines('Too large to show.')).toEqual([{ kind: 'note', text: 'Too large to show.' }])
})

test('side by side, removed lines face the added ones, and a remark stays on its side', () => {
  const lines = diffLines(createPatch('a', 'a\nb\nc\nd', 'a\nc\nD\nE\n'))
  expect(sideBySide(lines).map((row) => row.map((index) => lines[index]?.text ?? '').join('|'))).toEqual([
    'a|a',
    'b|',
    'c|c',
    'd|D',
    'No newline at end of file|E',
  ])
})
