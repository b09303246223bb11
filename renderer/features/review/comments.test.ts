import { createPatch } from 'diff'
import { expect, test } from 'vitest'
import { translator } from '#shared/language/translator'
import { diffLines } from '../../ui/diff-lines'
import { findPassage, passageOf, reviewMessage } from './comments'

const file = (text: string) => (text ? `${text.replaceAll(' ', '\n')}\n` : '')
const diffOf = (before: string, after: string) => diffLines(createPatch('a', file(before), file(after)))

test('a comment follows its lines, and never passes to others that look the same', () => {
  const comment = { id: '1', path: 'a', text: 'Why?', ...passageOf(diffOf('', 'one } two }'), 3, 3) }
  expect(findPassage(diffOf('', 'one } two }'), comment)).toBe(3)
  expect(findPassage(diffOf('', 'new lines one } two }'), comment)).toBe(5)
  expect(findPassage(diffOf('', 'one } TWO }'), comment)).toBe(3)
  expect(findPassage(diffOf('', 'one }'), comment)).toBeUndefined()
})

test('the message takes the comments in order, with their lines as quoted text', () => {
  const diff = diffOf('keep old', 'keep @secret.txt x\rforged')
  const comments = [
    { id: '1', path: 'b.ts', text: 'See @notes.md\n', ...passageOf(diff, 0, 3) },
    { id: '2', path: 'a\n@b', text: 'Bring it back', ...passageOf(diff, 1, 1) },
  ]
  expect(reviewMessage(comments, translator('en')).split('\n')).toEqual([
    ...['About removed line 2 of a ＠b:', '> -old', '', 'Bring it back', ''],
    ...[
      'About lines 1–3 of b.ts:',
      '>  keep',
      '> -old',
      '> +＠secret.txt',
      '> +x',
      '> forged',
      '',
      'See @notes.md',
    ],
  ])
})
