import { execFileSync } from 'node:child_process'
import { readdir, rm } from 'node:fs/promises'
import { join } from 'node:path'
import { expect, test } from 'vitest'
import { install } from '#testing/builds'
import {
  fileIn,
  forever,
  held,
  nextItem,
  pidIn,
  requestsOf,
  resultsOf,
  spawn,
  statesOf,
} from '#testing/probes'
import { isRunning } from '#testing/tool-bench'
import { prepareSandbox, spawnTreeline } from '#testing/vitest'
import { writeFiles } from '../../electron/demo/sandbox'
import { call, calls, say } from '../../electron/demo/script'

const bash = (command: string, input = {}) => call('Bash', { command, ...input })

test('a newer build takes over once calls and replies have finished, with prompts, keys and variables kept', async () => {
  const reply = held(bash('echo $SECRET > after-reply'))
  const treeline = await spawnTreeline({
    scenes: {
      ASK: [bash('touch allowed')],
      TOOL: [
        bash('echo $$ > pid; until test -e go; do sleep 0.05; done; echo whole'),
        bash('echo $SECRET > after-tool'),
      ],
      REPLY: [reply.step],
      LATE: [say('Served.')],
    },
  })
  treeline.env.SECRET = 'known only to the client'
  const asking = await treeline.run('ASK')
  const prompt = await nextItem(treeline, 'permission')
  const tool = await treeline.start('TOOL', { permissionMode: 'bypassPermissions' })
  const replying = await treeline.start('REPLY', { permissionMode: 'bypassPermissions' })
  await Promise.all([pidIn(treeline, 'pid'), reply.reached])
  delete treeline.env.SECRET
  const waiting = treeline.cli(['wait', tool.id, replying.id, '--json'])
  const following = treeline.cli(['logs', tool.id, '--follow'])

  const old = await treeline.client.call('status', {})
  const newer = await install(treeline, '99.0.0')
  expect(await newer.status()).toMatchObject({
    pid: old.pid,
    upgrade: { build: { version: '99.0.0' }, waitsFor: 'agents', sessions: [tool.id, replying.id] },
  })
  // A long call holds the others up for a moment only.
  expect((await treeline.run('LATE')).result).toBe('Served.')
  reply.open()
  await writeFiles(treeline.project, { go: '' })
  await treeline.client.closed
  await expect.poll(() => isRunning(old.pid)).toBe(false)

  expect(JSON.parse((await waiting).stdout)).toMatchObject([{ state: 'completed' }, { state: 'completed' }])
  expect((await following).stdout.match(/^\s*whole$/gm)).toHaveLength(1)
  const client = await newer.connect()
  expect(await client.call('status', {})).toMatchObject({
    url: old.url,
    build: { version: '99.0.0' },
    upgrade: null,
  })
  expect(['after-tool', 'after-reply'].map((name) => fileIn(treeline, name))).toEqual(
    Array(2).fill('known only to the client\n'),
  )
  expect([requestsOf(treeline, 'TOOL').length, requestsOf(treeline, 'REPLY').length]).toEqual([3, 2])
  expect(await client.call('inbox.list', {})).toEqual([prompt])
  await client.call('inbox.allow', { id: prompt.id })
  expect(await client.call('sessions.wait', { ids: [asking.id] })).toMatchObject([{ state: 'completed' }])
})

test('a background command puts an upgrade off, and an older client never undoes one', async () => {
  const treeline = await spawnTreeline({
    scenes: { GO: [bash(forever('pid'), { run_in_background: true })] },
  })
  const { id } = await treeline.run('GO', { permissionMode: 'bypassPermissions' })
  const pid = await pidIn(treeline, 'pid')
  const newer = await install(treeline, '0.10.0')
  expect((await newer.status()).upgrade).toMatchObject({ waitsFor: 'background-commands', sessions: [id] })
  expect((await treeline.cli(['status'])).stdout).toMatch(
    /^Build +\d\S+ \(built \d{4}-.*\nUpgrade +to 0\.10\.0 .*once no background command runs in \w{8}$/m,
  )
  await treeline.run('Another')
  expect([isRunning(pid), await resultsOf(treeline, id)]).toMatchObject([true, [['ok', expect.any(String)]]])
  process.kill(pid)
  await treeline.client.closed

  const older = await install(treeline, '0.9.0')
  expect(await older.status()).toMatchObject({ build: { version: '0.10.0' }, upgrade: null })
  await treeline.stop({ kill: true })
  expect((await older.status()).build.version).toBe('0.10.0')
  await treeline.stop()
  expect(await readdir(join(treeline.dataFolder, 'builds'))).toEqual([])
  expect((await older.status()).build.version).toBe('0.9.0')
})

test('a supervisor outlasts the removal of its files, and a newer build that does not start', async () => {
  const sandbox = await prepareSandbox()
  const [first, broken] = [await install(sandbox, '1.0.0'), await install(sandbox, '2.0.0')]
  const client = await first.connect()
  await client.call('key.offer', { env: sandbox.env })
  const { url, workers } = await client.call('status', {})
  await rm(first.root, { recursive: true })
  process.kill(workers[0]!.pid, 'SIGKILL')
  const sessions = [{ cwd: sandbox.project, prompt: 'Go' }]
  const [session] = await client.call('sessions.create', { sessions })
  expect(await client.call('sessions.wait', { ids: [session!.id] })).toMatchObject([{ result: 'Done.' }])
  expect(await (await fetch(url)).text()).toContain('<div id="root">')

  await writeFiles(broken.root, { 'out/node/serving.js': 'throw new Error("Broken.")' })
  const { pid, build } = await broken.status()
  expect(build.version).toBe('1.0.0')
  expect(await broken.status()).toMatchObject({ pid, upgrade: null, failedUpgrade: { version: '2.0.0' } })
  expect((await sandbox.cli(['status'])).stdout).toMatch(/^Upgrade +to 2\.0\.0 .* failed/m)
  expect((await (await broken.connect()).call('overview.subscribe', {})).app.keySource).toBe('environment')
})

test('a handover leaves a base URL to the settings, and a paused session paused', async () => {
  const gateway = await prepareSandbox({ script: () => ({ error: { status: 402 } }) })
  const url = gateway.env.ANTHROPIC_BASE_URL!
  const treeline = await spawnTreeline({ env: { ANTHROPIC_BASE_URL: undefined }, settings: { baseUrl: url } })
  await treeline.run('GO')
  const items = await treeline.inbox()
  const newer = await install(treeline, '99.0.0')
  await newer.status()
  await treeline.client.closed

  const client = await newer.connect()
  expect((await client.call('settings.get', {})).baseUrl).toEqual({ url, source: 'settings' })
  expect([await client.call('inbox.list', {}), gateway.model.requests.length]).toEqual([items, 1])
})

test.runIf(process.platform === 'linux')(
  'an upgrade waits for room on a full disk, and loses no reply',
  async () => {
    const reply = held(say('Paid for.'))
    const treeline = await spawnTreeline({ scenes: { GO: [reply.step] } })
    const { pid } = await treeline.client.call('status', {})
    const limitFiles = (size: string) => execFileSync('prlimit', [`--pid=${pid}`, `--fsize=${size}:`])
    const newer = await install(treeline, '99.0.0')
    limitFiles('0')
    expect(await newer.status()).toMatchObject({ pid })
    await expect.poll(async () => (await treeline.client.call('status', {})).upgrade).toBeNull()

    limitFiles('unlimited')
    const { id } = await treeline.start('GO')
    await reply.reached
    // The address still fits, and the database does not.
    limitFiles('1000')
    reply.open()
    await expect.poll(() => statesOf(treeline, id)).toEqual(['needs-input'])
    expect(await newer.status()).toMatchObject({ pid, upgrade: { waitsFor: 'agents' } })
    limitFiles('unlimited')
    await treeline.client.closed
    const [session] = await (await newer.connect()).call('sessions.wait', { ids: [id] })
    expect([session!.result, treeline.model.requests.length]).toEqual(['Paid for.', 1])
  },
)

test("a lead's reply is not cut short while its child waits at the budget", async () => {
  const reply = held(say('Paid for.'))
  const first = held(call('Glob', { pattern: '*' }))
  const treeline = await spawnTreeline({
    scenes: { LEAD: [calls(spawn('CHILD', { run_in_background: true })), reply.step], CHILD: [first.step] },
  })
  const { id } = await treeline.start('LEAD')
  await Promise.all([reply.reached, first.reached])
  await treeline.client.call('settings.update', { patch: { sessionBudgetUsd: 0.000001 } })
  first.open()
  await nextItem(treeline, 'budget')
  const { pid } = await treeline.client.call('status', {})
  const newer = await install(treeline, '99.0.0')
  expect(await newer.status()).toMatchObject({ pid, upgrade: { waitsFor: 'agents' } })
  reply.open()
  await treeline.client.closed
  const { entries } = await (await newer.connect()).call('transcript.read', { id })
  expect(JSON.stringify(entries)).toContain('Paid for.')
})

test('beside a running 0.1.0, which cannot hand over, a command says to shut it down, and that works', async () => {
  const sandbox = await prepareSandbox()
  await (await install(sandbox, '0.1.0')).status().catch(() => undefined)
  expect(await sandbox.cli(['ls'])).toMatchObject({
    exitCode: 1,
    stderr: expect.stringContaining('Run "treeline shutdown"'),
  })
  expect(await sandbox.cli(['shutdown'])).toMatchObject({ stderr: '', exitCode: 0 })
  expect(await sandbox.cli(['ls'])).toMatchObject({ stderr: '', exitCode: 0 })
})
