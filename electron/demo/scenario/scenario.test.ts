import { readFile } from 'node:fs/promises'
import { join } from 'node:path'
import { execa } from 'execa'
import { expect, test } from 'vitest'
import type { Session } from '#shared/sessions'
import { textOf } from '#shared/transcript'
import { startTreeline } from '#testing/vitest'
import { prepareScenario, scenarioScript, startQueue } from './scenario'

const BILLING = 'Move billing to v2 API'
const LOGIN = '로그인 오류 수정'
const AUDIT = 'Release 4.2 audit'
const CSV = 'Add CSV export'

/** Starts only the scenario's sessions with these titles. */
async function play(titles: string[], speed = 1000) {
  const treeline = await startTreeline({ script: scenarioScript(speed), git: false })
  const { client, env } = treeline
  const wanted = (await prepareScenario(treeline, client)).filter(({ name }) => titles.includes(name!))
  const sessions = await client.call('sessions.create', { sessions: wanted, env })
  const idOf = (title: string) => sessions.find((session) => session.title === title)!.id
  const settled = (title: string) => treeline.settled(idOf(title))
  const itemOf = async (title: string) => {
    const { id } = await settled(title)
    return (await treeline.inbox()).find(({ sessionId }) => sessionId === id)!
  }
  return { client, idOf, settled, itemOf, queue: () => startQueue(treeline, client, sessions) }
}

async function unpushed({ cwd }: Session) {
  const { stdout } = await execa({ cwd })`git ls-remote origin main`
  return (await execa({ cwd })`git rev-list --count ${stdout.split('\t')[0]!}..HEAD`).stdout
}

test('a team works through dependent tasks, and passes on what it finds', async () => {
  const { client, settled } = await play([AUDIT])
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
  const { client, idOf, settled, itemOf } = await play([AUDIT], 10)
  const id = idOf(AUDIT)
  const team = () => client.call('team.get', { id })
  await expect.poll(async () => (await team()).tasks[2]?.status).toBe('in_progress')
  await client.call('agents.stop', { id: (await team()).members[1]!.id })

  await client.call('inbox.answer', { id: (await itemOf(AUDIT)).id, answers: ['Finish the open tasks'] })
  expect(await settled(AUDIT)).toMatchObject({ state: 'needs-input', team: { completedTasks: 2 } })
  expect((await team()).members[0]!.result).toMatch(/^(?!.*Hold the release).*is a script/s)
})

test("a fork reads its lead's cache, and the user's fork claims nothing", async () => {
  const { client, settled } = await play(['Compare job queues'])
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
  const { client, settled, itemOf } = await play([BILLING])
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
  const { client, settled, itemOf } = await play([BILLING])
  const denial = await itemOf(BILLING)
  await client.call('inbox.allow', { id: denial.id })
  expect(await settled(BILLING)).toMatchObject({
    state: 'completed',
    result: expect.stringContaining('the tests pass'),
  })
  expect((await client.call('agents.get', { id: denial.agentId })).result).toContain('pass 5')
})

test('allowed prompts really push and edit', async () => {
  const { client, settled, itemOf } = await play([LOGIN, CSV])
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

test('finished work waits in a worktree, its conflict goes once the agents are told, and it can be merged', async () => {
  const { client, settled } = await play(['Require Node 22', 'Point the README to the API'])
  const { id, project } = await settled('Require Node 22')
  const conflicts = async () => (await client.call('sessions.get', { id })).conflicts
  await expect.poll(conflicts).toMatchObject([{ paths: ['README.md'] }])
  await client.call('conflicts.tell', { id })
  await expect.poll(conflicts).toBeUndefined()
  await settled('Require Node 22')
  const readme = () => readFile(join(project, 'README.md'), 'utf8')
  expect(await readme()).toContain('Node 18')
  await client.call('worktrees.finish', { id, action: 'merge' })
  expect(await readme()).toContain('Node 22')
})

test('the queue lands one session, and the next once its agent has fixed a failed check', async () => {
  const { client, idOf, queue } = await play(['Rename formatPrice', 'Show the price per kilo'])
  const id = idOf('Show the price per kilo')
  await queue()
  expect(await client.call('merges.wait', { id })).toMatchObject({ outcome: 'check-failed' })
  await client.call('merges.fix', { id })
  expect(await client.call('merges.wait', { id })).toMatchObject({ outcome: 'merged' })
})

test('a refused prompt is reported as work not done', async () => {
  const { client, settled, itemOf } = await play([CSV])
  await client.call('inbox.deny', { id: (await itemOf(CSV)).id, note: 'Not now.' })
  const { result, cwd } = await settled(CSV)
  expect(result).toContain('no CSV export yet')
  expect(await readFile(join(cwd, 'src/report.js'), 'utf8')).not.toContain('csv')
})

test('what the user types gets the answer that the model is a script', async () => {
  const { client, settled } = await play(['Explain the cache layer'])
  const { id, cwd } = await settled('Explain the cache layer')
  await client.call('agents.send', { id, text: '<b>Fix</b> all three.' })
  expect((await settled('Explain the cache layer')).result).toContain('is a script')

  const [own] = await client.call('sessions.create', { sessions: [{ cwd, prompt: 'Write a poem.' }] })
  await client.call('sessions.wait', { ids: [own!.id] })
  const { entries } = await client.call('transcript.read', { id: own!.id })
  const replies = entries.filter((entry) => entry.kind === 'reply')
  expect(replies.map(({ content }) => textOf(content))).toEqual([expect.stringContaining('no real model')])
})
