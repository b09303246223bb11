import { expect, test } from 'vitest'
import { gateFolders } from '#testing/gate'

const gate = await gateFolders([
  'project/app/a.txt',
  'project/app/.env',
  'project/vendor/.git/HEAD',
  'project/vendor/lib/b',
])
const verdictIn = (cwd: unknown, command: string, setup = {}) =>
  gate.verdict({ name: 'Bash', input: { command, cwd } }, setup)

test('paths are judged from where the command starts, and rules from the working folder', async () => {
  const setup = { deny: ['Read(./app/.env)'] }
  expect(await verdictIn('app', 'cat .env', setup)).toBe('deny')
  expect(await verdictIn('app', 'cat ../README.md', setup)).toBe('allow')
  expect(await verdictIn('.', 'cat ../README.md', setup)).toBe('ask')
  expect(await verdictIn(gate.home, 'cat notes.txt')).toBe('ask')
  expect(await verdictIn(7, 'ls')).not.toBe('allow')
})

test('git needs no approval in a subfolder, unless that is or may become another repository', async () => {
  expect(await verdictIn('app', 'git status')).toBe('allow')
  expect(await verdictIn('vendor/lib', 'git status')).toBe('ask')
  expect(await verdictIn('app', 'cp a.txt HEAD && git status', { mode: 'acceptEdits' })).toBe('ask')
})
