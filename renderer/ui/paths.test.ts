import { expect, test } from 'vitest'
import { shortPath, typedPath } from './paths'

test.each([
  ['/home/ana/shop/.claude/a.md', '.claude/a.md'],
  ['/home/ana/shop', '~/shop'],
  ['/home/ana/shop2/a.md', '~/shop2/a.md'],
  ['/home/anabel/a.md', '/home/anabel/a.md'],
])('%s is shown as %s', (path, shown) => {
  expect(shortPath(path, '/home/ana/shop', '/home/ana')).toBe(shown)
})

test.each([
  ['~', '/home/ana'],
  [' ~/shop\n', '/home/ana/shop'],
  ['"/srv/my shop"', '/srv/my shop'],
  ['~bo/shop', '~bo/shop'],
])('the typed folder %j is %s', (typed, path) => {
  expect(typedPath(typed, '/home/ana')).toBe(path)
})
