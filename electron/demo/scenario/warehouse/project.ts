import { definition, manifest, type Project } from '../agent-script'
import { cacheLayer } from './cache-layer'
import { csvExport } from './csv-export'
import { queues } from './queues'

export const warehouse: Project = {
  name: 'warehouse',
  leads: [cacheLayer, queues, csvExport],
  files: {
    ...manifest('warehouse', '1.3.0'),
    ...definition(
      'researcher',
      'Weighs one option against the project’s requirements.',
      'Read, Grep, Glob',
      'Judge the option that you are given by the written requirements. Lead with your verdict.',
    ),

    'src/cache.js': `const TTL_MS = 30_000
const entries = new Map()

export function cached(key, load) {
  const entry = entries.get(key)
  if (entry && entry.expiresAt > Date.now()) return entry.value
  const value = load()
  entries.set(key, { value, expiresAt: Date.now() + TTL_MS })
  return value
}

export function forget(key) {
  entries.delete(key)
}
`,
    'src/stock.js': `import { cached, forget } from './cache.js'

export function stockLevel(db, sku) {
  return cached(sku, () => db.count(sku))
}

export async function reserve(db, order) {
  await db.transaction(async (tx) => {
    await tx.decrement(order.sku, order.quantity)
  })
  forget(order.sku)
}
`,
    'src/report.js': `const COLUMNS = ['sku', 'name', 'quantity']

export function stockReport(items, format = 'json') {
  const rows = items.map((item) => COLUMNS.map((column) => item[column]))
  if (format === 'json') return JSON.stringify({ columns: COLUMNS, rows })
  throw new Error('Unknown format: ' + format)
}
`,
    'docs/queue/requirements.md': `# Job queue: requirements

- A pick job exists if and only if its stock reservation committed.
- The peak is 200 jobs a second.
- We run PostgreSQL, and would rather run nothing else.
`,
    'docs/queue/postgres.md': `# Option: a table in PostgreSQL

Workers claim rows with FOR UPDATE SKIP LOCKED. A job is inserted in the caller's transaction.
Our trial reached 1,400 jobs a second.
`,
    'docs/queue/redis.md': `# Option: Redis streams

Workers read through a consumer group. It needs a Redis server with persistence turned on.
Our trial reached 19,000 jobs a second.
`,
  },
}
