import { existsSync } from 'node:fs'
import { readFile } from 'node:fs/promises'
import { dirname, join } from 'node:path'
import { execa } from 'execa'
import { describe, expect, onTestFinished, test } from 'vitest'
import { Client } from '#shared/client'
import type { Session } from '#shared/sessions'
import { textOf } from '#shared/transcript'
import { CHECKOUT } from '#testing/sandbox'
import { isAlive } from '../platform/processes/process-table'
import { launchDemo } from './launch'

const SCRIPT = join(CHECKOUT, 'out/node/demo.js')
const ENV = { PATH: process.env.PATH, TREELINE_DEMO_SPEED: '1000' }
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
  const settled = async (title: string) => (await client.call('sessions.wait', { ids: [idOf(title)] }))[0]!
  const itemOf = async (title: string) => {
    const { id } = await settled(title)
    return (await client.call('inbox.list', {})).find(({ sessionId }) => sessionId === id)!
  }
  return { demo, client, sessions, idOf, settled, itemOf }
}

async function unpushed({ cwd }: Session) {
  const { stdout } = await execa({ cwd })`git ls-remote origin main`
  return (await execa({ cwd })`git rev-list --count ${stdout.split('\t')[0]!}..HEAD`).stdout
}

describe('the scenario', () => {
  test('plays out to two prompts, a denial and finished work, five levels deep', async () => {
    const { client, sessions, idOf } = await openDemo()
    const settled = await client.call('sessions.wait', { ids: sessions.map(({ id }) => id) })

    expect(Object.fromEntries(settled.map(({ title, state, result }) => [title, [state, result]]))).toEqual({
      [BILLING]: ['denied', expect.stringContaining('not verified')],
      [LOGIN]: ['needs-input', null],
      [CSV]: ['needs-input', null],
      [AUDIT]: ['completed', expect.stringContaining('Hold the release')],
      'Compare job queues': ['completed', expect.stringContaining('Use a table in PostgreSQL')],
      'Require Node 22': ['completed', expect.stringContaining('now requires Node 22')],
      'Explain the cache layer': ['completed', expect.stringContaining('in-memory map')],
    })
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
  })

  test('a team works through dependent tasks, and passes on what it finds', async () => {
    const { client, settled } = await openDemo()
    const { members, tasks, messages } = await client.call('team.get', { id: (await settled(AUDIT)).id })
    const nameOf = (id: string | null) => members.find((member) => member.id === id)?.name

    expect(tasks.map(({ owner, status, blockedBy }) => [owner, status, blockedBy])).toEqual([
      ['docs', 'completed', []],
      ['security', 'completed', []],
      ['security', 'completed', ['1']],
      ['docs', 'completed', ['2', '3']],
    ])
    expect(messages.map(({ from, to, text }) => [nameOf(from), nameOf(to), text]).sort()).toEqual([
      ['docs', 'security', expect.stringContaining('two claims')],
      ['security', 'docs', expect.stringContaining('DELETE /keys/:id')],
      ['security', 'docs', expect.stringContaining('30 days')],
    ])
  })

  test('a team whose member is stopped claims nothing, and asks what to do', async () => {
    const { client, idOf, settled, itemOf } = await openDemo({ TREELINE_DEMO_SPEED: '10' })
    const id = idOf(AUDIT)
    const team = () => client.call('team.get', { id })
    await expect.poll(async () => (await team()).tasks[2]?.status).toBe('in_progress')
    await client.call('agents.stop', { id: (await team()).members[1]!.id })

    await client.call('inbox.answer', { id: (await itemOf(AUDIT)).id, answers: ['Finish the open tasks'] })
    expect(await settled(AUDIT)).toMatchObject({ state: 'needs-input', team: { completedTasks: 2 } })
    expect((await team()).members[0]!.result).toMatch(/^(?!.*Hold the release).*is a script/s)
  })

  test("a fork reads its lead's cache, and a visitor's fork claims nothing", async () => {
    const { client, settled } = await openDemo()
    const { id } = await settled('Compare job queues')
    await client.call('agents.send', { id, text: '/fork Try SQLite too' })
    await settled('Compare job queues')

    const forks = (await client.call('sessions.tree', { id })).filter(({ kind }) => kind === 'fork')
    expect(forks.map(({ result }) => result)).toEqual([
      expect.stringContaining('no queue code'),
      expect.stringContaining('no real model'),
    ])
    expect(forks[0]!.usage.cacheReadTokens).toBeGreaterThan(forks[0]!.usage.cacheWriteTokens * 3)
  })

  test('a retry runs the tests once allowed, and only then do the parents say that they pass', async () => {
    const { client, settled, itemOf } = await openDemo()
    const refused = await client.call('agents.retry', { id: (await itemOf(BILLING)).agentId })
    await client.call('inbox.deny', { id: (await itemOf(BILLING)).id })
    expect((await settled(BILLING)).result).toContain('not verified')

    await client.call('agents.send', { id: refused.id, text: 'Try again.' })
    const prompt = await itemOf(BILLING)
    expect(prompt).toMatchObject({ kind: 'permission', agentId: refused.id })
    await client.call('inbox.allow', { id: prompt.id })
    expect(await settled(BILLING)).toMatchObject({
      state: 'completed',
      result: expect.stringContaining('the tests pass'),
    })
    expect((await client.call('agents.get', { id: refused.id })).result).toContain('tests 5, pass 5, fail 0')
  })

  test('allowing the denied call resumes its agent, and the parents finish', async () => {
    const { client, settled, itemOf } = await openDemo()
    const denial = await itemOf(BILLING)
    await client.call('inbox.allow', { id: denial.id })
    expect(await settled(BILLING)).toMatchObject({
      state: 'completed',
      result: expect.stringContaining('the tests pass'),
    })
    expect((await client.call('agents.get', { id: denial.agentId })).result).toContain('pass 5')
  })

  test('allowed prompts really push and edit', async () => {
    const { client, settled, itemOf } = await openDemo()
    expect(await unpushed(await settled(LOGIN))).toBe('1')
    for (const title of [LOGIN, CSV]) await client.call('inbox.allow', { id: (await itemOf(title)).id })

    const login = await settled(LOGIN)
    expect(login.result).toContain('푸시했습니다')
    expect(await unpushed(login)).toBe('0')
    const { cwd } = await settled(CSV)
    const program = `import { stockReport } from './src/report.js'
      process.stdout.write(stockReport([{ sku: 'a', name: 'Nail, 2"', quantity: 3 }], 'csv'))`
    const { stdout } = await execa(process.execPath, ['--input-type=module', '-e', program], { cwd })
    expect(stdout).toBe('sku,name,quantity\r\na,"Nail, 2""",3')
  })

  test('finished work waits in a worktree, and can be merged', async () => {
    const { client, settled } = await openDemo()
    const { id, project } = await settled('Require Node 22')
    const readme = () => readFile(join(project, 'README.md'), 'utf8')
    expect(await readme()).toContain('Node 18')
    await client.call('worktrees.finish', { id, action: 'merge' })
    expect(await readme()).toContain('Node 22')
  })

  test('a refused prompt is reported as work not done', async () => {
    const { client, settled, itemOf } = await openDemo()
    await client.call('inbox.deny', { id: (await itemOf(CSV)).id, note: 'Not now.' })
    const { result, cwd } = await settled(CSV)
    expect(result).toContain('no CSV export yet')
    expect(await readFile(join(cwd, 'src/report.js'), 'utf8')).not.toContain('csv')
  })

  test('what a visitor types gets the answer that the model is a script', async () => {
    const { client, settled } = await openDemo()
    const { id, cwd } = await settled('Explain the cache layer')
    await client.call('agents.send', { id, text: '<b>Fix</b> all three.' })
    expect((await settled('Explain the cache layer')).result).toContain('is a script')

    const [own] = await client.call('sessions.create', { sessions: [{ cwd, prompt: 'Write a poem.' }] })
    await client.call('sessions.wait', { ids: [own!.id] })
    const { entries } = await client.call('transcript.read', { id: own!.id })
    const replies = entries.filter((entry) => entry.kind === 'reply')
    expect(replies.map(({ content }) => textOf(content))).toEqual([expect.stringContaining('no real model')])
  })
})

describe('the process', () => {
  test('takes nothing from the environment that started it, and leaves nothing when stopped mid-work', async () => {
    const { demo, client } = await openDemo({
      TREELINE_DEMO_SPEED: '1',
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

  test('ends when its supervisor is shut down', async () => {
    const { demo, client } = await openDemo()
    await client.call('shutdown', {})
    await demo.ended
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
    await expect(launchDemo({ ...ENV, TREELINE_DEMO_SPEED: 'fast' }, SCRIPT)).rejects.toThrow(
      'Could not start the demo: TREELINE_DEMO_SPEED must be a number above zero.',
    )
  })
})
