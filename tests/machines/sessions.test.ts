import { readdir, readFile } from 'node:fs/promises'
import { join } from 'node:path'
import { expect } from 'vitest'
import type { Change } from '#shared/protocol'
import type { Entry } from '#shared/transcript'
import { touch } from '#testing/cli'
import { fileIn, held, nextItem, spawn } from '#testing/probes'
import { startTreeline } from '#testing/vitest'
import { call, calls, say } from '../../electron/demo/script'
import { deskWithMachine, networkTest, untilMachineIs } from './helpers'

const QUICK = { settings: { machineTimeoutSeconds: 5 } }

networkTest("another machine's session is started, watched, answered and found like one's own", async () => {
  const { desk, remote, startThere } = await deskWithMachine(
    {
      scenes: {
        ASK: [call('Bash', { command: 'env > variables' }), say('The larch is marked.')],
        DELEGATE: [
          calls(spawn('CHILD', { run_in_background: true })),
          say('Started.'),
          say('Heard.'),
          say('Heard.'),
        ],
        CHILD: [touch, say('Tried.'), say('Tried again.')],
      },
    },
    { scenes: { HERE: [say('A larch here.')] }, env: { ONLY_ON_THE_DESK: 'private' } },
  )
  const { seq } = await desk.client.call('overview.subscribe', {})
  const changes: Change[] = []
  desk.client.on('change', (change) => changes.push(change))
  const own = await desk.run('HERE')

  const session = await startThere('ASK')
  const prompt = await nextItem(desk, 'permission')
  expect([own.machine, session.machine, prompt.machine]).toEqual([null, 'build', 'build'])
  await desk.client.call('inbox.allow', { id: prompt.id.slice(0, 8), env: desk.env })
  const settled = await desk.client.call('sessions.wait', { ids: [session.id, own.id] })
  expect(settled.map(({ result }) => result)).toEqual(['The larch is marked.', 'A larch here.'])
  expect(fileIn(remote, 'variables')).toContain(`HOME=${remote.home}`)
  expect(fileIn(remote, 'variables')).not.toContain('ONLY_ON_THE_DESK')
  expect(desk.model.requests.map(({ scene }) => scene)).toEqual(['HERE'])

  const delegating = await startThere('DELEGATE')
  const denial = await nextItem(desk, 'denial')
  expect((await desk.tree(delegating.id)).map(({ depth }) => depth)).toEqual([0, 1])
  await desk.client.call('inbox.allow', { id: denial.id })
  await expect.poll(() => fileIn(remote, 'mark')).toBe('')
  await desk.settled(delegating.id)
  expect(changes.map((change) => change.seq)).toEqual(changes.map((_, index) => seq + index + 1))
  expect(changes.flatMap(({ items }) => items).map(({ status }) => status)).toContain('allowed')

  // Once it is archived, no mirror has its id.
  await desk.client.call('sessions.update', { id: session.id, archived: true })
  expect((await desk.client.call('sessions.list', {})).map(({ id }) => id)).toEqual([delegating.id, own.id])
  expect(await desk.client.call('sessions.get', { id: session.id.slice(0, 8) })).toMatchObject({
    machine: 'build',
  })
  const hits = await desk.client.call('archive.search', { query: 'larch' })
  expect(hits.map(({ machine }) => machine)).toEqual(['build', null])
  const page = await desk.client.call('archive.list', { offset: 1, limit: 2 })
  expect([page.total, ...page.sessions.map(({ id }) => id)]).toEqual([3, session.id, own.id])
  expect(await desk.client.call('archive.unknownIds', { ids: [session.leadId, 'gone'] })).toEqual(['gone'])

  const usage = await desk.client.call('usage.report', {})
  const requests = remote.model.requests.length
  expect(usage.byMachine.map(({ key, requests }) => [key, requests])).toEqual([
    ['build', requests],
    ['', 1],
  ])
  expect([usage.total.requests, usage.byDay.at(-1)?.requests]).toEqual([requests + 1, requests + 1])
  expect(usage.byProject.map(({ key }) => key)).toEqual([`build:${remote.project}`, desk.project])

  const folder = join(desk.root, 'exported')
  const { files } = await desk.client.call('sessions.export', { id: delegating.id, folder })
  expect([files.length, (await readdir(folder)).length]).toEqual([3, 1])
  expect(await readFile(files[0]!, 'utf8')).toContain('Started.')
  await expect(desk.client.call('key.check', { env: desk.env, machine: 'build' })).rejects.toThrow(
    'cannot be sent',
  )

  // One path on two machines is two projects.
  const twin = await desk.run('HERE', { cwd: remote.project })
  const facets = await desk.client.call('archive.facets', {})
  expect(facets.project).toContainEqual({ value: `build:${remote.project}`, count: 2 })
  for (const [project, total, found] of [
    [remote.project, 1, twin],
    [`build:${remote.project}`, 2, session],
  ] as const) {
    expect((await desk.client.call('archive.list', { filter: { project } })).total).toBe(total)
    expect(await desk.client.call('archive.search', { query: 'larch', filter: { project } })).toMatchObject([
      { sessionId: found.id },
    ])
  }

  await desk.client.call('machines.remove', { name: 'BUILD' })
  expect((await desk.client.call('sessions.list', {})).map(({ id }) => id)).toEqual([twin.id, own.id])
  expect(changes.flatMap(({ deleted = [] }) => deleted)).toEqual([delegating.id])
  expect(await remote.client.call('sessions.list', { all: true })).toHaveLength(2)
})

networkTest(
  'sessions go on through a partition, show as last seen, and are caught up with afterwards',
  async () => {
    const reply = held(say('Done while you were away.'))
    const { desk, remote, host, startThere } = await deskWithMachine(
      { scenes: { WORK: [reply.step], ASK: [touch, say('Marked.')], OLD: [say('x'.repeat(100_000))] } },
      QUICK,
      startTreeline,
    )
    await desk.settled((await startThere('OLD')).id)
    const [working, asking] = [await startThere('WORK'), await startThere('ASK')]
    const prompt = await nextItem(desk, 'permission')
    await reply.reached
    const { entries } = await desk.client.call('transcript.subscribe', { id: working.id })
    const followed: Entry[] = [...entries]
    desk.client.on('entries', (data) => followed.push(...data.entries))
    const waiting = desk.settled(working.id)

    await host.cut()
    await untilMachineIs(desk, 'offline')
    const away = await desk.client.call('overview.subscribe', {})
    expect(away.sessions.map(({ state }) => state)).toEqual(['completed', 'offline', 'offline'])
    expect(away.sessions[1]?.lastSeenAt).toBeGreaterThan(working.createdAt)
    expect(away.agents[1]).toMatchObject({
      state: 'offline',
      activity: expect.stringMatching(/^Last seen .*\d\d:\d\d$/),
    })
    await expect(desk.client.call('inbox.allow', { id: prompt.id })).rejects.toMatchObject({
      code: 'offline',
    })
    expect(await desk.client.call('sessions.wait', { ids: [working.id], timeoutSeconds: 0 })).toMatchObject([
      { state: 'offline' },
    ])
    for (const asked of [
      desk.client.ask('archive.search', { query: 'oak' }),
      desk.client.ask('usage.report', {}),
    ])
      expect((await asked).unanswered).toEqual(['build'])
    expect(await desk.client.call('archive.unknownIds', { ids: ['perhaps-there'] })).toEqual([])
    expect((await desk.run('HERE')).state).toBe('completed')

    reply.open()
    await remote.settled(working.id)
    const added = await remote.run('NEW')
    const before = await host.traffic()
    await host.mend()
    expect((await waiting).result).toBe('Done while you were away.')
    await expect.poll(() => followed).toEqual(await remote.transcript(working.id))
    const own = await remote.client.call('sessions.list', {})
    const mirrored = (await desk.client.call('sessions.list', {})).filter(({ machine }) => machine)
    expect(mirrored).toEqual(own.map((session) => ({ ...session, machine: 'build' })))
    expect(mirrored[0]?.id).toBe(added.id)
    expect((await host.traffic()) - before, 'the large session was not sent again').toBeLessThan(100_000)
    expect([(await remote.settled(asking.id)).state, fileIn(remote, 'mark')]).toEqual([
      'needs-input',
      undefined,
    ])

    // What was last seen outlasts a restart here, and a pause reaches a machine that was away.
    await host.cut()
    await desk.restart()
    await untilMachineIs(desk, 'offline')
    expect((await desk.inbox()).map(({ id }) => id)).toEqual([prompt.id])
    expect((await desk.client.ask('spending.pause', { paused: true })).unanswered).toEqual(['build'])
    await remote.client.call('inbox.deny', { id: prompt.id })
    await remote.client.call('sessions.delete', { id: added.id })
    await host.mend()
    await expect.poll(async () => (await remote.client.call('status', {})).paused).toBe(true)
    expect(await desk.inbox()).toEqual([])
    await expect(desk.client.call('sessions.get', { id: added.id })).rejects.toMatchObject({
      code: 'not-found',
    })
    await desk.client.call('spending.pause', { paused: false })
    expect((await remote.client.call('status', {})).paused).toBe(false)
  },
)

networkTest(
  'a command whose answer is lost acts once, and a crash or a shutdown there is told apart',
  async () => {
    const { desk, remote, host, startThere } = await deskWithMachine({}, QUICK)
    const countThere = async () => (await remote.client.call('sessions.list', {})).length
    await desk.client.call('overview.subscribe', {})
    const lost = new Promise<void>((resolve) =>
      desk.client.on('change', ({ app }) => app?.machines[0]?.state === 'offline' && resolve()),
    )

    await host.cut('to-desk')
    const starting = startThere('ONCE')
    await expect.poll(countThere).toBe(1)
    await lost
    await host.mend()
    const session = await starting
    expect((await remote.client.call('sessions.list', {})).map(({ id }) => id)).toEqual([session.id])

    await host.cut()
    await expect(startThere('NEVER')).rejects.toThrow('may or may not have been done')
    await host.mend()
    await untilMachineIs(desk, 'connected')
    expect(await countThere()).toBe(1)

    await remote.restart({ kill: true })
    const later = await remote.run('AFTER THE CRASH')
    await expect
      .poll(async () => (await desk.client.call('sessions.list', {})).map(({ id }) => id))
      .toEqual([later.id, session.id])

    await remote.stop()
    await untilMachineIs(desk, 'stopped')
    await expect(startThere('NOT NOW')).rejects.toThrow('shut down there')
    expect(await desk.client.call('machines.connect', { name: 'build' })).toMatchObject({
      state: 'connected',
    })
  },
)
