import * as fc from 'fast-check'
import { expect, test } from 'vitest'
import { toolName, toolPrefix } from './names'

test('keeps the names that permission rules are written for', () => {
  expect(toolName(toolPrefix('my.db', ['my.db', 'git']), 'run query', ['run query'])).toBe(
    'mcp__my_db__run_query',
  )
  expect(toolPrefix('a__b', ['a__b', 'c'])).toBe('mcp__a__b__')
  expect(toolPrefix('a_b', ['a.b', 'a_b'])).toBe('mcp__a_b__')
})

test('gives every tool a valid name of its own', async () => {
  const name = fc.string({
    unit: fc.constantFrom('a', '_', '__', '.', '日', 'x'.repeat(70)),
    minLength: 1,
    maxLength: 3,
  })
  await fc.assert(
    fc.property(fc.uniqueArray(name), fc.uniqueArray(name), (servers, tools) => {
      const names = servers.flatMap((server) =>
        tools.map((tool) => toolName(toolPrefix(server, servers), tool, tools)),
      )
      expect(new Set(names).size).toBe(names.length)
      expect(names.filter((each) => !/^[\w-]{1,128}$/.test(each))).toEqual([])
    }),
    { seed: 1, numRuns: 2000 },
  )
})
