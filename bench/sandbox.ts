import { resultsOf } from '#testing/probes'
import { spawnTreeline, type TestTreeline } from '#testing/treeline'
import { call, say, type Step } from '../electron/demo/script'
import { percentile, show, showTimes } from './report'

// npm run bench:sandbox

const COMMANDS = 100
const bash = (command: string): Step => call('Bash', { command })
const read = (file_path: string): Step => call('Read', { file_path })
const write = (file_path: string, content: string): Step => call('Write', { file_path, content })

const files = {
  '.gitignore': 'dist\nnode_modules\n',
  'package.json': JSON.stringify({
    name: 'shop',
    scripts: {
      build: 'mkdir -p dist && cp src/*.js dist',
      test: 'node --test',
      lint: 'node --check src/tax.js',
    },
  }),
  'src/tax.js': 'exports.rate = 0\n',
  'README.md': '# Shop\n',
  ...Object.fromEntries(Array.from({ length: 2000 }, (_, index) => [`lib/${index % 200}/${index}.js`, ''])),
}

const change = (step: number): Step[] => [
  read('src/tax.js'),
  call('Edit', { file_path: 'src/tax.js', old_string: `rate = ${step - 1}`, new_string: `rate = ${step}` }),
  write('src/tax.test.js', `require('node:assert').equal(require('./tax').rate, ${step})\n`),
  bash('npm run build'),
  bash('npm test 2>&1 | tail -20'),
  bash('git diff --stat'),
  bash(`git add -A && git commit -m "Raise the rate to ${step}"`),
]

const TURN: Step[] = [
  bash('git status && git log --oneline -5'),
  call('Glob', { pattern: 'src/**' }),
  call('Grep', { pattern: 'rate' }),
  bash('git checkout -b rates'),
  bash('npm install --no-audit --no-fund'),
  ...[1, 2, 3, 4].flatMap(change),
  bash('npm run lint'),
  bash(`node -e "console.log(require('./src/tax').rate)"`),
  bash("sed -i 's/Shop/Shop, with tax/' README.md"),
  bash('git stash -u && npm test && git stash pop'),
  bash('rm -rf dist && npm run build'),
  bash('git commit -am "Mention tax"'),
  bash('git log --stat -3'),
]

/** Allows whatever is asked, once, and counts that. */
async function countAsks(treeline: TestTreeline, sandbox: boolean): Promise<number> {
  const { id } = await treeline.start('TURN', { sandbox })
  let asks = 0
  for (;;) {
    await treeline.settled(id)
    const [item] = await treeline.inbox()
    if (!item) break
    asks++
    await treeline.client.call('inbox.allow', { id: item.id })
  }
  const results = await resultsOf(treeline, id)
  const failure = results.find(([status]) => status === 'error')
  if (failure || results.length < TURN.length) throw new Error(`The turn went wrong: ${String(failure)}`)
  return asks
}

/** From one of the model's requests to the next, with a command between them that does nothing. */
async function timeCommands(
  treeline: TestTreeline,
  sandbox: boolean,
  requestedAt: number[],
): Promise<number[]> {
  requestedAt.length = 0
  const { id } = await treeline.run('TIMED', { sandbox })
  if ((await resultsOf(treeline, id)).some(([status]) => status !== 'ok'))
    throw new Error('A command failed.')
  return requestedAt.slice(1).map((at, index) => at - (requestedAt[index] ?? at))
}

for (const sandbox of [false, true]) {
  const treeline = await spawnTreeline({ files, scenes: { TURN } })
  const asks = await countAsks(treeline, sandbox).finally(() => treeline.close())
  const target = sandbox ? { text: 'at most 2', isMet: asks <= 2 } : undefined
  show(`Asks in ${TURN.length} calls, ${sandbox ? 'sandboxed' : 'plain'}`, String(asks), target)
}

const requestedAt: number[] = []
const timed = (): ReturnType<typeof say> =>
  requestedAt.push(performance.now()) > COMMANDS
    ? say('Done.')
    : call('Bash', { command: `echo ${requestedAt.length}` })
const treeline = await spawnTreeline({
  files,
  homeFiles: {
    '.claude/settings.json': JSON.stringify({ permissions: { deny: ['Read(.env)', 'Read(*.pem)'] } }),
  },
  scenes: { TIMED: Array.from({ length: COMMANDS + 1 }, () => timed) },
})
try {
  const plain = await timeCommands(treeline, false, requestedAt)
  const sandboxed = await timeCommands(treeline, true, requestedAt)
  showTimes('A command, plain', plain)
  showTimes('A command, sandboxed', sandboxed)
  show('The first, sandboxed', `${sandboxed[0]?.toFixed(1) ?? ''} ms`)
  const added = percentile(sandboxed, 0.5) - percentile(plain, 0.5)
  show('Added to the median', `${added.toFixed(1)} ms`, { text: '< 100 ms', isMet: added < 100 })
} finally {
  await treeline.close()
}
