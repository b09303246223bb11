import { copyFileSync, readdirSync, readFileSync } from 'node:fs'
import { join } from 'node:path'
import Sqlite from 'better-sqlite3'
import { expect, onTestFinished, test, vi } from 'vitest'
import { jsonl, reply, user } from '#testing/claude-files'
import { held } from '#testing/probes'
import { FIXTURE_SETTINGS, FIXTURES } from '#testing/stored-format'
import { prepareSandbox, spawnTreeline, startTreeline } from '#testing/vitest'
import { SCRIPTED_KEY } from '../../electron/demo/sandbox'
import { call, say } from '../../electron/demo/script'
import { ErasureTable } from '../../electron/supervisor/store/erasure'

function filesWith({ dataFolder }: { dataFolder: string }, text: string): string[] {
  return readdirSync(dataFolder, { recursive: true, withFileTypes: true })
    .filter((entry) => entry.isFile() && !/\/(builds|processes)\b/.test(entry.parentPath))
    .filter((entry) => readFileSync(join(entry.parentPath, entry.name)).includes(text))
    .map(({ name }) => name)
}

test('saved output keeps no key, and once its session is deleted no file keeps its text', async () => {
  const treeline = await startTreeline({
    files: { 'long.txt': `${'zebracorn line\n'.repeat(4000)}${SCRIPTED_KEY}\n${'end\n'.repeat(9000)}` },
    scenes: { GO: [call('Bash', { command: 'cat long.txt' })] },
  })
  const { id } = await treeline.run('GO with zebracorn')
  expect(await treeline.client.call('archive.search', { query: 'zebracorn' })).not.toEqual([])
  await expect.poll(() => filesWith(treeline, '[API key withheld]').join()).toContain('.txt')
  expect(filesWith(treeline, SCRIPTED_KEY)).toEqual([])
  await treeline.client.call('sessions.delete', { id })
  expect(filesWith(treeline, 'zebracorn')).toEqual([])
})

test("a deleted session leaves an upgrade's backup too, which stays whole otherwise", async () => {
  const sandbox = await prepareSandbox({ settings: FIXTURE_SETTINGS })
  const path = join(sandbox.dataFolder, 'treeline.db')
  copyFileSync(join(FIXTURES, 'format-4.db'), path)
  const old = new Sqlite(path)
  old.exec("UPDATE agents SET phase = 'stopped' WHERE phase IN ('active', 'waiting')")
  const [id, ...others] = old.prepare('SELECT id FROM sessions ORDER BY rowid').pluck().all() as string[]
  old.prepare("UPDATE sessions SET title = 'zebracorn' WHERE id = ?").run(id)
  // Format 4 left what it deleted in free pages.
  old.exec(
    "CREATE TABLE stray AS SELECT replace(hex(zeroblob(900000)), '00', 'zebra' || 'corn'); DROP TABLE stray",
  )
  old.close()

  expect((await sandbox.cli(['delete', id!, '--yes'])).exitCode).toBe(0)
  expect(filesWith(sandbox, 'zebracorn')).toEqual([])
  const backup = new Sqlite(`${path}.v4.backup`)
  expect([
    backup.pragma('user_version', { simple: true }),
    backup.pragma('integrity_check', { simple: true }),
  ]).toEqual([4, 'ok'])
  expect(backup.prepare('SELECT id FROM sessions ORDER BY rowid').pluck().all()).toEqual(others)
  backup.close()
})

test('a deletion that a crash cut short is finished, and the session can be imported again meanwhile', async () => {
  const lines = Array.from({ length: 1500 }, (_, index) => [user(`zebracorn ${index}`), reply('Yes')]).flat()
  const treeline = await startTreeline({ homeFiles: { 'long.jsonl': jsonl(lines, { sessionId: 'long' }) } })
  const load = async () => {
    const { messages } = await treeline.client.call('import.run', { path: join(treeline.home, 'long.jsonl') })
    expect(messages).toBe(3000)
    return (await treeline.client.call('archive.list', {})).sessions[0]!.id
  }
  // All that the first transaction of a deletion does.
  const begin = (id: string) => {
    const database = new Sqlite(join(treeline.dataFolder, 'treeline.db'))
    database.prepare('DELETE FROM sessions WHERE id = ?').run(id)
    database.prepare('INSERT OR IGNORE INTO erasures VALUES (?)').run(id)
    const left = database.prepare('SELECT count(*) FROM entries').pluck().get()
    database.close()
    expect(left).toBe(3000)
  }
  begin(await load())
  expect(await treeline.client.call('archive.search', { query: 'zebracorn' })).toEqual([])
  expect((await treeline.client.call('usage.report', { since: '2026-01-01', days: 2 })).total.requests).toBe(
    0,
  )

  const id = await load()
  expect(await treeline.client.call('archive.search', { query: 'zebracorn 1499' })).toHaveLength(1)
  begin(id)
  // A shutdown would finish it, so the next supervisor gets the file as it is now.
  const next = await prepareSandbox()
  for (const name of ['treeline.db', 'treeline.db-wal'])
    copyFileSync(join(treeline.dataFolder, name), join(next.dataFolder, name))
  expect(filesWith(next, 'zebracorn')).not.toEqual([])
  await next.cli(['ls'])
  await expect.poll(() => filesWith(next, 'zebracorn')).toEqual([])
})

test('a deletion waits for an export under way, and one that comes again during its erasing is erased too', async () => {
  const lines = Array.from({ length: 600 }, (_, index) => [user(`zebracorn ${index}`), reply('Yes')]).flat()
  const treeline = await startTreeline({ homeFiles: { 'long.jsonl': jsonl(lines, { sessionId: 'long' }) } })
  const { client, home } = treeline
  const load = async () => {
    await client.call('import.run', { path: join(home, 'long.jsonl') })
    return (await client.call('archive.list', {})).sessions[0]!.id
  }
  const [scrubbed, mayFinish] = [Promise.withResolvers<void>(), Promise.withResolvers<void>()]
  const { erase } = ErasureTable.prototype
  const spy = vi.spyOn(ErasureTable.prototype, 'erase').mockImplementationOnce(async function (
    this: ErasureTable,
  ) {
    await erase.call(this)
    scrubbed.resolve()
    await mayFinish.promise
  })
  onTestFinished(() => spy.mockRestore())

  const id = await load()
  const exporting = client.call('sessions.export', { id, folder: home, format: 'md' })
  const first = client.call('sessions.delete', { id })
  const exported = readFileSync((await exporting).files[0]!, 'utf8')
  expect(new Set(exported.match(/zebracorn \d+/g)).size).toBe(600)

  await scrubbed.promise
  const second = client.call('sessions.delete', { id: await load() })
  await expect.poll(async () => (await client.call('archive.list', {})).total).toBe(0)
  mayFinish.resolve()
  await Promise.all([first, second])
  await expect.poll(() => filesWith(treeline, 'zebracorn')).toEqual([])
})

test.for(['is stopped', 'loses its supervisor'])(
  'the output of a command that %s keeps no key',
  async (how) => {
    const treeline = await spawnTreeline({
      files: { 'key.txt': SCRIPTED_KEY },
      scenes: { GO: [call('Bash', { command: 'cat key.txt; sleep 600', run_in_background: true })] },
    })
    const { id } = await treeline.start('GO', { permissionMode: 'bypassPermissions' })
    await expect.poll(() => filesWith(treeline, SCRIPTED_KEY).join()).toContain('bash-')
    await (how === 'is stopped' ? treeline.cli(['stop', id]) : treeline.restart({ kill: true }))
    await expect.poll(() => filesWith(treeline, '[API key withheld]').join()).toContain('bash-')
    expect(filesWith(treeline, SCRIPTED_KEY)).toEqual([])
  },
)

test('a wait for a session that is deleted meanwhile says that it is gone', async () => {
  const reply = held(say('Late.'))
  const treeline = await startTreeline({ scenes: { QUICK: [say('Done.')], SLOW: [reply.step] } })
  const [quick, slow] = [await treeline.run('QUICK'), await treeline.start('SLOW')]
  const waiting = treeline.client.call('sessions.wait', { ids: [quick.id, slow.id] })
  await treeline.client.call('sessions.delete', { id: quick.id })
  reply.open()
  await expect(waiting).rejects.toMatchObject({ code: 'not-found' })
})
