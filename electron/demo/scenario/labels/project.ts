import { edit, grep, manifest, read, step, write, type Lead, type Project } from '../agent-script'

const SHELF = 'src/shelf.js'

const rename: Lead = {
  session: { name: 'Rename formatPrice', permissionMode: 'acceptEdits', worktree: true },
  instant: true,
  task: 'formatPrice formats deposits and discounts too. Rename it to formatMoney.',
  steps: [
    step('I’ll find its uses.', grep('formatPrice', '.'), read('src/money.js'), read('src/label.js')),
    step(
      'One definition and one caller.',
      edit('src/money.js', 'formatPrice', 'formatMoney'),
      edit('src/label.js', '{ formatPrice }', '{ formatMoney }'),
      edit('src/label.js', 'formatPrice(', 'formatMoney('),
    ),
  ],
  success: '`formatPrice` is now `formatMoney`, in `src/money.js` and its one caller.',
  failure: 'A step did not go through, so the old name may still be in use.',
}

/** It merges cleanly after the rename, and so only the check finds that it is broken. */
const unitPrice: Lead = {
  session: { name: 'Show the price per kilo', permissionMode: 'acceptEdits', worktree: true },
  instant: true,
  task: 'Shelf labels must show the price per kilo from next month. Add that, with a test.',
  steps: [
    step('I’ll see how prices are formatted.', read('src/money.js')),
    step(
      'I’ll add it beside the label, and reuse the formatting.',
      write(
        SHELF,
        `import { formatPrice } from './money.js'

export function pricePerKilo({ cents, grams }) {
  return formatPrice(Math.round((cents * 1000) / grams)) + '/kg'
}
`,
      ),
      write(
        'test/shelf.test.js',
        `import assert from 'node:assert/strict'
import { test } from 'node:test'
import { pricePerKilo } from '../src/shelf.js'

test('the price is scaled to a kilo', () => {
  assert.equal(pricePerKilo({ cents: 250, grams: 500 }), '€5.00/kg')
})
`,
      ),
    ),
    {
      waitFor: {
        words: ["export named 'formatPrice'"],
        untilThen: 'I added `pricePerKilo` in `src/shelf.js`, with a test that I have not run.',
      },
      text: 'The check failed because `formatPrice` is gone from the target. I’ll look for its new name.',
      calls: [grep('export function', 'src/money.js'), read(SHELF)],
    },
    step(
      'It is `formatMoney` now.',
      edit(SHELF, '{ formatPrice }', '{ formatMoney }'),
      edit(SHELF, 'formatPrice(', 'formatMoney('),
    ),
  ],
  success: '`pricePerKilo` now calls `formatMoney`, as the target names it.',
  failure: 'A step did not go through, so the price per kilo is not ready.',
}

export const labels: Project = {
  name: 'labels',
  leads: [rename, unitPrice],
  isQueued: true,
  files: {
    ...manifest('labels', '0.9.0', { scripts: { test: 'node --test' } }),
    '.claude/settings.json': '{ "worktree": { "checkCommand": "npm test" } }\n',
    'src/money.js': `export function formatPrice(cents) {
  return '€' + (cents / 100).toFixed(2)
}
`,
    'src/label.js': `import { formatPrice } from './money.js'

export function label({ name, cents }) {
  return name + ' ' + formatPrice(cents)
}
`,
    'test/label.test.js': `import assert from 'node:assert/strict'
import { test } from 'node:test'
import { label } from '../src/label.js'

test('a label has the name and the price', () => {
  assert.equal(label({ name: 'Oats', cents: 250 }), 'Oats €2.50')
})
`,
  },
}
