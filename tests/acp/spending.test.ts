import { setImmediate } from 'node:timers/promises'
import { describe, expect, onTestFinished, test, vi } from 'vitest'
import { say } from '../../electron/demo/script'
import type { ScriptedSession } from '../harness/agents/scripted-session'
import { json } from '../harness/cli'
import { nextItem, outline, send, withAgent } from './helpers'

const GO_ON = 'go on with the rest'
const slowly = { timeout: 20_000 }

function subscribe({ client }: ScriptedSession) {
  return client.notify('_auth/status_update', { authStatus: { kind: 'account' } })
}

describe('the cost of an outside session', () => {
  test('is its lead’s for the whole tree, and unknown if there is no report', async () => {
    const { treeline, run } = await withAgent({
      turns: {
        async PAID(session) {
          await (await session.child('Helper')).report('Helped.')
          await session.cost(0.4)
        },
      },
      on: {
        'session/prompt': async (_, { usual }) => ({
          ...(await usual()),
          usage: { inputTokens: 1000, outputTokens: 100, totalTokens: 1100 },
        }),
      },
      configOptions: [],
    })
    const paid = await run('PAID')
    expect(paid.usage.costUsd).toBe(0.4)
    expect((await treeline.tree(paid.id))[1]!.usage).toMatchObject({ costUsd: null, isUnreported: true })
    expect((await treeline.cli(['tree', paid.id])).stdout).toMatch(/\$0\.40.*\n.*in lead/)

    const budgetOf = async (id: string) => (await treeline.client.call('agents.setup', { id })).budget
    expect(await budgetOf(paid.id)).toMatchObject({ spentUsd: 0.4 })
    const spending = async () => (await treeline.client.call('usage.report', {})).spending
    expect((await spending()).hasUnknownCost).toBe(false)

    const silent = await run('Say nothing of cost')
    expect(await budgetOf(silent.id)).toBeNull()
    // It has not said how many requests it made, either.
    expect((await treeline.cli(['usage'])).stdout).toMatch(
      /\$0\.40 \+ unknown +- +2,000 .*total\n.*and an unknown cost that no budget covers/,
    )
    expect(silent.usage).toMatchObject({ costUsd: null, inputTokens: 1000 })
    const price = { input: 1, output: 1, cacheRead: 1, cacheWrite: 1 }
    await treeline.client.call('settings.update', { patch: { models: { [silent.model]: { price } } } })
    expect((await treeline.settled(silent.id)).usage.costUsd).toBeNull()
    expect((await run('Again')).usage.costUsd).toBeNull()
    const today = { todayUsd: 0.4, isEstimate: false, hasUnknownCost: true }
    expect((await json(treeline, 'usage')).spending).toMatchObject(today)
    await treeline.restart()
    expect(await spending()).toMatchObject(today)

    // An export keeps what was reported, and what was not.
    const { client, root } = treeline
    for (const { id } of [paid, silent]) await client.call('sessions.export', { id, folder: `${root}/out` })
    await client.call('import.run', { path: `${root}/out` })
    const { sessions } = await client.call('archive.list', { filter: { source: 'claude-code' } })
    expect(sessions.map(({ usage }) => usage.costUsd)).toEqual([null, 0.4])
  })

  test.each([
    ['more', 5],
    ['less', 0.25],
  ])('counts each request once, until the agent reports %s', async (_what, totalUsd) => {
    const { promise: counted, resolve: goOn } = Promise.withResolvers<void>()
    const price = { input: 1, output: 1, cacheRead: 1, cacheWrite: 1 }
    const { treeline, start } = await withAgent({
      turns: {
        async SPEND(session) {
          for (const id of ['one', 'two', 'one']) {
            const message = { id, model: 'large', usage: { input_tokens: 1_000_000 } }
            await session.client.notify('_claude/sdkMessage', { message: { type: 'assistant', message } })
          }
          await session.call('Bash', { command: 'make' })
          await counted
          await session.cost(totalUsd)
        },
      },
    })
    await treeline.client.call('settings.update', { patch: { models: { large: { price } } } })
    const { id } = await start('SPEND')
    await expect.poll(async () => outline(await treeline.transcript(id))).toContain('call Bash')
    expect((await treeline.tree(id))[0]!.usage.costUsd).toBe(2)

    goOn()
    expect((await treeline.settled(id)).usage.costUsd).toBe(totalUsd)
    expect(await treeline.client.call('usage.report', {})).toMatchObject({
      total: { requests: 2 },
      spending: { todayUsd: totalUsd },
    })
  })

  test.each([
    { name: 'go on', model: 'large', inputTokens: 4e6, usd: 4.5, costUsd: 4.5 },
    { name: 'go on, with a model of unknown price', model: 'odd', inputTokens: 4e6, usd: 4.5, costUsd: 4.5 },
    { name: 'start afresh', model: 'large', inputTokens: 2e6, usd: 2.25, costUsd: 4.5 },
    { name: 'start from older ones', model: 'large', inputTokens: 3e6, usd: 3.25, costUsd: 4.25 },
    { name: 'are zeros after a crash', model: 'large', inputTokens: 0, usd: 0, costUsd: 4.25 },
  ])('loses no request when the totals of a resumed agent $name', async ({ model, costUsd, ...later }) => {
    const turn = (inputTokens: number, usd: number) => async (session: ScriptedSession) => {
      const usage = { input_tokens: 2e6 }
      for (const message of [
        { type: 'assistant', message: { id: 'one', model, usage } },
        { type: 'result', usage, modelUsage: { [model]: { inputTokens } }, total_cost_usd: usd },
      ])
        await session.client.notify('_claude/sdkMessage', { message })
      await session.cost(usd)
    }
    const { treeline, run } = await withAgent({
      turns: { FIRST: turn(2e6, 2.25), SECOND: turn(later.inputTokens, later.usd) },
    })
    const price = { input: 1, output: 1, cacheRead: 1, cacheWrite: 1 }
    await treeline.client.call('settings.update', { patch: { models: { large: { price } } } })
    const { id } = await run('FIRST')
    await treeline.restart()
    await send(treeline, id, 'SECOND')
    const { total } = await treeline.client.call('usage.report', {})
    expect(total).toMatchObject({ requests: 2, inputTokens: 4e6, costUsd })
  })

  test('is still known after a first turn that was interrupted before it used anything', async () => {
    const { agent, treeline, start } = await withAgent({
      turns: { OOPS: (session) => session.cancelled, SPEND: (session) => session.cost(3) },
    })
    const { id } = await start('OOPS')
    await expect.poll(() => agent.prompts()).toEqual(['OOPS'])
    await treeline.client.call('agents.interrupt', { id })
    expect((await send(treeline, id, 'SPEND')).usage.costUsd).toBe(3)
  })

  test('is labelled on a subscription, and neither uses up a budget nor waits for one', async () => {
    const resetsAt = new Date(Date.now() + 3_600_000).toISOString()
    const meters = [
      { meterId: 'five', label: '5-hour limit', usedPercent: 93, resetsAt, status: 'warning' },
      { meterId: 'old', label: 'Past limit', usedPercent: 10, resetsAt: '2020-01-01T00:00:00Z' },
    ]
    const { treeline, run } = await withAgent(
      {
        turns: {
          async PLAN(session) {
            await subscribe(session)
            await session.client.notify('quota/status_update', {
              pools: [{ poolId: 'plan', label: 'Plan', state: 'available', meters }],
            })
            await session.cost(500)
          },
          ANOTHER: subscribe,
        },
      },
      { key: true, scenes: { NATIVE: [say('One.')] } },
    )
    await treeline.client.call('settings.update', { patch: { dailyBudgetUsd: 0.000001 } })
    const { id, usage } = await run('PLAN')
    expect(usage).toMatchObject({ costUsd: 500, notBilledUsd: 500 })
    expect((await treeline.run('NATIVE')).state).toBe('completed')
    expect((await treeline.run('NATIVE')).state).toBe('needs-input')
    expect((await send(treeline, id, 'More')).state).toBe('completed')
    expect((await run('ANOTHER')).state).toBe('completed')

    await treeline.restart()
    const report = await json(treeline, 'usage')
    expect(report.total.notBilledUsd).toBe(500)
    expect(report.spending).toMatchObject({
      notBilledUsd: 500,
      plans: [{ runtime: 'scripted', limits: [{ label: '5-hour limit', usedPercent: 93 }] }],
    })
    expect(report.spending.todayUsd).toBeLessThan(1)
    expect((await treeline.cli(['usage'])).stdout).toMatch(
      /\$500\.00 not billed.*\nscripted, 5-hour limit: 93% used/,
    )
    expect((await treeline.cli(['ls'])).stdout).toContain('$500.00 (not billed)')
  })
})

describe('a budget', () => {
  test('interrupts a billed session and its subagent, and Allow more lets it go on, even after a restart', async () => {
    const cancelled: string[] = []
    const { agent, treeline, start } = await withAgent({
      turns: {
        async SPEND(session) {
          const child = await session.child('Helper')
          void child.cancelled.then(() => cancelled.push('child'))
          await session.cost(3)
          await session.cancelled
          cancelled.push('lead')
        },
        [GO_ON]: (session) => session.say('Finished.'),
      },
    })
    const { id } = await start('SPEND', { maxBudgetUsd: 2 })
    const card = await nextItem(treeline)
    expect(card).toMatchObject({ kind: 'budget', input: { limit: 'session', used: 3, cap: 2 } })
    await expect.poll(() => cancelled.toSorted()).toEqual(['child', 'lead'])
    expect((await treeline.tree(id)).map(({ state }) => state)).toEqual(['needs-input', 'stopped'])

    await treeline.restart()
    expect(agent.prompts()).toEqual(['SPEND'])
    await treeline.client.call('inbox.allow', { id: card.id })
    expect(await treeline.settled(id)).toMatchObject({ state: 'completed', result: 'Finished.' })
    expect(agent.prompts()).toEqual(['SPEND', expect.stringContaining(GO_ON)])
  })

  test('lets the turn end that reached the day’s, and holds the next and a new session', async () => {
    const { agent, treeline, run } = await withAgent({ turns: { SPEND: (session) => session.cost(3) } })
    await treeline.client.call('settings.update', { patch: { dailyBudgetUsd: 2 } })
    const first = await run('SPEND')
    expect(first.state).toBe('completed')
    expect((await send(treeline, first.id, 'Next')).state).toBe('needs-input')
    const second = await run('Other')
    expect(agent.prompts()).toEqual(['SPEND'])

    const cards = await treeline.inbox()
    expect(cards).toMatchObject([{ input: { limit: 'day' } }, { input: { limit: 'day' } }])
    await treeline.client.call('inbox.allow', { id: cards[0]!.id })
    await Promise.all([first, second].map(({ id }) => treeline.settled(id)))
    expect(agent.prompts().sort()).toEqual(['Next', 'Other', 'SPEND'])
  })

  test('lets a turn end however recently another session was charged', async ({ signal }) => {
    const { promise: ending, resolve: end } = Promise.withResolvers<void>()
    const { agent, treeline, start } = await withAgent({
      turns: { OTHER: (session) => session.cost(1), LAST: () => ending },
    })
    const costOf = async (id: string) => (await treeline.tree(id))[0]!.usage.costUsd
    // `expect.poll` would move the clock.
    const until = async (isSo: () => unknown) => {
      while (!(await isSo())) await setImmediate(null, { signal })
    }
    vi.useFakeTimers({ toFake: ['setTimeout', 'clearTimeout'] })
    onTestFinished(() => void vi.useRealTimers())
    const { id } = await start('LAST', { maxBudgetUsd: 2 })
    await until(() => agent.prompts().length)
    const [session] = agent.sessions.values()
    const other = await start('OTHER')
    await until(() => costOf(other.id))
    vi.advanceTimersByTime(900)

    await session!.cost(3)
    await until(() => costOf(id))
    vi.advanceTimersByTime(900)
    end()
    await until(async () => (await treeline.tree(id))[0]!.state !== 'working')
    expect((await treeline.tree(id))[0]!.state).toBe('completed')
  })
})

test('Pause all interrupts a working agent, keeps an open prompt and its answer back, and starts nothing', async () => {
  const answers: string[] = []
  const { agent, treeline, start } = await withAgent({
    turns: {
      async WORK(session) {
        await subscribe(session)
        await session.cost(1)
        await session.cancelled
      },
      async ASK(session) {
        const call = await session.call('Bash', { command: 'make' })
        answers.push(await call.ask())
        await call.finish('Made.')
      },
    },
  })
  const { client } = treeline
  const doing = async (id: string) => (await treeline.tree(id))[0]!.doing.kind
  const [working, asking] = [await start('WORK'), await start('ASK')]
  const prompt = await nextItem(treeline)
  await expect.poll(async () => (await treeline.tree(working.id))[0]!.usage.costUsd, slowly).toBe(1)

  await client.call('spending.pause', { paused: true })
  await expect.poll(() => agent.received('session/cancel')).toHaveLength(1)
  await client.call('inbox.allow', { id: prompt.id })
  const ids = [working.id, asking.id, (await start('LATER')).id]
  await expect.poll(() => Promise.all(ids.map(doing))).toEqual(['paused', 'paused', 'paused'])
  expect([agent.prompts().length, answers]).toEqual([2, []])

  await client.call('spending.pause', { paused: false })
  for (const id of ids) expect((await treeline.settled(id)).state).toBe('completed')
  expect(answers).toEqual(['allow'])
  expect(outline(await treeline.transcript(working.id))).toEqual([
    'user: WORK',
    'notice: Interrupted, since all sessions were paused.',
    expect.stringContaining(GO_ON),
    'say: Done.',
  ])
})

test('a budget is not left to look as if it held where an agent turns out to report no cost', async () => {
  const { treeline, run } = await withAgent()
  const { id, state } = await run('GO', { maxBudgetUsd: 5 })
  expect([state, (await run('GO')).state]).toEqual(['failed', 'completed'])
  expect(outline(await treeline.transcript(id)).join()).toContain('reported no cost')
})
