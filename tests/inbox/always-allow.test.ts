import { existsSync } from 'node:fs'
import { join } from 'node:path'
import Sqlite from 'better-sqlite3'
import { expect, test } from 'vitest'
import { fileIn, held, requestsOf, spawn } from '#testing/probes'
import type { TestTreeline } from '#testing/treeline'
import { startTreeline } from '#testing/vitest'
import { createRepository } from '../../electron/demo/sandbox'
import { call, calls, say } from '../../electron/demo/script'

const files = { 'package.json': JSON.stringify({ scripts: { test: 'echo ran >> runs.txt' } }) }
const npmTest = call('Bash', { command: 'npm test' })
const inBackground = (prompt: string) => spawn(prompt, { run_in_background: true })
const runsIn = (treeline: TestTreeline, folder = '') =>
  (fileIn(treeline, join(folder, 'runs.txt')) ?? '').split('ran').length - 1

test('seven agents denied one command are unblocked by one action, and repeat nothing', async () => {
  const treeline = await startTreeline({
    files,
    scenes: {
      LEAD: [calls(...Array.from({ length: 7 }, () => inBackground('TESTER')), inBackground('OTHER'))],
      TESTER: [npmTest, npmTest, say('Blocked.')],
      OTHER: [call('Bash', { command: 'npm test && git tag v1' })],
      ASKER: [npmTest],
    },
  })
  const elsewhere = join(treeline.root, 'elsewhere')
  await createRepository(elsewhere, files, treeline.env)
  const sessions = [await treeline.run('LEAD'), await treeline.run('ASKER')]
  await treeline.run('ASKER', { cwd: elsewhere })
  const { id } = (await treeline.inbox()).find(({ input }) => input.command === 'npm test')!

  expect(await treeline.cli(['allow', '--always', id])).toMatchObject({
    exitCode: 1,
    stderr: expect.stringContaining('treeline trust'),
  })
  const rules = join(treeline.project, '.claude/settings.local.json')
  expect(existsSync(rules)).toBe(false)
  await treeline.cli(['trust'])
  const { stdout } = await treeline.cli(['allow', '--always', id])
  for (const session of sessions) await treeline.settled(session.id)

  expect(stdout.match(/allowed: npm test$/gm)).toHaveLength(15)
  expect(JSON.parse(fileIn(treeline, rules)!)).toEqual({
    permissions: { allow: ['Bash(npm test)'] },
  })
  expect([runsIn(treeline), runsIn(treeline, elsewhere), requestsOf(treeline, 'TESTER').length]).toEqual([
    8,
    0,
    7 * 4,
  ])
  expect(await treeline.inbox()).toMatchObject([
    { input: { command: 'npm test && git tag v1' } },
    { kind: 'permission' },
  ])
  expect((await treeline.run('ASKER')).state).toBe('completed')
})

test('nothing stale runs, nor anything that the user was not shown', async () => {
  const stuck = held(say('never'))
  const treeline = await startTreeline({
    files,
    scenes: {
      LEAD: [calls(inBackground('TESTER'))],
      TESTER: [npmTest],
      BUSY: [calls(inBackground('STUCK'))],
      STUCK: [npmTest, stuck.step],
    },
  })
  const stopped = await treeline.start('BUSY')
  await stuck.reached
  await treeline.client.call('agents.stop', { id: stopped.id })
  await treeline.run('LEAD')
  await treeline.run('LEAD')
  const [, old, fresh] = await treeline.inbox()
  new Sqlite(join(treeline.dataFolder, 'treeline.db'))
    .exec(`UPDATE items SET createdAt = createdAt - 3601000 WHERE id = '${old!.id}'`)
    .close()

  expect(await treeline.client.call('inbox.proposeAlways', { id: old!.id })).toMatchObject({
    needsTrust: true,
    items: [{ id: fresh!.id }],
  })
  await treeline.run('LEAD')
  await treeline.client.call('inbox.allowAlways', { id: old!.id, trust: true, only: [fresh!.id] })
  await treeline.settled(fresh!.sessionId)
  expect([runsIn(treeline), (await treeline.inbox()).length]).toEqual([1, 3])
})

test('the command line shows the rule on offer, and saves an edited one in its place', async () => {
  const treeline = await startTreeline({
    scenes: { GO: ['one', 'two'].map((name) => call('Bash', { command: `git branch ${name}` })) },
  })
  await treeline.cli(['trust'])
  const session = await treeline.run('GO', { permissionMode: 'dontAsk' })
  const { id } = (await treeline.inbox())[0]!
  const allow = (rule: string) => treeline.cli(['allow', id, '--rule', rule])

  expect((await treeline.cli(['inbox'])).stdout).toContain('--always add Bash(git branch one)')
  expect(await allow('Bash(git branch')).toMatchObject({ stderr: expect.stringContaining('do not pair up') })
  expect((await allow('Bash(git tag)')).stdout).toContain('This call did not run')
  expect((await allow('Bash(git branch *)')).stdout.match(/allowed: git branch/g)).toHaveLength(2)
  expect(await treeline.settled(session.id)).toMatchObject({ state: 'completed' })
  expect(JSON.parse(fileIn(treeline, '.claude/settings.local.json')!)).toEqual({
    permissions: { allow: ['Bash(git tag)', 'Bash(git branch *)'] },
  })
})

test('the fault of a listed rule is English text, with its code beside it', async () => {
  const settings = JSON.stringify({ permissions: { deny: ['Read', 'Bash(ls'] } })
  const treeline = await startTreeline({ files: { '.claude/settings.json': settings } })
  const listed = await treeline.client.call('permissions.listRules', { cwd: treeline.project })
  expect(listed.flatMap(({ rules }) => rules)).toMatchObject([
    { text: 'Read' },
    { text: 'Bash(ls', fault: expect.any(String), why: { code: expect.any(String) } },
  ])
})
