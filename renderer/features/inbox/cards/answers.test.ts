import { expect, test } from 'vitest'
import { answerOf, NO_RESPONSE, pick } from './answers'

const one = { question: '', header: '', options: ['Oak', 'Elm'].map((label) => ({ label, description: '' })) }
const many = { ...one, multiSelect: true }

test('a single choice replaces another, and keeps what is typed', () => {
  const response = pick(one, pick(one, { picked: [], typed: 'a young one' }, 'Oak'), 'Elm')
  expect(answerOf(one, response)).toBe('Elm, a young one')
})

test('several choices are listed in their order, and a second pick takes one back', () => {
  const all = { ...pick(many, pick(many, NO_RESPONSE, 'Elm'), 'Oak'), typed: ' Yew ' }
  expect(answerOf(many, all)).toBe('Oak, Elm, Yew')
  expect(answerOf(many, pick(many, all, 'Oak'))).toBe('Elm, Yew')
})

test('spaces are no answer', () => {
  expect(answerOf(one, { picked: [], typed: '  ' })).toBe('')
})
