import { expect, test } from 'vitest'
import { EMPTY_FORM, folderPath, recentFolders, toNewSession } from './form'

test.each([
  ['~', '/home/ana'],
  [' ~/shop\n', '/home/ana/shop'],
  ['"/srv/my shop"', '/srv/my shop'],
  ['~bo/shop', '~bo/shop'],
])('the typed folder %j is %s', (typed, path) => {
  expect(folderPath(typed, '/home/ana')).toBe(path)
})

test('options that the user left alone are not sent', () => {
  const session = toNewSession({ ...EMPTY_FORM, prompt: 'Go', name: ' ' }, '/shop')
  expect(JSON.stringify(session)).toBe('{"prompt":"Go","cwd":"/shop"}')
})

test('recent folders come once each, newest first', () => {
  expect(recentFolders(['/a', '/b', '/a', '/c'].map((project): any => ({ project })))).toEqual([
    '/c',
    '/a',
    '/b',
  ])
})
