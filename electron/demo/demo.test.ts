import { existsSync } from 'node:fs'
import { dirname, join } from 'node:path'
import { execa } from 'execa'
import { describe, expect, onTestFinished, test } from 'vitest'
import { Client } from '#shared/client'
import { CHECKOUT } from '#testing/sandbox'
import { isAlive } from '../platform/processes/process-table'
import { launchDemo } from './launch'

const SCRIPT = join(CHECKOUT, 'out/node/demo.js')
/** At its usual speed the scenario has hardly begun by the end of a test of the process. */
const ENV = { PATH: process.env.PATH }
const BILLING = 'Move billing to v2 API'
const LOGIN = '로그인 오류 수정'
const AUDIT = 'Release 4.2 audit'
const CSV = 'Add CSV export'

async function openDemo(env = {}) {
  const demo = await launchDemo({ ...ENV, ...env }, SCRIPT)
  onTestFinished(() => demo.stop())
  const client = await Client.connect(demo.url)
  const sessions = await client.call('sessions.list', {})
  const idOf = (title: string) => sessions.find((session) => session.title === title)!.id
  return { demo, client, sessions, idOf }
}

test('the scenario plays out to two prompts, a denial and finished work, five levels deep, and ends with its supervisor', async () => {
  const { demo, client, sessions, idOf } = await openDemo({ TREELINE_DEMO_SPEED: '1000' })
  const settled = await client.call('sessions.wait', { ids: sessions.map(({ id }) => id) })

  expect(Object.fromEntries(settled.map(({ title, state, result }) => [title, [state, result]]))).toEqual({
    [BILLING]: ['denied', expect.stringContaining('not verified')],
    [LOGIN]: ['needs-input', null],
    [CSV]: ['needs-input', null],
    [AUDIT]: ['completed', expect.stringContaining('Hold the release')],
    'Compare job queues': ['completed', expect.stringContaining('Use a table in PostgreSQL')],
    'Require Node 22': ['completed', expect.stringContaining('now requires Node 22')],
    'Point the README to the API': ['completed', expect.stringContaining('now points to')],
    'Rename formatPrice': ['completed', expect.stringContaining('is now `formatMoney`')],
    'Show the price per kilo': ['completed', expect.stringContaining('I added')],
    'Explain the cache layer': ['completed', expect.stringContaining('in-memory map')],
  })
  await expect
    .poll(() => client.call('sessions.get', { id: idOf('Rename formatPrice') }))
    .toMatchObject({ merged: true })
  const audit = await client.call('sessions.tree', { id: idOf(AUDIT) })
  expect(audit.map(({ depth }) => depth)).toEqual([0, 0, 1, 2, 3, 4, 5, 0])

  const { app, agents, items } = await client.call('overview.subscribe', {})
  expect(app.demo).toBe(true)
  expect(agents.filter(({ state }) => state === 'failed')).toEqual([])
  expect(items).toHaveLength(3)
  expect(items).toEqual(
    expect.arrayContaining([
      expect.objectContaining({ kind: 'permission', diff: expect.stringContaining('+function csvLine') }),
      expect.objectContaining({
        kind: 'permission',
        input: expect.objectContaining({ command: 'git push origin main' }),
      }),
      expect.objectContaining({
        kind: 'denial',
        cause: 'background',
        input: expect.objectContaining({ command: 'npm test' }),
      }),
    ]),
  )

  await client.call('shutdown', {})
  await demo.ended
  expect(existsSync(dirname(demo.dataFolder))).toBe(false)
})

describe('the process', () => {
  test('takes nothing from the environment that started it, and leaves nothing when stopped mid-work', async () => {
    const { demo, client } = await openDemo({
      ANTHROPIC_DEFAULT_SONNET_MODEL: 'claude-from-outside',
    })
    const { sessions } = await client.call('overview.subscribe', {})
    expect(new Set(sessions.map(({ model }) => model))).not.toContain('claude-from-outside')
    await expect.poll(async () => (await client.call('status', {})).workers).not.toEqual([])
    const { pid, workers } = await client.call('status', {})

    await demo.stop()
    expect([pid, ...workers.map((worker) => worker.pid)].filter(isAlive)).toEqual([])
    expect(existsSync(dirname(demo.dataFolder))).toBe(false)
  })

  test.each(['SIGINT', 'SIGTERM'] as const)('cleans up on %s', async (signal) => {
    const child = execa(process.execPath, [SCRIPT], {
      env: ENV,
      extendEnv: false,
      forceKillAfterDelay: false,
    })
    onTestFinished(() => void child.kill())
    const { value: url } = await child.iterable().next()
    const { pid, dataFolder } = await (await Client.connect(url)).call('status', {})

    child.kill(signal)
    expect((await child).exitCode).toBe(0)
    expect([isAlive(pid), existsSync(dirname(dataFolder))]).toEqual([false, false])
  })

  test('cleans up when the process that started it is killed', async () => {
    const program = `require('node:child_process').fork(process.argv[1], { execArgv: [] })
      .once('message', ({ dataFolder }) => console.log(dataFolder))`
    const parent = execa(process.execPath, ['-e', program, SCRIPT], {
      env: ENV,
      extendEnv: false,
      reject: false,
    })
    onTestFinished(() => void parent.kill())
    const { value: dataFolder } = await parent.iterable().next()
    expect(existsSync(dataFolder)).toBe(true)

    process.kill(parent.pid!, 'SIGKILL')
    await expect.poll(() => existsSync(dirname(dataFolder))).toBe(false)
  })

  test('says why it could not start', async () => {
    await expect(launchDemo({ ...ENV, TREELINE_DEMO_SPEED: 'fast' }, SCRIPT)).rejects.toMatchObject({
      message: 'Could not start the demo: TREELINE_DEMO_SPEED must be a number above zero.',
      coded: { values: { cause: { code: 'start.demoSpeed' } } },
    })
  })
})
