import { delegate, glob, grep, read, slowStep, step, type Subagent } from '../agent-script'

const routes: Subagent = {
  type: 'Explore',
  description: 'Check every route for a scope',
  task: 'Read every file in src/routes/ and list each route that declares no scope. Thoroughness: very thorough.',
  steps: [
    { calls: [glob('src/routes/*.js')] },
    slowStep(20, 'Three route files. I’ll take them one at a time.', read('src/routes/profile.js')),
    slowStep(25, 'Both profile routes have a scope. Teams next.', read('src/routes/teams.js')),
    slowStep(25, 'Teams is covered too. That leaves keys.', read('src/routes/keys.js')),
    slowStep(
      25,
      'One route here has no scope. I’ll make sure that none is set elsewhere.',
      grep('scope', 'src'),
    ),
  ],
  success: 'One of 7 routes declares no scope: `DELETE /keys/:id` in `src/routes/keys.js`.',
  failure: 'I could not get through all of the route files.',
}

const exposure: Subagent = {
  type: 'general-purpose',
  description: 'Find routes that rely on the guard',
  task: 'The guard skips routes that name no scope. Find out whether one exists, and whether anything else protects it. Change nothing.',
  steps: [
    delegate('First I need the routes that name no scope.', routes),
    step('There is one. Does any other code refuse a caller?', grep('throw', 'src')),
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
    delegate('They are set in one place and read in one place, the guard.', guard),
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
    delegate('A token stores the scopes that it was given. I need to see where they go.', tracer),
    slowStep(20, 'That is serious if true. I’ll confirm it myself.', read('src/routes/keys.js')),
  ],
  success: 'The claim is false: a read-only token can call `DELETE /keys/:id`.',
  failure: 'I could neither confirm nor refute the claim about scopes.',
}
