import { expect, test } from 'vitest'
import { KOREAN } from './korean'
import { chooseLanguage, translator } from './translator'

test.each([
  [['ko-KR', 'en-US'], 'ko'],
  [['de', 'KO_kr'], 'ko'],
  [['en-GB', 'ko'], 'en'],
  [['kok-IN'], 'en'],
  [[], 'en'],
])('the languages %j give %s', (preferred, language) => {
  expect(chooseLanguage(preferred)).toBe(language)
})

test('English has a singular, and Korean has none', () => {
  const agents = (language, count) => translator(language)('{{count}} agents', { count, one: '1 agent' })
  expect([agents('en', 1), agents('en', 2), agents('ko', 1)]).toEqual(['1 agent', '2 agents', '에이전트 1개'])
})

test('a value stays text', () => {
  const count = '<b>$t(Cancel) {{count}} $& $1</b>'
  expect(translator('en')('{{count}} agents', { count })).toBe(`${count} agents`)
})

test('every Korean phrase has the gaps of its English', () => {
  const gaps = (text) => [...new Set(text.match(/{{\w+}}/g))].sort()
  for (const [english, korean] of Object.entries(KOREAN)) expect(gaps(korean), english).toEqual(gaps(english))
})
