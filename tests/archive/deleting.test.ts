import { copyFileSync, readdirSync, readFileSync } from 'node:fs'
import { join } from 'node:path'
import Sqlite from 'better-sqlite3'
import { expect, test } from 'vitest'
import { FIXTURE_SETTINGS, FIXTURES } from '#testing/stored-format'
import { prepareSandbox, spawnTreeline, startTreeline } from '#testing/vitest'
import { SCRIPTED_KEY } from '../../electron/demo/sandbox'
import { call } from '../../electron/demo/script'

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

test('a large database is rewritten at once too', async () => {
  const treeline = await startTreeline({ scenes: { GO: [] } })
  const { id } = await treeline.run('GO')
  const database = new Sqlite(join(treeline.dataFolder, 'treeline.db'))
  // A stray copy that no deleted row covers, in a file of 40 MB.
  database.exec(`PRAGMA secure_delete = OFF; CREATE TABLE ballast AS SELECT zeroblob(40000000);
    CREATE TABLE stray AS SELECT replace(hex(zeroblob(90000)), '00', 'zebra' || 'corn'); DROP TABLE stray`)
  database.close()
  expect(filesWith(treeline, 'zebracorn')).not.toEqual([])
  await treeline.client.call('sessions.delete', { id })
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
