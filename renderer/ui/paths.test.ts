import { expect, test } from 'vitest'
import { shortPath } from './paths'

test.each([
  ['/home/ana/shop/.claude/a.md', '.claude/a.md'],
  ['/home/ana/shop', '~/shop'],
  ['/home/ana/shop2/a.md', '~/shop2/a.md'],
  ['/home/anabel/a.md', '/home/anabel/a.md'],
])('%s is shown as %s', (path, shown) => {
  expect(shortPath(path, '/home/ana/shop', '/home/ana')).toBe(shown)
})
