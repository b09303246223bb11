import { expect, test } from 'vitest'
import { answerFrom } from './ask'

test.each([
  ['2', ['Oak', 'Elm'], 'Elm'],
  ['1, 2', ['Oak', 'Elm'], 'Oak, Elm'],
  ['2 oaks', ['Oak', 'Elm'], '2 oaks'],
  ['3', ['1', '3', '5'], '3'],
])('%j, typed under %j, answers %j', (line, labels, answer) => {
  expect(answerFrom(line, { options: labels.map((label) => ({ label, description: '' })) })).toBe(answer)
})
