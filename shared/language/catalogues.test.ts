import { globSync, readFileSync } from 'node:fs'
import { expect, test } from 'vitest'
import { KOREAN } from './korean'

const catalogues = import.meta.glob(['./korean/*.ts', '!./korean/index.ts'], { eager: true })

test('each phrase stands in one catalogue, so none overrides another', () => {
  const phrases = Object.values(catalogues)
    .flatMap(Object.values)
    .flatMap((catalogue) => Object.keys(catalogue))
  expect(phrases.sort()).toEqual(Object.keys(KOREAN).sort())
})

test('every phrase is used', () => {
  const source = globSync('{renderer,shared,electron}/**/*.{ts,tsx}')
    .filter((path) => !/language.(korean|codes)|\.test\./.test(path))
    .map((path) => readFileSync(path, 'utf8'))
    .join()
  const isUsed = (phrase) => source.includes(`'${phrase}'`) || source.includes(`"${phrase}"`)
  expect(Object.keys(KOREAN).filter((phrase) => !isUsed(phrase))).toEqual([])
})
