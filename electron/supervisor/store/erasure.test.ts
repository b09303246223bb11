import { mkdtempSync, readdirSync, readFileSync, rmSync } from 'node:fs'
import { tmpdir } from 'node:os'
import { join } from 'node:path'
import { expect, onTestFinished, test } from 'vitest'
import type { SessionId } from '#shared/ids'
import { notice } from '#shared/transcript'
import { newAgent } from '../agents/new-agent'
import { Database } from './database'
import { Store } from './store'

const [DOOMED, KEPT] = ['doomed-id', 'kept-id'] as [SessionId, SessionId]

/** Two sessions whose rows share pages, grow and move, as they do in use. */
function interleaved() {
  const folder = mkdtempSync(join(tmpdir(), 'treeline-erasure-'))
  const store = new Store(new Database(join(folder, 'treeline.db')))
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
    store.commands.record(`create ${index}`, [{ id, title: word }])
    return { lead, word }
  })
  for (let turn = 0; turn < 300; turn++) {
    for (const { lead, word } of leads) {
      const text = `${word} w${turn} `.repeat(1 + ((turn * 37) % 400))
      store.transcripts.append(lead, [notice('info', text)])
      store.agents.update(lead, { result: text })
    }
    if (turn % 7 === 0) while (store.search.indexSome());
  }
  store.commands.record('task', { id: '1', subject: 'zebracorn' })
  store.transaction(() => {
    store.search.forget(DOOMED)
    store.archive.delete(DOOMED)
    store.erasures.add(DOOMED)
  })
  const filesWith = (word: string) =>
    readdirSync(folder).filter((name) => readFileSync(join(folder, name)).includes(word))
  return { store, filesWith }
}

test('erasing leaves no word of a session in any file, and all of the others', async () => {
  const { store, filesWith } = interleaved()
  expect(filesWith('zebracorn')).not.toEqual([])
  await store.erasures.erase([DOOMED], Infinity)
  expect([filesWith('zebracorn'), store.erasures.pending()]).toEqual([[], []])
  while (store.search.indexSome());
  expect(store.search.find('pelican', {}, 1000)).toHaveLength(300)
  // The command still acts only once.
  expect(store.commands.find('create 0')).toEqual({ result: null })
  expect(store.commands.find('create 1')).toMatchObject({ result: [{ title: 'pelican' }] })
})

test('a file too large to rewrite now stays pending, and its log is emptied meanwhile', async () => {
  const { store, filesWith } = interleaved()
  const isInLog = () => filesWith('zebracorn').includes('treeline.db-wal')
  expect(isInLog()).toBe(true)
  await store.erasures.erase([DOOMED], 0)
  expect([store.erasures.pending(), isInLog()]).toEqual([[DOOMED], false])
})
