import { writeFile } from 'node:fs/promises'
import { join } from 'node:path'
import { expect, test } from 'vitest'
import type { Item, ReachedLimit } from '#shared/inbox'
import { heard, held, nextItem, spawn, statesOf } from '#testing/probes'
import { spawnTreeline, startTreeline } from '#testing/vitest'
import { call, calls, say } from '../../electron/demo/script'

const list = call('Bash', { command: 'ls' })

test('a tree that spawns without end stops at the cap on agents, and each allowance is as large again', async () => {
  const treeline = await startTreeline({
    settings: { maxAgentsPerSession: 4 },
    script: () => calls(spawn('A'), spawn('B'), spawn('C')),
  })
  const { id } = await treeline.start('GO')
  for (const agents of [4, 8]) {
    expect(await treeline.settled(id)).toMatchObject({ state: 'needs-input', agents })
    expect(await treeline.inbox()).toMatchObject([{ kind: 'budget', input: { limit: 'agents' } }])
    await treeline.client.call(agents === 4 ? 'inbox.allow' : 'inbox.deny', {
      id: (await nextItem(treeline, 'budget')).id,
    })
  }
  expect(new Set(await statesOf(treeline, id))).toEqual(new Set(['stopped']))
})

test("a session has a budget by default, which its subagents' requests use up too, across a restart", async () => {
  const treeline = await startTreeline({
    settings: { sessionBudgetUsd: 0.05 },
    script: ({ lastUserText }) => (lastUserText === 'GO' ? calls(spawn('CHILD', { model: 'fable' })) : list),
  })
  const { id, usage } = await treeline.run('GO')
  expect(usage.costUsd).toBeGreaterThanOrEqual(0.05)
  expect((await treeline.tree(id))[0]!.usage.costUsd).toBeLessThan(0.05)
  const requests = treeline.model.requests.length
  await treeline.client.call('agents.stop', { id })
  await treeline.restart()
  await treeline.client.call('agents.send', { id, text: 'More' })
  expect([(await treeline.settled(id)).state, treeline.model.requests.length]).toEqual([
    'needs-input',
    requests,
  ])
})

test('the daily budget holds every session, and one answer frees them all', async () => {
  const treeline = await startTreeline({ settings: { dailyBudgetUsd: 0.012 } })
  const first = await treeline.run('ONE', { model: 'fable' })
  const waiting = [await treeline.run('TWO'), await treeline.run('THREE')]
  expect([waiting.map(({ state }) => state), treeline.model.requests.length]).toEqual([
    ['needs-input', 'needs-input'],
    1,
  ])
  expect((await treeline.client.call('overview.subscribe', {})).app.spending.todayUsd).toBeCloseTo(
    first.usage.costUsd!,
    9,
  )

  await treeline.client.call('inbox.allow', { id: (await nextItem(treeline, 'budget')).id })
  for (const { id } of waiting) expect((await treeline.settled(id)).state).toBe('completed')
})

test.each([
  ['sessionBudgetUsd', 'session'],
  ['dailyBudgetUsd', 'day'],
])('a card grants the sum that it shows, and a new %s holds at once', async (setting, limit) => {
  let isEnding = false
  const treeline = await spawnTreeline({
    settings: { [setting]: 0.02 },
    script: () => (isEnding ? say('Finished.') : list),
  })
  const set = (usd: number) => treeline.client.call('settings.update', { patch: { [setting]: usd } })
  const allow = ({ id }: Item) => treeline.client.call('inbox.allow', { id })
  const nextCard = async () => (await nextItem(treeline, 'budget')) as Item & { input: ReachedLimit }
  const { id } = await treeline.start('GO', { model: 'fable' })
  const first = await nextCard()

  await set(0.01)
  const second = await nextCard()
  expect(second.reason).toMatch(/\$0\.01 budget.*\$0\.01 more/)
  await expect(allow(first)).rejects.toThrow('already settled')
  await allow(second)
  const third = await nextCard()
  expect(third.input).toMatchObject({ limit, cap: expect.closeTo(second.input.used + 0.01, 9) })

  // Lowered after an allowance, and while no supervisor looks.
  await writeFile(join(treeline.dataFolder, 'settings.json'), JSON.stringify({ [setting]: 0.005 }))
  await treeline.restart({ kill: true })
  const fourth = await nextCard()
  expect(fourth.input).toMatchObject({ cap: 0.005, allowance: 0.005 })

  await allow(fourth)
  await nextCard()
  isEnding = true
  await set(50)
  expect((await treeline.settled(id)).state).toBe('completed')
})

test('pausing holds every request, across a restart, until the user resumes, and the next has what they said meanwhile', async () => {
  const first = held(list)
  const treeline = await startTreeline({ scenes: { GO: [first.step, say('Went on.')] } })
  const { id } = await treeline.start('GO')
  await first.reached
  expect(JSON.parse((await treeline.cli(['pause', '--json'])).stdout)).toMatchObject({ paused: true })
  first.open()
  const activity = async () => (await treeline.tree(id))[0]!.activity
  await expect.poll(activity).toBe('Paused with all sessions')
  await treeline.restart()
  await expect.poll(activity).toBe('Paused with all sessions')
  expect(treeline.model.requests).toHaveLength(1)
  await treeline.client.call('agents.send', { id, text: 'Leave the tests alone.' })
  await treeline.cli(['resume'])
  expect((await treeline.settled(id)).result).toBe('Went on.')
  expect(heard(treeline, 'GO', 1)).toContain('Leave the tests alone.')
})

test('a daily budget holds as it is set, also between the old one and what was allowed', async () => {
  const treeline = await startTreeline({ settings: { dailyBudgetUsd: 0.02 }, script: () => list })
  await treeline.start('GO', { model: 'fable' })
  await treeline.client.call('inbox.allow', { id: (await nextItem(treeline, 'budget')).id })
  await nextItem(treeline, 'budget')
  await treeline.client.call('settings.update', { patch: { dailyBudgetUsd: 0.03 } })
  expect((await nextItem(treeline, 'budget')).input).toMatchObject({ cap: 0.03, allowance: 0.03 })
})
