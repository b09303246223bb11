import { expect, test } from 'vitest'
import { parseCommand } from './slash-commands'

test('a mistyped command is still a command, and a path or a comment is none', () => {
  for (const name of ['help?', '?', 'model=opus', 'clear.', 'plugin:skill', '배포', '🚀ship', 'constructor'])
    expect(parseCommand(` /${name}\tnow `)).toEqual({ name, args: 'now' })
  for (const text of ['/usr/bin is full', '// why', '/* why */', '/ 2', 'see /clear'])
    expect(parseCommand(text)).toBeUndefined()
  expect(parseCommand('/team/deploy now', [{ name: 'team/deploy' }])?.args).toBe('now')
})

test('a built-in command is known in any letter case or width, with its lines kept', () => {
  for (const name of ['fork', 'Fork', 'ｆｏｒｋ'])
    expect(parseCommand(`/${name}\r\none\ntwo\n`)).toEqual({ name, args: 'one\ntwo', builtIn: 'fork' })
  expect(parseCommand('/forks')?.builtIn).toBeUndefined()
})
