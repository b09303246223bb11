import { once } from 'node:events'
import { writeFileSync } from 'node:fs'
import { connect, createServer, type AddressInfo, type Socket } from 'node:net'
import { join } from 'node:path'
import { describe, expect, onTestFinished, test } from 'vitest'
import { textOf } from '#shared/transcript'
import { entriesOf, held, requestsOf, spawn, statesOf } from '#testing/probes'
import type { TestTreeline } from '#testing/treeline'
import { spawnTreeline, startTreeline } from '#testing/vitest'
import { attempts, calls, say, type Reply } from '../../electron/demo/script'
import { startCli } from '#testing/cli'

const never = new Promise(() => undefined)
const fanOut = (count: number) => calls(...Array.from({ length: count }, () => spawn('CHILD')))
const activityOf = async (treeline: TestTreeline, id: string) => (await treeline.tree(id)).at(-1)!.activity

async function startWith(treeline: TestTreeline, prompt: string, changes: Record<string, string>) {
  const sessions = [{ cwd: treeline.project, prompt }]
  const env = { ...treeline.env, ...changes }
  return (await treeline.client.call('sessions.create', { sessions, env }))[0]!
}

/** A way to the model that the test can take down. */
async function networkTo({ model }: TestTreeline) {
  const sockets = new Set<Socket>()
  const server = createServer((near) => {
    const far = connect(Number(new URL(model.url).port), '127.0.0.1')
    for (const socket of [near, far]) sockets.add(socket.on('error', () => undefined))
    near.pipe(far).pipe(near)
  })
  await once(server.listen(0, '127.0.0.1'), 'listening')
  const { port } = server.address() as AddressInfo
  const down = () => {
    server.close()
    for (const socket of sockets) socket.destroy()
  }
  onTestFinished(down)
  const up = () => server.listen(port, '127.0.0.1')
  return { env: { ANTHROPIC_BASE_URL: `http://127.0.0.1:${port}` }, down, up }
}

/** Treeline's processes run `code` first. */
const preloading = (code: string) => ({
  NODE_OPTIONS: `--import=data:text/javascript,${encodeURIComponent(code)}`,
})

const FAST_CLOCK = preloading(`const { now } = Date, start = now(), set = setTimeout
  Date.now = () => start + (now() - start) * 1000
  globalThis.setTimeout = (run, ms, ...rest) => set(run, ms <= 1000 ? ms / 50 : ms, ...rest)`)

describe('a fault that passes', () => {
  test('holds back every session on that model, says until when, and holds no slot', async () => {
    const until = new Date(Date.now() + 3_600_000)
    const treeline = await startTreeline({
      settings: { maxConcurrentRequests: 1 },
      scenes: { LIMITED: [{ error: { status: 429, retryAfter: until.toUTCString() } }] },
    })
    const limited = await treeline.start('LIMITED')
    await expect.poll(() => statesOf(treeline, limited.id)).toEqual(['waiting'])
    const other = await treeline.start('OTHER')
    await expect.poll(() => statesOf(treeline, other.id)).toEqual(['waiting'])
    expect((await treeline.tree(other.id))[0]).toMatchObject({
      activity: expect.stringMatching(/^Rate limited/),
      doing: { cause: 'rate-limit', at: expect.closeTo(until.getTime(), -4) },
    })
    expect(treeline.model.requests).toHaveLength(1)

    await treeline.client.call('sessions.configure', { id: other.id, model: 'opus' })
    expect((await treeline.settled(other.id)).state).toBe('completed')
    await treeline.client.call('agents.stop', { id: limited.id })
    expect(await statesOf(treeline, limited.id)).toEqual(['stopped'])
  })

  test('never ends a fan-out, which sends one request ahead and then follows', async () => {
    const everyone = Promise.withResolvers<void>()
    const arrivals: number[] = []
    const child = async (): Promise<Reply> => {
      const place = arrivals.push(Date.now())
      if (place === 12) everyone.resolve()
      await everyone.promise
      return place <= 13 ? { error: { status: 429, retryAfter: 1 } } : say('Done.')
    }
    const treeline = await startTreeline({ scenes: { LEAD: [fanOut(12)], CHILD: [child] } })
    const { id } = await treeline.run('LEAD')

    expect(await statesOf(treeline, id)).toEqual(Array(13).fill('completed'))
    expect(arrivals).toHaveLength(25)
    // Only the thirteenth was sent between the two waits, and neither wait was cut short.
    expect(arrivals[12]! - arrivals[11]!).toBeGreaterThanOrEqual(990)
    expect(arrivals[13]! - arrivals[12]!).toBeGreaterThanOrEqual(990)
  })

  test('is outlasted however often it comes', async () => {
    const statuses = [429, 529, 500, 503, 408].flatMap((status) => [status, status, status, status])
    const treeline = await spawnTreeline({
      env: FAST_CLOCK,
      script: () => (statuses.length > 0 ? { error: { status: statuses.pop()! } } : say('At last.')),
    })
    expect([(await treeline.run('GO')).result, treeline.model.requests.length]).toEqual(['At last.', 21])
  })

  test('shows in the inbox when an overload always comes in the middle of the reply', async () => {
    let isOverloaded = true
    const treeline = await spawnTreeline({
      env: FAST_CLOCK,
      script: () => (isOverloaded ? { text: 'Half', streamError: 'overloaded_error' } : say('Whole.')),
    })
    const { id } = await treeline.start('GO')
    await expect.poll(treeline.inbox).toMatchObject([{ input: { cause: 'keeps-failing' } }])
    isOverloaded = false
    await expect.poll(() => statesOf(treeline, id)).toEqual(['completed'])
    expect(await treeline.inbox()).toEqual([])
  })

  test("shows in the inbox once it persists, through others' successes, until its own request is taken", async () => {
    let isBroken = true
    const treeline = await spawnTreeline({
      env: FAST_CLOCK,
      scenes: {
        BROKEN: [() => (isBroken ? { error: { status: 502, message: 'No upstream.' } } : say('Up.'))],
      },
    })
    const { id } = await treeline.start('BROKEN')
    const detail = expect.stringMatching(/^127\.0\.0\.1:\d+: No upstream/)
    await expect.poll(treeline.inbox).toMatchObject([{ input: { cause: 'keeps-failing', detail } }])
    const items = await treeline.inbox()
    expect((await treeline.run('OTHER')).state).toBe('completed')
    const tries = requestsOf(treeline, 'BROKEN').length
    await expect.poll(() => requestsOf(treeline, 'BROKEN').length).toBeGreaterThan(tries + 1)
    expect(await treeline.inbox()).toEqual(items)
    await expect.poll(() => statesOf(treeline, id)).toEqual(['waiting'])
    const { child } = startCli(treeline, ['wait', id.slice(0, 8)], { NODE_OPTIONS: '' })
    expect(String(await once(child.stderr, 'data'))).toContain('No upstream')

    isBroken = false
    expect((await child).exitCode).toBe(0)
    expect([(await treeline.settled(id)).result, await treeline.inbox()]).toEqual(['Up.', []])
  })

  test('is outlasted: no network in mid-session, then the network again', async () => {
    const treeline = await startTreeline({
      scenes: { GO: [attempts({ text: 'lost', hold: never }, say('Whole.'))] },
    })
    const network = await networkTo(treeline)
    const { id } = await startWith(treeline, 'GO', network.env)
    await expect.poll(async () => (await treeline.client.call('transcript.read', { id })).draft).toBeTruthy()
    network.down()
    await expect
      .poll(() => activityOf(treeline, id))
      .toMatch(/^API unreachable, trying again at \d\d:\d\d:\d\d$/)
    network.up()
    expect((await treeline.settled(id)).result).toBe('Whole.')
  })

  test('after a sleep, a dead stream is dropped and a wait that is over ends', async () => {
    const treeline = await spawnTreeline({
      env: preloading(`import { existsSync } from 'node:fs'
        const { now } = Date
        Date.now = () => now() + (existsSync(process.env.HOME + '/slept') ? 7_200_000 : 0)`),
      scenes: {
        DEAD: [attempts({ text: 'lost', hold: never }, say('Whole.'))],
        LIMITED: [attempts({ error: { status: 429, retryAfter: 3600 } }, say('Through.'))],
      },
    })
    const { id } = await treeline.start('DEAD')
    await expect.poll(async () => (await treeline.client.call('transcript.read', { id })).draft).toBeTruthy()
    const limited = await treeline.start('LIMITED')
    await expect.poll(() => statesOf(treeline, limited.id)).toEqual(['waiting'])
    writeFileSync(join(treeline.home, 'slept'), '')

    expect((await treeline.settled(limited.id)).result).toBe('Through.')
    await treeline.settled(id)
    expect((await entriesOf(treeline, id, 'reply')).map(({ content }) => textOf(content))).toEqual(['Whole.'])
  })

  test('a stream that stalls for five minutes is asked for again', async () => {
    const treeline = await spawnTreeline({
      env: preloading(`const set = setTimeout
        globalThis.setTimeout = (run, ms, ...rest) => set(run, ms > 290_000 && ms <= 300_000 ? 500 : ms, ...rest)`),
      scenes: { GO: [attempts({ text: 'lost', hold: never }, say('Whole.'))] },
    })
    expect((await treeline.run('GO')).result).toBe('Whole.')
  })
})

describe('a fault that does not pass', () => {
  test('pauses trees without failing them, across a restart, until one action resumes all', async () => {
    let isCapped = true
    const capped = { error: { status: 429, code: 'enforced_spend_limit_reached' } }
    const treeline = await spawnTreeline({
      scenes: { LEAD: [fanOut(2)], CHILD: [() => (isCapped ? capped : say('Found it.'))] },
    })
    const [first, second] = await Promise.all([treeline.run('LEAD'), treeline.run('LEAD')])
    const states = async () => (await statesOf(treeline, first.id)).sort()
    await expect.poll(states).toEqual(['needs-input', 'waiting', 'waiting'])
    const items = await treeline.inbox()
    expect(items).toMatchObject(Array(2).fill({ input: { limit: 'api', cause: 'spend-limit' } }))

    await treeline.restart({ kill: true })
    const { exitCode, stderr } = await treeline.cli(['wait', first.id])
    expect([exitCode, stderr]).toEqual([3, expect.stringContaining('Raise the limit')])
    expect(await treeline.inbox()).toEqual(items)

    isCapped = false
    await treeline.client.call('inbox.allow', { id: items[0]!.id })
    expect(await treeline.inbox()).toEqual([])
    for (const { id } of [first, second]) {
      await treeline.settled(id)
      expect(await statesOf(treeline, id)).toEqual(Array(3).fill('completed'))
    }
  })

  test('a rejected key is mended by a message that brings a good one, or by saving one', async () => {
    const treeline = await startTreeline()
    const start = () => startWith(treeline, 'GO', { ANTHROPIC_API_KEY: 'sk-wrong' })
    const [messaged, other] = [await start(), await start()]
    for (const { id } of [messaged, other]) expect((await treeline.settled(id)).state).toBe('needs-input')
    expect((await treeline.inbox())[0]!.reason).toMatch(/rejected the key.*Save a valid key/)

    await treeline.client.call('agents.send', { id: messaged.id, text: 'Again', env: treeline.env })
    expect((await treeline.settled(messaged.id)).state).toBe('completed')
    expect(await treeline.inbox()).toMatchObject([{ sessionId: other.id }])
    await treeline.client.call('sessions.delete', { id: messaged.id })
    await treeline.client.call('key.save', { key: treeline.env.ANTHROPIC_API_KEY! })
    expect((await treeline.settled(other.id)).state).toBe('completed')
    expect(treeline.model.rejections.splice(0).filter((why) => why.includes('key'))).toHaveLength(2)
  })

  test('includes an address that never answered, and replies that are billed and keep breaking', async () => {
    const treeline = await spawnTreeline({ env: FAST_CLOCK, script: () => ({ text: 'lost', cut: 'end' }) })
    const network = await networkTo(treeline)
    network.down()
    const { id } = await startWith(treeline, 'GO', network.env)
    await treeline.settled(id)
    const [item] = await treeline.inbox()
    expect(item!.reason).toMatch(/does not answer \(127\.0\.0\.1.*ANTHROPIC_BASE_URL/)

    await once(network.up(), 'listening')
    await expect.poll(treeline.inbox).toMatchObject([{ input: { cause: 'keeps-breaking' } }])
    expect(treeline.model.requests).toHaveLength(10)
  })

  test('is resumed without raising the session’s budget', async () => {
    const treeline = await startTreeline({
      scenes: { GO: [attempts({ text: 'Billed.', streamError: 'billing_error' }, say('Over budget.'))] },
    })
    const { id } = await treeline.run('GO', { maxBudgetUsd: 0.0001 })
    await treeline.client.call('inbox.allow', { id: (await treeline.inbox())[0]!.id })
    await treeline.settled(id)
    expect(await treeline.inbox()).toMatchObject([{ input: { limit: 'session' } }])
  })

  test('is told by its cause, pauses again if it was not mended, and can be given up on', async () => {
    const faults: [Reply, string][] = [
      [{ error: { status: 402 } }, 'billing'],
      [{ error: { status: 400, message: 'Your credit balance is too low.' } }, 'billing'],
      [
        { error: { status: 400, message: 'You have reached your specified API usage limits.' } },
        'spend-limit',
      ],
      [{ text: 'lost', streamError: 'authentication_error' }, 'key-rejected'],
      [{ error: { status: 403 } }, 'forbidden'],
    ]
    const replies = faults.map(([reply]) => reply)
    const treeline = await startTreeline({ script: () => replies.shift() ?? faults[0]![0] })
    const { id } = await treeline.run('GO')
    for (const [, cause] of faults) {
      const [item] = await treeline.inbox()
      expect(item!.input.cause).toBe(cause)
      await treeline.client.call('inbox.allow', { id: item!.id })
      await treeline.settled(id)
    }
    await treeline.client.call('inbox.deny', { id: (await treeline.inbox())[0]!.id })
    expect([await statesOf(treeline, id), treeline.model.requests.length]).toEqual([['stopped'], 6])
  })
})

describe('request slots', () => {
  test('a raised limit serves the queue at once, from the window or from an edit by hand', async () => {
    const treeline = await startTreeline({
      settings: { maxConcurrentRequests: 1 },
      scenes: { GO: [{ text: 'Still going.', hold: never }] },
    })
    for (let count = 0; count < 4; count++) await treeline.start('GO')
    const expectInFlight = async (count: number) => {
      const queued = async () =>
        (await treeline.client.call('overview.subscribe', {})).agents.filter(
          ({ doing }) => doing.kind === 'awaiting-slot',
        )
      await expect
        .poll(async () => [treeline.model.requests.length, (await queued()).length])
        .toEqual([count, 4 - count])
    }
    await expectInFlight(1)
    await treeline.client.call('settings.update', { patch: { maxConcurrentRequests: 2 } })
    await expectInFlight(2)
    writeFileSync(join(treeline.dataFolder, 'settings.json'), '{"maxConcurrentRequests": 3}')
    await expectInFlight(3)
  })

  test('a session of one agent goes ahead of the queue of a session of fifty', async () => {
    const child = held(say('Done.'))
    const treeline = await startTreeline({
      settings: { maxConcurrentRequests: 1 },
      scenes: { LEAD: [fanOut(49)], CHILD: [child.step], SMALL: [say('Done.')] },
    })
    const queuedIn = async (id: string) =>
      (await treeline.tree(id)).filter(({ activity }) => activity.includes('request slot')).length
    const large = await treeline.start('LEAD')
    await expect.poll(() => queuedIn(large.id)).toBeGreaterThan(8)
    const small = await treeline.start('SMALL')
    await expect.poll(() => queuedIn(small.id)).toBe(1)
    child.open()
    await treeline.settled(large.id)
    expect(treeline.model.requests.findIndex(({ scene }) => scene === 'SMALL')).toBe(3)
    expect(requestsOf(treeline, 'CHILD')).toHaveLength(49)
  })
})
