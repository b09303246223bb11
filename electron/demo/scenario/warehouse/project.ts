import { definition, edit, grep, manifest, read, step, type Lead, type Project } from '../agent-script'
import { queues } from './queues'

const cacheLayer: Lead = {
  session: { name: 'Explain the cache layer' },
  instant: true,
  task: 'I am new to this service. How does the cache work, and what should I watch out for?',
  steps: [
    step('I’ll read it, and see who uses it.', read('src/cache.js'), grep('cached\\(|forget\\(', 'src')),
    { calls: [read('src/stock.js')] },
  ],
  success: 'It is an in-memory map of stock levels by SKU, each kept for 30 seconds.',
  details: `\`stockLevel\` reads through it, and \`reserve\` drops the SKU once its transaction has committed:

\`\`\`js
return cached(sku, () => db.count(sku))
\`\`\`

It stores the promise and not the number, so callers that arrive together share one query.

Watch out for three things:

- **Failures are cached too.** A rejected query is served again for the full 30 seconds.
- **Each process has its own copy.** \`forget\` does not reach the others.
- **Nothing is evicted.** An expired entry stays until its SKU is read or reserved again.`,
  failure: 'I could not read the cache’s code, so I have no explanation to give.',
}

const csvExport: Lead = {
  session: { name: 'Add CSV export' },
  task: 'Purchasing wants to open the stock report in a spreadsheet. Add CSV as a format.',
  steps: [
    step('I’ll look at how the report is built.', grep('stockReport', 'src'), read('src/report.js')),
    {
      thinking: 'Product names can hold commas, quotes and line breaks, so a plain join would shift columns.',
      text: 'The rows are already there. CSV needs only a header, and quotes around awkward values.',
      calls: [
        edit(
          'src/report.js',
          "  throw new Error('Unknown format: ' + format)\n}",
          String.raw`  if (format === 'csv') return [COLUMNS, ...rows].map(csvLine).join('')
  throw new Error('Unknown format: ' + format)
}

function csvLine(values) {
  return values.map(csvField).join(',') + '\r\n'
}

function csvField(value) {
  const text = String(value ?? '')
  return /[",\r\n]/.test(text) ? '"' + text.replaceAll('"', '""') + '"' : text
}`,
        ),
      ],
    },
  ],
  success: "`stockReport(items, 'csv')` now returns CSV with a header row.",
  details:
    'A value with a comma, a quote or a line break is quoted. The project has no tests, and I have not run the new code.',
  failure:
    'The edit was not made, so there is no CSV export yet. Send me a message and I will propose it again.',
}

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
