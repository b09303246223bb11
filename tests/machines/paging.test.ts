import crypto, { type UUID } from 'node:crypto'
import { syncBuiltinESMExports } from 'node:module'
import { expect } from 'vitest'
import { PAGE_SESSIONS, type Change, type Rows } from '#shared/protocol'
import { runMany } from '#testing/probes'
import { deskWithMachine, networkTest, untilMachineIs } from './helpers'

const idsOf = ({ sessions }: Pick<Rows, 'sessions'>) => sessions.map(({ id }) => id).sort()

networkTest(
  'a machine sends a page of its finished sessions, and the rest are there when asked for',
  async () => {
    const { desk, remote, host } = await deskWithMachine()
    const { client } = desk
    await client.call('machines.remove', { name: 'build' })
    const old = await runMany(remote, 12)
    const recent = await runMany(remote, PAGE_SESSIONS, 13)
    // A session here has the same short id as an old one there.
    const shared = old[1]!.id.slice(0, 8)
    const { randomUUID } = crypto
    crypto.randomUUID = () => `${shared}${randomUUID().slice(8)}` as UUID
    syncBuiltinESMExports()
    const own = await runMany(desk, 1).finally(() => {
      crypto.randomUUID = randomUUID
      syncBuiltinESMExports()
    })
    expect(own[0]!.id).toMatch(shared)

    await client.call('overview.subscribe', { finished: PAGE_SESSIONS })
    const changes: Change[] = []
    client.on('change', (change) => changes.push(change))
    await client.call('machines.add', { name: 'build', destination: 'build' })
    const introduction = changes.find(({ totals }) => totals?.build)!
    expect(idsOf(introduction)).toEqual(idsOf({ sessions: recent }))
    expect(introduction.totals).toEqual({ build: 62 })

    const { id, leadId } = old[0]!
    expect(await client.call('sessions.wait', { ids: [id.slice(0, 8)] })).toMatchObject([
      { id, machine: 'build' },
    ])
    await expect(client.call('sessions.get', { id: shared })).rejects.toMatchObject({
      coded: { code: 'machine.ambiguous' },
    })
    expect(await desk.cli(['wait', '--on', 'build', own[0]!.id])).toMatchObject({
      stderr: expect.stringContaining('has the id'),
    })

    // What a client has loaded outlasts a restart there, and is not taken for archived.
    expect(await client.call('overview.session', { id: leadId })).toMatchObject({ sessions: [{ id }] })
    changes.length = 0
    await remote.restart({ kill: true })
    await client.call('machines.connect', { name: 'build' })
    await expect.poll(() => changes.findLast(({ since }) => since)?.sessions).toHaveLength(PAGE_SESSIONS + 1)
    await untilMachineIs(desk, 'connected')
    expect(changes.flatMap(({ archived = [] }) => archived)).toEqual([])

    // A machine that hangs holds up neither the list nor the pages, and what it owes comes when it can.
    await host.cut()
    const list = await client.ask('sessions.list', {})
    expect([list.result.length, list.unanswered]).toEqual([PAGE_SESSIONS + 2, ['build']])
    expect(await client.call('overview.page', { before: Date.now() })).toMatchObject({ since: 0 })
    expect(await client.call('machines.list', {})).toMatchObject([
      { state: 'connected', why: { code: 'machine.slow' } },
    ])
    await host.mend()
    await expect.poll(() => changes.findLast(({ totals }) => totals)?.sessions).toHaveLength(62)
    expect(await client.call('sessions.list', {})).toHaveLength(62 + own.length)

    const first = await client.call('overview.subscribe', { finished: 20 })
    expect(first.totals).toEqual({ '': own.length, build: 62 })
    expect(first.sessions.filter(({ updatedAt }) => updatedAt < first.since)).toEqual([])
    const sessions = [...first.sessions]
    for (let before = first.since; before > 0;) {
      const page = await client.call('overview.page', { before, finished: 20 })
      sessions.push(...page.sessions)
      before = page.since
    }
    expect(idsOf({ sessions })).toEqual(idsOf({ sessions: [...old, ...recent, ...own] }))
  },
)
