import { mkdtempSync, readdirSync, readFileSync, rmSync } from 'node:fs'
import { tmpdir } from 'node:os'
import { join } from 'node:path'
import Sqlite from 'better-sqlite3'
import { expect, onTestFinished, test } from 'vitest'
import type { SessionId } from '#shared/ids'
import { notice } from '#shared/transcript'
import { newAgent } from '../agents/new-agent'
import { Database } from './database'
import { Store } from './store'

const [DOOMED, KEPT] = ['doomed-id', 'kept-id'] as [SessionId, SessionId]

const TURNS = 1500

/** Two sessions whose rows share pages, grow and move, as they do in use. */
function interleaved() {
  const folder = mkdtempSync(join(tmpdir(), 'treeline-erasure-'))
  const db = new Database(join(folder, 'treeline.db'))
  const store = new Store(db)
  onTestFinished(() => {
    store.close()
    rmSync(folder, { recursive: true })
  })
  const leads = [DOOMED, KEPT].map((id, index) => {
    const word = ['zebracorn', 'pelican'][index]!
    const lead = newAgent({
      sessionId: id,
      kind: 'lead',
      type: 'lead',
      description: word,
      model: 'm',
      cwd: '/',
    })
    store.sessions.insert({
      ...{ id, leadId: lead.id, title: word, cwd: '/', options: { cwd: '/' }, env: {}, grants: [] },
      ...{ budgetUsd: null, source: 'treeline', sourceId: null, createdAt: 0 },
    })
    store.agents.insert(lead, { definition: null, task: word })
    store.commands.record(`create ${index}`, [{ id, leadId: lead.id, title: word }])
    return { lead, word }
  })
  for (let turn = 0; turn < TURNS; turn++) {
    for (const { lead, word } of leads) {
      const text = `${word} w${turn} `.repeat(1 + ((turn * 37) % 60))
      store.transcripts.append(lead, [notice('info', text)])
      store.agents.update(lead, { result: text })
    }
    if (turn % 7 === 0) while (store.search.indexSome());
  }
  db.run(
    "UPDATE entries SET body = json_set(body, '$.more', hex(zeroblob(length(body) / 2))) WHERE id % 3 = 0",
  )
  store.commands.record('task', { id: '1', subject: 'zebracorn' })
  store.commands.record('check', { passed: false, output: 'zebracorn' })
  store.transaction(() => {
    store.archive.delete(DOOMED)
    store.erasures.add(DOOMED)
  })
  const filesWith = (word: string) =>
    readdirSync(folder).filter((name) => readFileSync(join(folder, name)).includes(word))
  return { db, store, filesWith, kept: leads[1]!.lead }
}

test('erasing goes in steps between which others write, and leaves no word of the session and all of theirs', async () => {
  const { db, store, filesWith, kept } = interleaved()
  const count = () => db.value<number>('SELECT count(*) FROM entries')!
  expect(count()).toBe(2 * TURNS)
  store.erasures.deleteSome()
  expect(2 * TURNS - count()).toSatisfy((deleted: number) => deleted > 0 && deleted <= 200)
  await store.erasures.deleteRows()
  // Deleting the rows is not enough: SQLite left copies of some as it moved them.
  db.pragma('wal_checkpoint(TRUNCATE)')
  expect(filesWith('zebracorn w')).toEqual(['treeline.db'])

  let writes = 0
  const write = () => {
    // Rows that grow push their neighbours into other pages.
    db.run(
      "UPDATE entries SET body = json_set(body, '$.more', hex(zeroblob(?))) WHERE seq % 20 = ?",
      writes * 9,
      writes % 20,
    )
    store.transcripts.append(kept, [notice('info', `pelican ${++writes}`)])
    next = setImmediate(write)
  }
  let next = setImmediate(write)
  await store.erasures.erase().finally(() => clearImmediate(next))
  expect(writes).toBeGreaterThan(2)
  expect(filesWith('zebracorn')).toEqual([])
  // Nor does it come back from SQLite's cache.
  db.run('UPDATE entries SET at = at + 1')
  expect(filesWith('zebracorn')).toEqual([])

  expect([db.value('PRAGMA integrity_check'), db.pragma('wal_autocheckpoint')]).toEqual(['ok', 4000])
  while (store.search.indexSome());
  expect(store.search.find('pelican', {}, 5000)).toHaveLength(TURNS + writes)
  // The command still acts only once.
  expect(store.commands.find('create 0')).toEqual({ result: null })
  expect(store.commands.find('create 1')).toMatchObject({ result: [{ title: 'pelican' }] })

  const pages = db.pragma('page_count')
  db.run('DELETE FROM entries')
  store.erasures.shrink()
  expect(db.pragma('page_count')).toBeLessThan(pages / 2)
})

test('erasing waits for a reader that holds the log, and lets writes go on meanwhile', async () => {
  const { db, store, filesWith } = interleaved()
  const reader = new Sqlite(db.path, { readonly: true })
  reader.exec('BEGIN; SELECT 1 FROM entries LIMIT 1')
  await store.erasures.deleteRows()
  let isDone = false
  const erasing = store.erasures.erase().then(() => (isDone = true))
  await expect.poll(() => db.pragma('wal_autocheckpoint')).toBe(0)
  store.commands.record('meanwhile', 1)
  expect([isDone, filesWith('zebracorn').length > 0]).toEqual([false, true])
  reader.close()
  await erasing
  expect(filesWith('zebracorn')).toEqual([])
})

test('a merge of the index that a crash cut short does not keep words that are deleted after it', async () => {
  const { db, store, filesWith, kept } = interleaved()
  // Words enough for many pages, which sort after one of the session's.
  const words = Array.from({ length: 5000 }, (_, index) => `zz${index}`).join(' ')
  store.transcripts.append(kept, [notice('info', words)])
  while (store.search.indexSome());
  db.run("INSERT INTO search (search) VALUES ('optimize')")
  store.transcripts.append(kept, [notice('info', 'pelican')])
  store.search.indexSome()
  // Until it has written the word anew.
  const where = () =>
    db.column("SELECT id FROM search_data WHERE instr(block, CAST('zebracorn' AS BLOB))").join()
  const first = where()
  for (let pages = -1; where() === first; pages = 1)
    db.run(`INSERT INTO search (search, rank) VALUES ('merge', ${pages})`)
  // In a large index, the merging that comes with each write would not get to its end either.
  db.run("INSERT INTO search (search, rank) VALUES ('automerge', 0)")
  while (store.erasures.deleteSome());
  await store.erasures.erase()
  expect(filesWith('zebracorn')).toEqual([])
})
