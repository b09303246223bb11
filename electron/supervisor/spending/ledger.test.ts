import { EventEmitter } from 'node:events'
import { copyFileSync, mkdtempSync, rmSync } from 'node:fs'
import { tmpdir } from 'node:os'
import { join } from 'node:path'
import { expect, onTestFinished, test } from 'vitest'
import { apiUsageSchema, billedParts } from '#shared/billing'
import { FIXTURES } from '#testing/stored-format'
import { Database } from '../store/database'
import { Store } from '../store/store'
import { Ledger } from './ledger'

test('a total that is first read while a charge is being committed counts it once', () => {
  const folder = mkdtempSync(join(tmpdir(), 'treeline-ledger-'))
  copyFileSync(join(FIXTURES, 'format-4.db'), join(folder, 'treeline.db'))
  const db = new Database(join(folder, 'treeline.db'))
  const store = new Store(db)
  onTestFinished(() => {
    store.close()
    rmSync(folder, { recursive: true })
  })
  const agent = db.get<any>('SELECT id, sessionId FROM agents')
  const open = () => new Ledger(store, Object.assign(new EventEmitter(), { current: { models: {} } }) as any)
  const totalsIn = (ledger: Ledger) =>
    [ledger.today.spentUsd, ledger.spentBy(agent.sessionId)].map((usd) => usd.toFixed(6))
  const before = totalsIn(open())

  const ledger = open()
  const [part] = billedParts(apiUsageSchema.parse({ input_tokens: 1, output_tokens: 1 }), 'm')
  store.transaction(() => {
    store.afterCommit(() => totalsIn(ledger))
    ledger.charge(agent, [{ ...part!, costUsd: 5 }], Date.now())
  })
  expect(totalsIn(ledger)).toEqual(before.map((usd) => (Number(usd) + 5).toFixed(6)))
})
