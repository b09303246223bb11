import { expect, test } from 'vitest'
import { scorer, termsOf } from './matching'

const login = termsOf('로그인 오류 수정', 'Café', 'C++ (api)')

test.each([
  'ㄹ',
  '로',
  '록',
  '로그',
  '로긍',
  '로그이',
  '로그인',
  'ㄹㄱㅇ',
  'ㅇㄹ 수정',
  '오류'.normalize('NFD'),
  ' CAFE  수정 ',
  'ｃａｆé',
  'c++ (',
  '',
])('%j finds the session', (typed) => {
  expect(scorer(typed)(login)).toBeGreaterThan(0)
})

test.each(['로고', 'ㄹㅅㅇ', '수정 billing', '.*'])('%j does not', (typed) => {
  expect(scorer(typed)(login)).toBe(0)
})

test('the whole name beats its start, which beats a word in it, which beats the context', () => {
  const entries = [termsOf('Usage'), termsOf('Usage report'), termsOf('Fix usage'), termsOf('Fix', 'usage')]
  expect(entries.map(scorer('usage'))).toEqual([4, 3, 2, 1])
})
