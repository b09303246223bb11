import { mkdtempSync, rmSync } from 'node:fs'
import { tmpdir } from 'node:os'
import { join } from 'node:path'
import { expect, onTestFinished, test } from 'vitest'
import { apiUsageSchema, billedParts } from '#shared/billing'
import { BUILT_IN_MODELS } from '#shared/models'
import { NO_USAGE } from '#shared/usage'
import { Database } from './database'
import { MIGRATIONS } from './migrations'
import { Store } from './store'

/** Each request is a number: its time, its prompt's size and its output. */
type Sessions = Record<
  string,
  { requests?: number[]; forkedFrom?: string; source?: string; sourceId?: string }
>

function upgraded(sessions: Sessions) {
  const folder = mkdtempSync(join(tmpdir(), 'treeline-requests-'))
  const old = new Database(join(folder, 'treeline.db'), MIGRATIONS.slice(0, 4))
  for (const [id, { requests = [], forkedFrom, source = 'claude-code', sourceId }] of Object.entries(
    sessions,
  )) {
    const blank = (names: string, value: unknown) =>
      Object.fromEntries(names.split(' ').map((name) => [name, value]))
    old.insert('sessions', {
      id,
      leadId: id,
      source,
      sourceId,
      createdAt: 0,
      ...blank('title cwd options env grants', '{}'),
    })
    old.insert('agents', {
      ...{ id, sessionId: id },
      ...blank('kind type description model cwd phase', 'lead'),
      ...{ worktree: 'null', usage: JSON.stringify(NO_USAGE) },
      ...blank('depth background contextTokens createdAt updatedAt', 0),
    })
    old.run('UPDATE filings SET imported = ? WHERE sessionId = ?', JSON.stringify({ forkedFrom }), id)
    for (const n of requests)
      old.run("INSERT INTO requests VALUES (NULL, ?, 'm', ?, ?, 0, 0, NULL, ?, ?)", id, n, n, n, n)
  }
  old.close()

  const db = new Database(join(folder, 'treeline.db'))
  const store = new Store(db)
  onTestFinished(() => {
    store.close()
    rmSync(folder, { recursive: true })
  })
  const read = (id: any, own: number[], inherited: number[] = []) => {
    const requests = [...inherited, ...own].map((n) => ({
      ...{ key: `request ${n}`, agentId: id, startedAt: n, endedAt: n },
      parts: billedParts(apiUsageSchema.parse({ input_tokens: n, output_tokens: n }), 'm'),
      share: inherited.includes(n) ? ('inheritedUsage' as const) : null,
    }))
    store.requests.import(id, requests, {})
  }
  const remove = (id: any) => {
    store.archive.delete(id)
    while (store.erasures.deleteSome());
  }
  const spend = () =>
    Object.fromEntries(db.all<any>('SELECT sessionId, outputTokens FROM spend').map(Object.values))
  return { db, store, read, remove, spend }
}

test('an upgrade counts once what format 4 counted in a fork or an export too', () => {
  const { read, remove, spend } = upgraded({
    fork: { requests: [1, 10], forkedFrom: 'origin' },
    origin: { requests: [1, 100, 100] },
    own: { requests: [1000], source: 'treeline' },
    export: { requests: [1001], sourceId: 'own' },
  })
  expect(spend()).toEqual({ origin: 201, fork: 10, own: 1000 })
  read('fork', [10], [1])
  expect(spend()).toEqual({ origin: 201, fork: 10, own: 1000 })
  remove('origin')
  expect(spend()).toEqual({ fork: 11, own: 1000 })
})

test("a fork that is imported later adds only its own to format 4's origin", () => {
  const { read, spend } = upgraded({ origin: { requests: [1] }, fork: {} })
  read('fork', [10], [1])
  expect(spend()).toEqual({ origin: 1, fork: 10 })
  read('origin', [1])
  expect(spend()).toEqual({ origin: 1, fork: 10 })
})

test("an origin that is imported later takes its requests from format 4's fork, until it is deleted", () => {
  const { read, remove, spend } = upgraded({ fork: { requests: [1, 10], forkedFrom: 'origin' }, origin: {} })
  read('origin', [1])
  expect(spend()).toEqual({ origin: 1, fork: 10 })
  remove('origin')
  expect(spend()).toEqual({ fork: 11 })
})

test("the day's sum has one row for all sessions, and follows charges, deleting and a new price", () => {
  const { db, store, remove } = upgraded({
    first: { requests: [1], source: 'treeline' },
    second: { requests: [10], source: 'treeline' },
    imported: { requests: [100] },
  })
  expect(db.all('SELECT outputTokens FROM ownSpend')).toEqual([{ outputTokens: 11 }])
  const parts = billedParts(apiUsageSchema.parse({ input_tokens: 1000, output_tokens: 1000 }), 'm')
  for (let count = 0; count < 2; count++)
    store.requests.charge({ id: 'first', sessionId: 'first' } as any, parts, 0, {})
  remove('second')
  expect(store.spending.since(0)).toMatchObject([{ requests: 4, outputTokens: 2011, costUsd: null }])

  store.requests.reprice({ m: Object.values(BUILT_IN_MODELS).find(({ price }) => price)! })
  const [{ costUsd }] = store.spending.totals('model', { from: 0, source: 'treeline' })
  expect(costUsd).toBeGreaterThan(0)
  expect(store.spending.since(0)).toMatchObject([
    { requests: 4, outputTokens: 2011, costUsd: expect.closeTo(costUsd, 10) },
  ])
  expect(store.liveView.total()).toBe(2)

  // Counting an agent's total afresh keeps what was on a plan apart.
  const other = billedParts(apiUsageSchema.parse({ input_tokens: 1 }), 'other')
  const onPlan = { ...other[0]!, costUsd: 2, billed: false }
  store.requests.charge({ id: 'first', sessionId: 'first' } as any, [...other, onPlan], 0, {})
  store.requests.reprice({ other: Object.values(BUILT_IN_MODELS).find(({ price }) => price)! })
  expect(db.json("SELECT usage FROM agents WHERE id = 'first'")).toMatchObject({ notBilledUsd: 2 })
})
