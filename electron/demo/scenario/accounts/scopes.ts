import { glob, grep, read, type Subagent } from '../agent-script'

const routes: Subagent = {
  type: 'Explore',
  description: 'Check every route for a scope',
  task: 'Read every file in src/routes/ and list each route that declares no scope. Thoroughness: very thorough.',
  steps: [
    { calls: [glob('src/routes/*.js')] },
    {
      text: 'Three route files. I’ll take them one at a time.',
      pauseSeconds: 20,
      calls: [read('src/routes/profile.js')],
    },
    {
      text: 'Both profile routes have a scope. Teams next.',
      pauseSeconds: 25,
      calls: [read('src/routes/teams.js')],
    },
    {
      text: 'Teams is covered too. That leaves keys.',
      pauseSeconds: 25,
      calls: [read('src/routes/keys.js')],
    },
    {
      text: 'One route here has no scope. I’ll make sure that none is set elsewhere.',
      pauseSeconds: 25,
      calls: [grep('scope', 'src')],
    },
  ],
  success: 'One of 7 routes declares no scope: `DELETE /keys/:id` in `src/routes/keys.js`.',
  failure: 'I could not get through all of the route files.',
}

const exposure: Subagent = {
  type: 'general-purpose',
  description: 'Find routes that rely on the guard',
  task: 'The guard skips routes that name no scope. Find out whether one exists, and whether anything else protects it. Change nothing.',
  steps: [
    { text: 'First I need the routes that name no scope.', subagents: [routes] },
    { text: 'There is one. Does any other code refuse a caller?', calls: [grep('throw', 'src')] },
  ],
  success: 'Nothing but the guard protects `DELETE /keys/:id`, which names no scope.',
  failure: 'I could not tell which routes rely on the guard alone.',
}

const guard: Subagent = {
  type: 'general-purpose',
  description: 'Work out what the guard lets by',
  task: 'Read src/guard.js, work out which requests pass without a scope check, and find out whether any real route is one of them. Change nothing.',
  steps: [
    { calls: [read('src/guard.js')] },
    {
      thinking: 'The check starts with route.scope &&, so it fails open.',
      text: 'The guard skips the check when a route names no scope. Does any route do that?',
      subagents: [exposure],
    },
  ],
  success: 'The guard fails open, and `DELETE /keys/:id` gets through it with any unexpired token.',
  failure: 'I could not establish whether any route gets past the guard.',
}

const tracer: Subagent = {
  type: 'tracer',
  description: 'Trace a token’s scopes',
  task: 'Follow the scopes of an API token from issueToken to wherever they are enforced, and report any gap on the way.',
  steps: [
    { calls: [grep('scopes', 'src')] },
    { text: 'They are set in one place and read in one place, the guard.', subagents: [guard] },
  ],
  success: 'Scopes reach the guard unchanged. The gap is there: `DELETE /keys/:id` is never checked.',
  failure: 'I could not follow the scopes all the way.',
}

export const scopes: Subagent = {
  type: 'auditor',
  description: 'Test the claim about scopes',
  task: 'Release 4.2 says that a token can do only what its scopes allow. Find out whether that is true.',
  steps: [
    { calls: [read('src/tokens.js')] },
    {
      text: 'A token stores the scopes that it was given. I need to see where they go.',
      subagents: [tracer],
    },
    {
      text: 'That is serious if true. I’ll confirm it myself.',
      pauseSeconds: 20,
      calls: [read('src/routes/keys.js')],
    },
  ],
  success: 'The claim is false: a read-only token can call `DELETE /keys/:id`.',
  failure: 'I could neither confirm nor refute the claim about scopes.',
}
