import { expect, test } from 'vitest'
import { coalesce } from './coalesce'

test('callers that come during a read share the next one, and so see what changed before they asked', async () => {
  let content = 'old'
  let reads = 0
  const read = coalesce(async (name: string) => `${name} ${content} ${++reads}`)

  const first = read('a')
  content = 'new'
  const later = [read('a'), read('a'), read('b')]
  expect(await Promise.all([first, ...later])).toEqual(['a old 1', 'a new 3', 'a new 3', 'b new 2'])
  expect(await read('a')).toBe('a new 4')
})

test('a read that fails does not fail the next', async () => {
  const outcomes = [() => Promise.reject(new Error('gone')), () => Promise.resolve('back')]
  const read = coalesce(() => outcomes.shift()!())
  const [first, second] = [read(), read()]
  await expect(first).rejects.toThrow('gone')
  expect(await second).toBe('back')
})
