import { grep, read, type Lead } from '../agent-script'

export const cacheLayer: Lead = {
  session: { name: 'Explain the cache layer' },
  instant: true,
  task: 'I am new to this service. How does the cache work, and what should I watch out for?',
  steps: [
    {
      text: 'I’ll read it, and see who uses it.',
      calls: [read('src/cache.js'), grep('cached\\(|forget\\(', 'src')],
    },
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
