import { expect, test } from 'vitest'
import { parseCommand } from './composer'

test('a mistyped command is still a command, and a path or a comment is none', () => {
  for (const name of ['help?', '?', 'model=opus', 'clear.', 'plugin:skill', '배포'])
    expect(parseCommand(` /${name}\tnow `)).toEqual({ name, args: 'now' })
  for (const text of ['/usr/bin is full', '// why', '/* why */', '/ 2', 'see /clear'])
    expect(parseCommand(text)).toBeUndefined()
})
