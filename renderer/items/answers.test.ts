import { expect, test } from 'vitest'
import { answerOf, NO_RESPONSE, pick, write } from './answers'

const one = { question: '', header: '', options: ['Oak', 'Elm'].map((label) => ({ label, description: '' })) }
const many = { ...one, multiSelect: true }

test('with a single choice, the later of picking and typing counts', () => {
  const typed = write(one, pick(one, NO_RESPONSE, 'Oak'), 'Yew')
  expect(answerOf(one, typed)).toBe('Yew')
  expect(answerOf(one, pick(one, typed, 'Elm'))).toBe('Elm')
})

test('several choices are listed in their order, and a second pick takes one back', () => {
  const all = write(many, pick(many, pick(many, NO_RESPONSE, 'Elm'), 'Oak'), ' Yew ')
  expect(answerOf(many, all)).toBe('Oak, Elm, Yew')
  expect(answerOf(many, pick(many, all, 'Oak'))).toBe('Elm, Yew')
})

test('spaces are no answer', () => {
  expect(answerOf(one, write(one, NO_RESPONSE, '  '))).toBe('')
})
