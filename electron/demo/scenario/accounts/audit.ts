import type { Call } from '#shared/tool-calls'
import { delegate, grep, message, read, slowStep, step, type Lead, type Teammate } from '../agent-script'
import { scopes } from './scopes'

/** A task's id is its place here, from 1. */
const TASKS = [
  { subject: 'List the changelog’s claims', activeForm: 'Reading the changelog', owner: 'docs' },
  { subject: 'Check token expiry', activeForm: 'Checking expiry', owner: 'security' },
  { subject: 'Check token scopes', activeForm: 'Checking scopes', owner: 'security', blockedBy: ['1'] },
  {
    subject: 'Draft the release notes',
    activeForm: 'Drafting the notes',
    owner: 'docs',
    blockedBy: ['2', '3'],
  },
]

const CLAIMS =
  '4.2.0 makes two claims: a token can do only what its scopes allow, and it expires after 30 days.'
const EXPIRY = 'Expiry holds: a token lasts 30 days, and the guard checks it on every call.'
const SCOPES = 'Do not promise scopes yet. `DELETE /keys/:id` accepts any unexpired token.'

function claim(task: number): Call {
  return { name: 'TaskUpdate', input: { taskId: String(task), status: 'in_progress' } }
}

function complete(task: number): Call {
  return { name: 'TaskUpdate', input: { taskId: String(task), status: 'completed' } }
}

/** From the message with which Treeline tells an owner that a task can start. */
function canStart(task: number): string {
  return `can start now.\n#${task} `
}

const security: Teammate = {
  name: 'security',
  agent: 'security',
  steps: [
    { waitFor: { words: [canStart(2)], untilThen: 'I have no task yet.' }, calls: [claim(2)] },
    slowStep(
      8,
      'I’ll see where expiry is set, and where it is checked.',
      grep('LIFETIME_MS|expiresAt', 'src'),
    ),
    slowStep(4, 'That works as promised.', message('docs', EXPIRY), complete(2)),
    {
      waitFor: { words: [canStart(3), CLAIMS], untilThen: 'I am waiting for the list of claims.' },
      calls: [claim(3)],
    },
    delegate('Scopes take more digging. I’ll put an auditor on them.', scopes),
    step('The release notes must not repeat that claim.', message('docs', SCOPES), complete(3)),
  ],
  success: 'One claim of two holds. Tokens do expire after 30 days, but `DELETE /keys/:id` ignores scopes.',
  failure: 'I could not check both claims in the changelog.',
}

const docs: Teammate = {
  name: 'docs',
  agent: 'docs',
  steps: [
    {
      waitFor: { words: [canStart(1)], untilThen: 'I have no task yet.' },
      calls: [claim(1), read('CHANGELOG.md')],
    },
    slowStep(4, 'Two claims, and both are for security to check.', message('security', CLAIMS), complete(1)),
    {
      waitFor: { words: [canStart(4), EXPIRY, SCOPES], untilThen: 'The notes wait for security’s checks.' },
      calls: [claim(4)],
    },
    slowStep(15, 'Expiry can stay as it is. Scopes need a warning.', complete(4)),
  ],
  success: 'The release notes are drafted.',
  details: `> API tokens now expire after 30 days, and have scopes.
>
> Known issue: scopes do not yet protect the deletion of API keys.`,
  failure: 'I could not finish the release notes.',
}

export const audit: Lead = {
  session: { name: 'Release 4.2 audit' },
  team: [security, docs],
  task: 'We want to ship 4.2 on Thursday. Audit it: does the code do what the changelog promises?',
  steps: [
    {
      text: 'Four tasks. The release notes come last, once we know what is true.',
      calls: TASKS.map((input) => ({ name: 'TaskCreate', input })),
    },
  ],
  success: '**Hold the release.** Any unexpired token, even a read-only one, can delete API keys.',
  details: `1. Give \`DELETE /keys/:id\` the scope \`keys:write\` in \`src/routes/keys.js\`.
2. Make \`src/guard.js\` refuse a route with no scope, so that the next omission fails safely.

The 30-day expiry works as promised. I changed nothing.`,
  failure: 'The audit did not finish, so I cannot say whether 4.2 is ready.',
}
