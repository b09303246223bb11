import { expect, onTestFinished, test, vi } from 'vitest'
import type { Change, Page } from '#shared/protocol'
import { touch } from '#testing/cli'
import { nextItem, runMany, spawn } from '#testing/probes'
import { startTreeline } from '#testing/vitest'
import { bash, bypass } from '#testing/worktrees'
import { call, calls, say } from '../../electron/demo/script'
import { Views } from '../../electron/supervisor/agents/views'
import { pageOf } from '../../electron/supervisor/machines/pages'

const idsOf = ({ sessions }: Pick<Page, 'sessions'>) => sessions.map(({ id }) => id)

test('the first overview has all that is unfinished and one page, and later pages have the rest', async () => {
  const treeline = await startTreeline({
    files: { 'tree.txt': 'oak\n' },
    scenes: {
      ASK: [touch],
      FAIL: [{ error: { status: 400, type: 'invalid_request_error', message: 'No.' } }],
      DENIED: [calls(spawn('CHILD', { run_in_background: true })), say('Started.'), say('Heard.')],
      CHILD: [touch, say('Tried.')],
      PLANT: [bash('echo elm > tree.txt'), say('Planted.')],
      SERVE: [call('Bash', { command: 'tail -f /dev/null', run_in_background: true }), say('Serving.')],
    },
  })
  const { client } = treeline
  const pinned = await treeline.run('PIN')
  await client.call('sessions.update', { id: pinned.id, pinned: true })
  const unfinished = [pinned]
  for (const prompt of ['ASK', 'FAIL', 'DENIED']) unfinished.push(await treeline.run(prompt))
  unfinished.push(
    await treeline.run('PLANT', { ...bypass, worktree: true }),
    await treeline.run('SERVE', bypass),
  )
  await nextItem(treeline, 'denial')
  const finished = await runMany(treeline, 20)

  const views = vi.spyOn(Views.prototype, 'session')
  onTestFinished(() => views.mockRestore())
  const first = await client.call('overview.subscribe', { finished: 5 })
  expect(views).toHaveBeenCalledTimes(first.sessions.length)
  const latest = finished.toSorted((a, b) => b.updatedAt - a.updatedAt)
  expect(first).toMatchObject({ since: latest[4]!.updatedAt, totals: { '': 26 } })
  expect(idsOf(first)).toEqual(
    idsOf({ sessions: [...unfinished, ...finished.filter(({ updatedAt }) => updatedAt >= first.since)] }),
  )
  expect(first.items).toEqual(await treeline.inbox())

  const seen = idsOf(first)
  for (let before = first.since; before > 0;) {
    const page = await client.call('overview.page', { before, finished: 5 })
    seen.push(...idsOf(page))
    before = page.since
  }
  // A program that names no number gets them all.
  const whole = await client.call('overview.subscribe', {})
  expect([whole.sessions.length, whole.since]).toEqual([26, 0])
  expect(seen.sort()).toEqual(idsOf(whole).sort())
  // A mirror of another machine cuts the same page from the rows alone.
  expect(idsOf(pageOf([whole], { finished: 5, held: [] }))).toEqual(idsOf(first))
})

test('a session that was not loaded comes whole when it changes, with its fellow tries', async () => {
  const treeline = await startTreeline({
    files: { 'tree.txt': 'oak\n' },
    scenes: { PARENT: [calls(spawn('CHILD')), say('Heard.'), say('Again.')], CHILD: [say('Looked.')] },
  })
  const { client, project, env } = treeline
  const parent = await treeline.run('PARENT')
  const sessions = [1, 2].map(() => ({ cwd: project, prompt: 'TRY' }))
  const tries = idsOf({ sessions: await client.call('sessions.create', { sessions, asTries: true, env }) })
  await client.call('sessions.wait', { ids: tries })
  const [other] = await runMany(treeline, 1)

  // Another client has had every agent.
  await client.call('overview.subscribe', {})
  const overview = await client.call('overview.subscribe', { finished: 0, held: [other!.id, 'unknown'] })
  expect(overview.totals).toEqual({ '': 3 })
  expect(idsOf(overview).filter((id) => !tries.includes(id))).toEqual([other!.id])
  expect(idsOf(await client.call('overview.session', { id: tries[1]! }))).toEqual(tries)

  const changes: Change[] = []
  client.on('change', (change) => changes.push(change))
  const changeOf = (id: string) => changes.find((change) => idsOf(change).some((each) => each === id))!
  await client.call('agents.send', { id: parent.id, text: 'Once more' })
  expect(changeOf(parent.id).agents.map(({ depth }) => depth)).toEqual([0, 1])
  await client.call('sessions.update', { id: tries[0]!, title: 'Renamed' })
  expect(
    idsOf(changeOf(tries[0]!))
      .filter((id) => id !== parent.id)
      .sort(),
  ).toEqual(tries.toSorted())

  await client.call('sessions.update', { id: other!.id, archived: true })
  expect(changes.flatMap(({ totals }) => totals ?? [])).toEqual([{ '': 2 }])
  expect(idsOf(await client.call('overview.session', { id: other!.id }))).toEqual([])

  // A group counts for as long as any of its tries is live.
  const total = async () => (await client.call('overview.subscribe', { finished: 0 })).totals['']
  const totals = []
  for (const [index, archived] of [
    [0, true],
    [1, true],
    [0, false],
    [1, false],
  ] as const) {
    await client.call('sessions.update', { id: tries[index]!, archived })
    totals.push(await total())
  }
  for (const id of [other!.id, ...tries]) {
    await client.call('sessions.delete', { id })
    totals.push(await total())
  }
  expect(totals).toEqual([2, 1, 2, 2, 2, 2, 1])
})
