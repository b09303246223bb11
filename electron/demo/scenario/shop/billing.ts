import { bash, delegate, edit, grep, read, slowStep, step, type Lead, type Subagent } from '../agent-script'

const INVOICES = 'src/billing/invoices.js'
const REFUNDS = 'src/billing/refunds.js'

const callSites: Subagent = {
  type: 'Explore',
  description: 'Find the v1 call sites',
  task: 'List every place in src/ that calls the v1 payments API, with the fields that it sends. Thoroughness: quick.',
  steps: [{ calls: [grep('/v1/|amount_cents', 'src')] }],
  success: 'Found 2 call sites, both in `src/billing/`.',
  details:
    '`invoices.js` posts to `/v1/invoices` and `refunds.js` to `/v1/refunds`. Both send `amount_cents`.',
  failure: 'My search did not go through, so I have no list of call sites.',
}

const testRunner: Subagent = {
  type: 'test-runner',
  description: 'Run the billing tests',
  background: true,
  task: 'Run the billing suite against the v2 code. Report each failing test with its cause. Change no source files.',
  steps: [
    step('I’ll check how the suite is set up first.', read('package.json'), grep('^test\\(', 'test')),
    step('Five tests, on Node’s own runner.', bash('npm test', 'Run the billing tests')),
  ],
  success: 'The billing suite passes.',
  details(output) {
    const totals = output.match(/\b(tests|pass|fail) \d+$/gm) ?? []
    return `\`npm test\` reports: ${totals.join(', ')}.`
  },
  failure: 'I did not get a passing run of `npm test`, so I cannot say that the v2 code works.',
}

const retries: Subagent = {
  type: 'Explore',
  description: 'Find callers that retry',
  task: 'Find any caller of createInvoice or refund that can call it twice for one order. Thoroughness: medium.',
  steps: [
    { calls: [grep('createInvoice\\(|refund\\(', 'src')] },
    slowStep(4, 'Checkout calls it in two places.', read('src/checkout.js')),
  ],
  success: 'One caller retries: `src/checkout.js` calls `createInvoice` again after a timeout.',
  details: 'It passes the same order both times. Nothing in `src/` calls `refund`.',
  failure: 'I could not finish the search for callers that retry.',
}

const reviewer: Subagent = {
  type: 'code-reviewer',
  description: 'Review the migration',
  background: true,
  task: 'Review src/billing/ against docs/payments-v2.md. Look hardest at whether a customer can be charged twice.',
  steps: [
    { calls: [read('docs/payments-v2.md'), read(INVOICES), read(REFUNDS)] },
    {
      thinking: 'The fields match the guide. A key only helps if a retry produces the same one.',
      text: 'The requests match the guide. What matters now is whether a retry reuses its key.',
      subagents: [retries],
    },
  ],
  success: 'No faults found in the migration.',
  details:
    'Checkout retries after a timeout, which could bill twice under v1. The key comes from the order’s id, so under v2 the second call returns the first invoice.',
  failure: 'My review is incomplete: I could not confirm that retries are safe.',
}

const migrator: Subagent = {
  type: 'migrator',
  description: 'Move invoices and refunds to v2',
  task: 'Move src/billing/invoices.js and refunds.js to the v2 payments API, following docs/payments-v2.md. Keep both functions’ signatures. Have the result tested and reviewed.',
  steps: [
    { calls: [read('docs/payments-v2.md'), read(INVOICES), read(REFUNDS)] },
    {
      thinking:
        'A random key would defeat the purpose. An order is invoiced once, but can have several refunds.',
      text: 'I’ll derive each idempotency key from an id that we already have.',
      calls: [
        edit(
          INVOICES,
          "v1/invoices', {\n    customer: order.customer,\n    amount_cents: total,\n    currency: order.currency,",
          "v2/invoices', {\n    customer: order.customer,\n    amount: { value: total, currency: order.currency },\n    idempotency_key: `invoice-${order.id}`,",
        ),
        edit(
          REFUNDS,
          "v1/refunds', {\n    invoice: invoice.id,\n    amount_cents: request.cents,\n    currency: invoice.currency,",
          "v2/refunds', {\n    invoice: invoice.id,\n    amount: { value: request.cents, currency: invoice.currency },\n    idempotency_key: `refund-${request.id}`,",
        ),
      ],
    },
    delegate('Both are on v2. The tests and the review can run side by side.', testRunner, reviewer),
  ],
  success: 'Invoices and refunds are on v2, tested and reviewed.',
  details:
    'Both send `amount: { value, currency }` and an idempotency key. The suite passes, and the review found no faults.',
  failure:
    'The migration is not verified: I need both a passing test run and a review, and one step did not go through.',
}

export const billing: Lead = {
  session: { name: 'Move billing to v2 API', permissionMode: 'acceptEdits' },
  task: 'The payments provider turns off its v1 API next month. Move billing to v2, and make sure that the tests pass.',
  steps: [
    delegate('First I’ll find out how much depends on v1.', callSites),
    delegate('Only two files, so one migrator can take both.', migrator),
  ],
  success: 'Billing is on the v2 API, and the tests pass.',
  details: `| File | Endpoint | Idempotency key |
| --- | --- | --- |
| \`invoices.js\` | \`/v2/invoices\` | \`invoice-<order id>\` |
| \`refunds.js\` | \`/v2/refunds\` | \`refund-<request id>\` |

The review turned up a side benefit: checkout retries after a timeout, which could bill a customer twice under v1 and no longer can. The changes are not committed.`,
  failure:
    'The move to v2 is **not verified**, so do not ship it yet. A step below me did not go through. If it shows as denied in the tree, retry it in the foreground and I will pick up the result.',
}
