import { dirname } from 'node:path'
import { expect, test } from 'vitest'
import { configFolders } from '#testing/config-folders'
import { loadMemory } from './memory'

test.each([
  ['user', 'home/.claude/agent-memory/a'],
  ['project', 'repo/.claude/agent-memory/a'],
  ['local', 'repo/.claude/agent-memory-local/a'],
])('%s memory is in %s', async (memory, folder) => {
  const { at, write, load } = await configFolders()
  const profile = await load({ trust: [] })
  expect(await loadMemory({ name: 'a' }, profile)).toBeUndefined()
  expect(await loadMemory({ name: 'a', memory }, profile)).toEqual({ folder: at(folder), text: '' })
  await write({ [`${folder}/MEMORY.md`]: 'Notes\r\n' })
  expect(await loadMemory({ name: 'a', memory }, profile)).toEqual({ folder: at(folder), text: 'Notes' })
})

test.each([
  ['200 lines', 'x\n'.repeat(300), Array(200).fill('x').join('\n')],
  ['25 KB, between characters', '語'.repeat(10_000), '語'.repeat(8533)],
])('it is cut at %s, and says so', async (_, content, kept) => {
  const { load } = await configFolders({ 'home/.claude/agent-memory/a/MEMORY.md': content })
  const { text } = await loadMemory({ name: 'a', memory: 'user' }, await load())
  expect(text.split('\n\n')).toEqual([kept, expect.stringContaining('is cut here')])
})

test.each(['..', '.', '../../x', '/etc', 'a\\..\\b', 'kit:a'])(
  'the name %j stays in its folder',
  async (name) => {
    const { at, load } = await configFolders()
    const { folder } = await loadMemory({ name, memory: 'user' }, await load())
    expect(dirname(folder)).toBe(at('home/.claude/agent-memory'))
  },
)

test('a linked memory folder waits for trust', async () => {
  const { link, load } = await configFolders({ 'private/MEMORY.md': 'Private' })
  await link('repo/.claude/agent-memory/a', 'private')
  const definition = { name: 'a', memory: 'project' }
  expect(await loadMemory(definition, await load({ trust: [] }))).toBeUndefined()
  expect(await loadMemory(definition, await load())).toMatchObject({ text: 'Private' })
})

test("a project's agent waits for trust before it gets the user's memory", async () => {
  const { load } = await configFolders({
    'repo/.claude/agents/a.md': '---\nname: a\ndescription: Helps.\nmemory: user\n---\nHelp.',
    'home/.claude/agent-memory/a/MEMORY.md': 'Private',
  })
  const [untrusted, trusted] = [await load({ trust: [] }), await load()]
  expect(await loadMemory(untrusted.definitions[0], untrusted)).toBeUndefined()
  expect(untrusted.awaitingTrust).toEqual(['user memory in .claude/agents/a.md'])
  expect(await loadMemory(trusted.definitions[0], trusted)).toMatchObject({ text: 'Private' })
})
