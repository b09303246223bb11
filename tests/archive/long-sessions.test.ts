import { join } from 'node:path'
import { expect, onTestFinished, test, vi } from 'vitest'
import { jsonl, reply, user } from '#testing/claude-files'
import { startTreeline } from '#testing/vitest'
import { writeFiles } from '../../electron/demo/sandbox'
import { Database } from '../../electron/supervisor/store/database'

test("a long session's reports are right, and none reads its transcript on the supervisor's thread", async () => {
  const treeline = await startTreeline()
  const { client, home } = treeline
  const load = async (turns: number) => {
    const lines = Array.from({ length: turns }, (_, index) => [
      user(`Question ${index}`),
      reply('Yes'),
    ]).flat()
    await writeFiles(home, { 'one.jsonl': jsonl(lines, { sessionId: 'one' }) })
    await client.call('import.run', { path: join(home, 'one.jsonl') })
    return (await client.call('archive.list', {})).sessions[0]!.id
  }
  const spy = vi.spyOn(Database.prototype, 'all')
  onTestFinished(() => spy.mockRestore())
  const report = async (id: string) => {
    spy.mockClear()
    const { agentMs } = await client.call('sessions.timeline', { id })
    const [recent] = await client.call('messages.recent', { id })
    const { context } = await client.call('agents.inspect', { id })
    await client.call('agents.setup', { id })
    const scans = spy.mock.calls.filter(([sql]) => sql.includes("body ->> '") && sql.includes('FROM entries'))
    return { agentMs, recent, hasContext: Object.values(context).some(Boolean), isHere: scans.length > 0 }
  }

  const short = await report(await load(10))
  expect(short).toMatchObject({ recent: 'Question 9', hasContext: true, isHere: true })
  expect(short.agentMs).toBeGreaterThan(0)
  const id = await load(900)
  expect(await report(id)).toEqual({
    ...short,
    agentMs: short.agentMs * 90,
    recent: 'Question 899',
    isHere: false,
  })

  // What the thread kept must not pass to a session that comes back under the same ids.
  await client.call('sessions.delete', { id })
  const lines = Array.from({ length: 1200 }, (_, index) =>
    index === 1 ? reply('Yes') : user(`Note ${index}`),
  )
  await writeFiles(home, { 'one.jsonl': jsonl(lines, { sessionId: 'one' }) })
  await client.call('import.run', { path: join(home, 'one.jsonl') })
  expect(await report(id)).toMatchObject({ agentMs: short.agentMs / 10, isHere: false })

  // The requests of an export are read in pages.
  await client.call('sessions.delete', { id })
  const [file] = await client.call('peer.export', { id: await load(600), format: 'jsonl' })
  expect(file!.text.match(/"treeline-request"/g)).toHaveLength(600)
})

test('a worker gets a long history in pages, and sends the model all of it', async () => {
  const lines = Array.from({ length: 250 }, (_, index) => [user(`Question ${index}`), reply('Yes')]).flat()
  const treeline = await startTreeline({ homeFiles: { 'one.jsonl': jsonl(lines, { sessionId: 'one' }) } })
  const { client, home, project, model, env } = treeline
  await client.call('import.run', { path: join(home, 'one.jsonl') })
  const [imported] = (await client.call('archive.list', {})).sessions
  const spy = vi.spyOn(Database.prototype, 'all')
  onTestFinished(() => spy.mockRestore())
  const { id } = await client.call('sessions.continue', {
    id: imported!.id,
    text: 'Go on',
    cwd: project,
    runtime: 'treeline',
    env,
  })
  expect((await treeline.settled(id)).state).toBe('completed')

  const sent = JSON.stringify(model.requests.at(-1)!.messages).match(/Question \d+/g)
  expect(sent).toEqual(Array.from({ length: 250 }, (_, index) => `Question ${index}`))
  const largest = Math.max(...spy.mock.results.map(({ value }) => value?.length ?? 0))
  expect(largest).toBeLessThan(250)
})
