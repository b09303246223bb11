import { existsSync } from 'node:fs'
import { readdir, readFile, rm, symlink, writeFile } from 'node:fs/promises'
import { join } from 'node:path'
import { expect, test } from 'vitest'
import { heard, nextItem, spawn } from '#testing/probes'
import { prepareSandbox, startTreeline } from '#testing/vitest'
import { call, calls, say } from '../../electron/demo/script'

const read = (path: string) => readFile(path, 'utf8')

test('a saved definition reaches a session that is in the middle of a turn', async () => {
  const [asked, saved] = [Promise.withResolvers<void>(), Promise.withResolvers<void>()]
  const delegate = async () => {
    asked.resolve()
    await saved.promise
    return calls(spawn('CHILD', { subagent_type: 'poet' }))
  }
  const treeline = await startTreeline({
    scenes: { LEAD: [delegate, say('Done.')], CHILD: [say('A verse.')] },
  })
  const { id } = await treeline.start('LEAD')
  await asked.promise
  const changes = { name: 'poet', description: 'Writes verse', prompt: 'Rhyme.' }
  await treeline.client.call('definitions.create', {
    cwd: treeline.project,
    scope: 'user',
    text: '',
    changes,
  })
  saved.resolve()
  await treeline.settled(id)

  expect(heard(treeline, 'LEAD')).toContain('A verse.')
  const segments = (await treeline.transcript(id)).filter(({ kind }) => kind === 'segment')
  expect(segments.map((segment) => JSON.stringify(segment).includes('Writes verse'))).toEqual([false, true])
})

test('definitions are written as they were saved, in their folders only, and never over a newer version', async () => {
  const written = '\ufeff---\r\nname: a # mine\r\ndescription: Use when: asked\r\n---\r\nBody\r\n'
  const { client, project: cwd } = await startTreeline({
    files: {
      '.claude/agents/a.md': written,
      '.claude/agents/b.md': '---\nname: b\n---\n',
      'notes.md': written,
    },
  })
  const folder = join(cwd, '.claude/agents')
  const path = join(folder, 'a.md')
  await symlink(join(cwd, 'notes.md'), join(folder, 'link.md'))
  const { text, version } = await client.call('definitions.read', { cwd, path })
  const edit = { cwd, path, text, version: version!, changes: { name: 'b' } }

  for (const outside of [join(cwd, 'notes.md'), `${folder}/../../notes.md`, join(folder, 'link.md')]) {
    const target = { ...edit, path: outside }
    await expect(client.call('definitions.update', target)).rejects.toThrow('agents folder')
    await expect(client.call('definitions.delete', target)).rejects.toThrow('agents folder')
  }
  await expect(client.call('definitions.read', { cwd, path: join(cwd, 'notes.md') })).rejects.toThrow(
    'no such',
  )
  await expect(client.call('definitions.update', { ...edit, changes: { name: '' } })).rejects.toThrow(
    '"name"',
  )
  await client.call('definitions.update', edit)
  expect(await read(path)).toBe(written.replace('name: a', 'name: b'))
  await expect(client.call('definitions.update', edit)).rejects.toThrow('changed on disk')
  await expect(client.call('definitions.delete', edit)).rejects.toThrow('changed on disk')

  const create = (name: string, from = text) =>
    client.call('definitions.create', { cwd, scope: 'project', text: from, changes: { name } })
  await expect(create('b')).rejects.toThrow('already defines "b"')
  await create('../A', (await client.call('definitions.read', { cwd, builtIn: 'Explore' })).text)
  expect(await readdir(folder)).toEqual(['a-2.md', 'a.md', 'b.md', 'link.md'])
  const { agents, unloaded } = await client.call('definitions.list', { cwd })
  const named = (name: string) => agents.find((agent) => agent.name === name)!
  const { prompt, tools, disallowedTools, model } = named('Explore')
  expect(named('../A')).toMatchObject({ prompt, tools, disallowedTools, model })
  expect(unloaded).toEqual([{ path: join(folder, 'b.md'), scope: 'project' }])
})

test('settings keep what Treeline does not know, and a broken file is left alone', async () => {
  const treeline = await startTreeline({ homeFiles: { '.claude/settings.json': '{"model": "opus"}' } })
  const { client } = treeline
  const path = join(treeline.dataFolder, 'settings.json')
  const update = (patch: object) => client.call('settings.update', { patch })
  await writeFile(path, '\ufeff{\r\n\t"mine": 1,\r\n\t"maxWorkers": 0,\r\n\t"dailyBudgetUsd": "x"\r\n}')
  expect(await update({ maxWorkers: null })).toMatchObject({
    fault: expect.stringContaining('dailyBudgetUsd'),
  })
  expect(await update({ dailyBudgetUsd: 5 })).toMatchObject({ fault: null })
  await expect(update({ dailyBudgetUsd: -1 })).rejects.toThrow('dailyBudgetUsd')
  await expect(update({ defaultModel: 'nothing' })).rejects.toThrow('defaultModel')
  expect(await read(path)).toBe('\ufeff{\r\n\t"mine": 1,\r\n\t"dailyBudgetUsd": 5\r\n}')

  await update({ defaultModel: 'haiku' })
  const { leadId } = await treeline.run('Hello')
  expect(await client.call('agents.get', { id: leadId })).toMatchObject({ model: 'claude-haiku-5-5' })
  expect((await client.call('agents.setup', { id: leadId })).model.by).toBe('settings')

  await writeFile(path, '{"mine": 1,}')
  await expect(update({ maxWorkers: 2 })).rejects.toThrow('It is as it was')
  expect(await read(path)).toBe('{"mine": 1,}')
})

test('raising a budget lets a session that was held at it go on', async () => {
  const treeline = await startTreeline({
    settings: { sessionBudgetUsd: 0.000001 },
    scenes: { LEAD: [call('Glob', { pattern: '*' }), say('Finished.')] },
  })
  const { id } = await treeline.start('LEAD')
  await nextItem(treeline, 'budget')
  await treeline.client.call('settings.update', { patch: { dailyBudgetUsd: 500 } })
  expect(await treeline.inbox()).toHaveLength(1)
  await treeline.client.call('settings.update', { patch: { sessionBudgetUsd: 5 } })
  expect(await treeline.settled(id)).toMatchObject({ state: 'completed' })
})

test("the stored base URL serves a session whose environment names none, and the environment's wins", async () => {
  const gateway = await prepareSandbox({ scenes: { Hello: [say('From the gateway.')] } })
  const treeline = await startTreeline({ settings: { baseUrl: gateway.env.ANTHROPIC_BASE_URL } })
  const { ANTHROPIC_BASE_URL: url, ...env } = treeline.env
  expect((await treeline.client.call('settings.get', {})).baseUrl).toEqual({ url, source: 'environment' })
  const reply = async (id: string) => JSON.stringify(await treeline.transcript(id))
  expect(await reply((await treeline.run('Hello')).id)).not.toContain('From the gateway.')

  // Without a key of its own, the session would go where the default key does. The offer moves that.
  await treeline.client.call('key.offer', { env })
  expect((await treeline.client.call('settings.get', {})).baseUrl).toEqual({
    url: gateway.env.ANTHROPIC_BASE_URL,
    source: 'settings',
  })
  const sessions = [{ cwd: treeline.project, prompt: 'Hello' }]
  const [session] = await treeline.client.call('sessions.create', { sessions })
  expect(await reply((await treeline.settled(session!.id)).id)).toContain('From the gateway.')
})

test('rules are added to and removed from settings files only, and trust in a deleted folder can be revoked', async () => {
  const { client, project: cwd } = await startTreeline({
    files: {
      '.claude/settings.json': '{ "permissions": { "Deny": ["Read(.env)", "Bash(rm"] } }',
      'sub/a': '',
    },
    git: false,
  })
  const path = join(cwd, '.claude/settings.json')
  const rule = { cwd, path, verdict: 'deny', rule: 'WebSearch' } as const
  await client.call('permissions.addRule', rule)
  await client.call('permissions.removeRule', { ...rule, rule: 'Bash(rm' })
  expect(JSON.parse(await read(path))).toEqual({ permissions: { Deny: ['Read(.env)', 'WebSearch'] } })
  await expect(client.call('permissions.addRule', { ...rule, path: join(cwd, 'a.json') })).rejects.toThrow(
    'not one',
  )
  expect(existsSync(join(cwd, 'a.json'))).toBe(false)

  const { folder } = await client.call('folders.trust', { path: join(cwd, 'sub') })
  await rm(folder, { recursive: true })
  expect(await client.call('trust.list', {})).toEqual([folder])
  await client.call('trust.revoke', { path: folder })
  expect(await client.call('trust.list', {})).toEqual([])
})
