import { globSync, readFileSync } from 'node:fs'
import { expect, test } from 'vitest'
import { coded, firstFew, joined, verbatim, word } from './coded'
import { ENGLISH_CODES, KOREAN_CODES } from './codes/index'

const KOREAN = { locale: 'ko', templates: KOREAN_CODES }
const codes = Object.keys(ENGLISH_CODES).filter((code) => code !== 'text')
// Korean has no plural, so it needs no singular forms.
const translated = codes.filter((code) => !code.endsWith('_one'))
const gapsOf = (template) => [...new Set(template.match(/{{\w+}}/g))].sort().join()

test('each code stands in one catalogue, so none overrides another', () => {
  const catalogues = import.meta.glob(['./codes/*.ts', '!./codes/index.ts'], { eager: true })
  const all = Object.values(catalogues).flatMap(({ EN }) => Object.keys(EN))
  expect(all.sort()).toEqual(codes.toSorted())
})

test('each code has the same gaps in both languages', () => {
  expect(translated.filter((code) => gapsOf(ENGLISH_CODES[code]) !== gapsOf(KOREAN_CODES[code]))).toEqual([])
})

test('each code that has English words has Korean ones', () => {
  const hasWords = (code) => /[a-z]+ [a-z]+/i.test(ENGLISH_CODES[code].replace(/{{\w+}}/g, ''))
  expect(
    translated.filter((code) => hasWords(code) && !/\p{Script=Hangul}/u.test(KOREAN_CODES[code])),
  ).toEqual([])
})

test('each code is used', () => {
  const source = globSync('{renderer,shared,electron}/**/*.{ts,tsx}')
    .filter((path) => !/language.codes|\.test\./.test(path))
    .map((path) => readFileSync(path, 'utf8'))
    .join()
  // A code such as `pause.${cause}` counts if its last part is a string or a key somewhere.
  const isBuilt = (code) => {
    const dot = code.lastIndexOf('.') + 1
    const name = code.slice(dot)
    return source.includes(`\`${code.slice(0, dot)}\${`) && new RegExp(`'${name}'|\\b${name}:`).test(source)
  }
  const isUsed = (code) => source.includes(`'${code}'`) || isBuilt(code)
  expect(codes.filter((code) => !isUsed(code.replace(/_one$/, '')))).toEqual([])
})

test('values are worded in the language of the code around them, and are never templates', () => {
  const paths = firstFew(['{{branch}}', '$&', 'c'], 2)
  const refusal = coded('worktree.unchanged', { cause: coded('merge.conflict', { branch: 'main', paths }) })
  expect(word(refusal)).toBe(
    'Nothing was changed. The work conflicts with main in {{branch}}, $& and 1 more.',
  )
  expect(word(refusal, KOREAN)).toBe(
    '아무것도 바꾸지 않았습니다. {{branch}}, $& 및 그 외 1개에서 main 브랜치와 충돌합니다.',
  )
})

test('thousands of parts can be joined', () => {
  const parts = Array.from({ length: 20_000 }, (_, index) => String(index))
  expect(word(joined(parts.map(verbatim), ';'))).toBe(parts.join(';'))
})
