import { glob, grep, read, type Lead, type Subagent } from '../part'

const routes: Subagent = {
  type: 'Explore',
  description: 'Check every route for a scope',
  task: 'Read every file in src/routes/ and list each route that declares no scope. Thoroughness: very thorough.',
  beats: [
    { calls: [glob('src/routes/*.js')] },
    {
      text: 'Three route files. I’ll take them one at a time.',
      dwell: 20,
      calls: [read('src/routes/profile.js')],
    },
    {
      text: 'Both profile routes have a scope. Teams next.',
      dwell: 25,
      calls: [read('src/routes/teams.js')],
    },
    { text: 'Teams is covered too. That leaves keys.', dwell: 25, calls: [read('src/routes/keys.js')] },
    {
      text: 'One route here has no scope. I’ll make sure that none is set elsewhere.',
      dwell: 25,
      calls: [grep('scope', 'src')],
    },
  ],
  finding: 'One of 7 routes declares no scope: `DELETE /keys/:id` in `src/routes/keys.js`.',
  setback: 'I could not get through all of the route files.',
}

const guard: Subagent = {
  type: 'general-purpose',
  description: 'Work out what the guard lets by',
  task: 'Read src/guard.js, work out which requests pass without a scope check, and find out whether any real route is one of them. Change nothing.',
  beats: [
    { calls: [read('src/guard.js')] },
    {
      thinking: 'The check starts with route.scope &&, so it fails open.',
      text: 'The guard skips the check when a route names no scope. Does any route do that?',
      subagents: [routes],
    },
  ],
  finding: 'The guard fails open, and `DELETE /keys/:id` gets through it with any unexpired token.',
  setback: 'I could not establish whether any route gets past the guard.',
}

const tracer: Subagent = {
  type: 'tracer',
  description: 'Trace a token’s scopes',
  task: 'Follow the scopes of an API token from issueToken to wherever they are enforced, and report any gap on the way.',
  beats: [
    { calls: [grep('scopes', 'src')] },
    { text: 'They are set in one place and read in one place, the guard.', subagents: [guard] },
  ],
  finding: 'Scopes reach the guard unchanged. The gap is there: `DELETE /keys/:id` is never checked.',
  setback: 'I could not follow the scopes all the way.',
}

const security: Subagent = {
  type: 'security',
  description: 'Review token scopes',
  task: 'Release 4.2 says that a token can do only what its scopes allow. Find out whether that is true.',
  beats: [
    { calls: [read('src/tokens.js')] },
    {
      text: 'A token stores the scopes that it was given. I need to see where they go.',
      subagents: [tracer],
    },
    {
      text: 'That is serious if true. I’ll confirm it myself.',
      dwell: 20,
      calls: [read('src/routes/keys.js')],
    },
  ],
  finding: 'The claim is false: a read-only token can call `DELETE /keys/:id`.',
  setback: 'I could neither confirm nor refute the claim about scopes.',
}

const auditor: Subagent = {
  type: 'auditor',
  description: 'Check the changelog against the code',
  task: 'Check each claim under 4.2.0 in CHANGELOG.md against the code. Report which hold and which do not.',
  beats: [
    { calls: [read('CHANGELOG.md')] },
    { text: 'Two claims. The one about scopes needs a security review.', subagents: [security] },
    { text: 'Now the claim about expiry.', dwell: 20, calls: [grep('LIFETIME_MS|expiresAt', 'src')] },
  ],
  finding: 'One claim of two holds. Tokens do expire after 30 days, but `DELETE /keys/:id` ignores scopes.',
  setback: 'I could not check both claims in the changelog.',
}

export const audit: Lead = {
  session: { name: 'Release 4.2 audit' },
  task: 'We want to ship 4.2 on Thursday. Audit it: does the code do what the changelog promises?',
  beats: [{ text: 'I’ll have the auditor go through the changelog.', subagents: [auditor] }],
  finding: '**Hold the release.** Any unexpired token, even a read-only one, can delete API keys.',
  details: `1. Give \`DELETE /keys/:id\` the scope \`keys:write\` in \`src/routes/keys.js\`.
2. Make \`src/guard.js\` refuse a route with no scope, so that the next omission fails safely.

The 30-day expiry works as promised. I changed nothing.`,
  setback: 'The audit did not finish, so I cannot say whether 4.2 is ready.',
}
