import { definition, edit, grep, manifest, read, step, type Lead, type Project } from '../agent-script'
import { billing } from './billing'

const nodeVersion: Lead = {
  session: { name: 'Require Node 22', permissionMode: 'acceptEdits', worktree: true },
  instant: true,
  task: 'Node 18 is past its end of life. Require Node 22 wherever we state a version.',
  steps: [
    step('I’ll find where the version is stated.', grep('Node 18|>=18', '.')),
    { calls: [read('package.json'), read('README.md')] },
    step(
      'Two places. Changing both.',
      edit('package.json', '>=18', '>=22'),
      edit('README.md', 'Node 18', 'Node 22'),
    ),
  ],
  success: 'The shop now requires Node 22, in `engines` in `package.json` and in `README.md`.',
  details: 'Nothing else names a version. I changed no code, so I ran no tests.',
  failure: 'A step did not go through, so some files may still say Node 18.',
}

const INTRODUCTION = 'Checkout, invoices and refunds. Needs Node 18 or later.'
const PAYMENTS = 'Payments go through the provider’s API, which docs/payments-v2.md describes.'

/** It rewrites a line that `nodeVersion` changes, and gives way once it is told. */
const introduction: Lead = {
  session: { name: 'Point the README to the API', permissionMode: 'acceptEdits', worktree: true },
  instant: true,
  task: 'Newcomers do not find the payments guide. Mention it in the README.',
  steps: [
    { calls: [read('README.md')] },
    step(
      'The introduction is the place for it.',
      edit('README.md', INTRODUCTION, `${INTRODUCTION} ${PAYMENTS}`),
    ),
    {
      waitFor: {
        words: ['[Treeline] This work conflicts'],
        untilThen: 'The README’s introduction now points to `docs/payments-v2.md`.',
      },
      text: 'That line has another change coming. I’ll leave it alone, and give the guide a section.',
      calls: [
        edit('README.md', ` ${PAYMENTS}`, ''),
        edit('README.md', 'npm test\n', `npm test\n\n## Payments\n\n${PAYMENTS}\n`),
      ],
    },
  ],
  success:
    'The guide now has a section of its own at the end of the README, and the introduction is as it was.',
  failure: 'A step did not go through, so the README may not mention the guide.',
}

export const shop: Project = {
  name: 'shop',
  leads: [introduction, nodeVersion, billing],
  files: {
    ...manifest('shop', '2.7.0', { engines: { node: '>=18' }, scripts: { test: 'node --test' } }),
    ...definition(
      'migrator',
      'Moves code from an old API to its replacement, then has the result tested and reviewed.',
      'Read, Edit, Grep, Glob, Agent',
      'Change call sites with the smallest edits that work. Have test-runner and code-reviewer check the result.',
    ),
    ...definition(
      'test-runner',
      'Runs the test suite and explains each failure.',
      'Read, Grep, Bash',
      'Run the tests and report what happened. Change no files. If you could not run them, say so.',
    ),
    ...definition(
      'code-reviewer',
      'Reviews a change for faults that tests would miss.',
      'Read, Grep, Glob, Agent',
      'Review the change that you are given. Report only what you can point to in the code.',
    ),

    'README.md': `# shop

${INTRODUCTION}

    npm test
`,
    'docs/payments-v2.md': `# Payments API v2

| v1 | v2 |
| --- | --- |
| POST /v1/invoices | POST /v2/invoices |
| POST /v1/refunds | POST /v2/refunds |
| amount_cents, currency | amount: { value, currency } |

Every v2 request needs an idempotency_key. A repeated key returns the first response and does nothing.
`,
    'src/billing/invoices.js': `export function createInvoice(payments, order) {
  const total = order.lines.reduce((sum, line) => sum + line.price * line.quantity, 0)
  return payments.post('/v1/invoices', {
    customer: order.customer,
    amount_cents: total,
    currency: order.currency,
  })
}
`,
    'src/billing/refunds.js': `export function refund(payments, invoice, request) {
  if (request.cents > invoice.total) throw new RangeError('A refund cannot exceed its invoice')
  return payments.post('/v1/refunds', {
    invoice: invoice.id,
    amount_cents: request.cents,
    currency: invoice.currency,
  })
}
`,
    'src/checkout.js': `import { createInvoice } from './billing/invoices.js'

export async function checkout(payments, order) {
  try {
    return await createInvoice(payments, order)
  } catch (error) {
    if (error.code !== 'ETIMEDOUT') throw error
    return createInvoice(payments, order)
  }
}
`,
    'test/billing.test.js': `import assert from 'node:assert/strict'
import { test } from 'node:test'
import { createInvoice } from '../src/billing/invoices.js'
import { refund } from '../src/billing/refunds.js'

const payments = { post: (path, body) => ({ path, ...body }) }
const order = { id: 'o_17', customer: 'c_4', currency: 'EUR', lines: [{ price: 1250, quantity: 2 }] }
const invoice = { id: 'in_9', total: 2500, currency: 'EUR' }

test('an invoice goes to v2', () => {
  assert.equal(createInvoice(payments, order).path, '/v2/invoices')
})

test('an invoice totals its lines', () => {
  assert.deepEqual(createInvoice(payments, order).amount, { value: 2500, currency: 'EUR' })
})

test('an order always gives the same idempotency key', () => {
  assert.equal(createInvoice(payments, order).idempotency_key, 'invoice-o_17')
})

test('a refund goes to v2 with its amount', () => {
  const sent = refund(payments, invoice, { id: 'r_1', cents: 500 })
  assert.equal(sent.path, '/v2/refunds')
  assert.deepEqual(sent.amount, { value: 500, currency: 'EUR' })
})

test('a refund cannot exceed its invoice', () => {
  assert.throws(() => refund(payments, invoice, { id: 'r_2', cents: 2501 }), RangeError)
})
`,
  },
}
