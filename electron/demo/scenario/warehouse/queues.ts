import { delegate, grep, read, slowStep, type Lead, type Subagent } from '../agent-script'

const REQUIREMENTS = 'docs/queue/requirements.md'

const postgres: Subagent = {
  type: 'researcher',
  description: 'Weigh a PostgreSQL table',
  background: true,
  task: `Judge docs/queue/postgres.md against ${REQUIREMENTS}. Give a verdict in one line, then the evidence.`,
  steps: [
    { calls: [read(REQUIREMENTS)] },
    slowStep(30, 'The first requirement is the hard one. On to the notes.', read('docs/queue/postgres.md')),
    slowStep(40, 'A job can join the caller’s transaction. Do we have one?', grep('transaction', 'src')),
    slowStep(40, 'We do. I’ll check that the insert would fit there.', read('src/stock.js')),
  ],
  success: 'PostgreSQL meets all three requirements.',
  details:
    'The job can be inserted in the transaction in `reserve`, and the trial reached seven times our peak.',
  failure: 'I could not finish weighing PostgreSQL.',
}

const redis: Subagent = {
  type: 'researcher',
  description: 'Weigh Redis streams',
  background: true,
  task: `Judge docs/queue/redis.md against ${REQUIREMENTS}. Give a verdict in one line, then the evidence.`,
  steps: [
    { calls: [read(REQUIREMENTS)] },
    slowStep(45, 'I’ll see what our trial of Redis showed.', read('docs/queue/redis.md')),
    slowStep(55, 'Speed is no concern. Where would the job be added?', read('src/stock.js')),
    slowStep(
      55,
      'It would come after the commit. Is there an outbox to close that gap?',
      grep('outbox', 'src'),
    ),
  ],
  success: 'Redis is far faster, but meets only one requirement of three.',
  details:
    'A crash between the commit and the write to Redis loses the job, and it is one more server to run.',
  failure: 'I could not finish weighing Redis.',
}

const existing: Subagent = {
  type: 'fork',
  description: 'Check for existing queue code',
  background: true,
  task: 'Check for queue code that we already have, and that either option would replace.',
  steps: [
    slowStep(
      30,
      'I know the requirements already, so I’ll go straight to the code.',
      grep('queue|job', 'src'),
    ),
    slowStep(40, 'Nothing there. Is a queue library installed?', read('package.json')),
  ],
  success: 'There is no queue code and no queue library, so either option starts from nothing.',
  failure: 'I could not finish looking for queue code.',
}

export const queues: Lead = {
  session: { name: 'Compare job queues' },
  task: 'We need a queue for pick jobs. Compare the two options in docs/queue/ and recommend one.',
  steps: [
    { calls: [read(REQUIREMENTS)] },
    delegate(
      'I’ll put one researcher on each option, and fork myself to see what we already have.',
      postgres,
      redis,
      existing,
    ),
  ],
  success: 'Use a table in PostgreSQL.',
  details: `| | PostgreSQL | Redis streams |
| --- | --- | --- |
| Commits with the reservation | Yes | No |
| Jobs a second (we need 200) | 1,400 | 19,000 |
| Another server to run | No | Yes |

Redis wins only on speed that we do not need. Look again if the peak nears 1,000 a second.`,
  failure: 'Part of the comparison is missing, so I cannot recommend either yet.',
}
