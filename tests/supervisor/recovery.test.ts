import { readFile } from 'node:fs/promises'
import { join } from 'node:path'
import Sqlite from 'better-sqlite3'
import { describe, expect, test } from 'vitest'
import { FILES } from '#testing/chaos/workloads'
import type { TestTreeline } from '#testing/treeline'
import {
  fileIn,
  forever,
  heard,
  held,
  nextItem,
  pidIn,
  requestsOf,
  resultsOf,
  spawn,
  statesOf,
} from '#testing/probes'
import { prepareSandbox, spawnTreeline, startTreeline } from '#testing/vitest'
import { isRunning } from '#testing/tool-bench'
import { attempts, call, calls, say } from '../../electron/demo/script'
import { readAddress } from '../../electron/client/address'
import { dataFolderOf } from '../../electron/client/data-folder'
import { startCli } from '#testing/cli'

async function workerOf(treeline: TestTreeline, id: string): Promise<number> {
  const { workers } = await treeline.client.call('status', {})
  return workers.find(({ sessions }) => sessions.includes(id as never))!.pid
}

/** The worker gets no chance to wind up, so only the next supervisor can clear up. */
async function strikeBoth(treeline: TestTreeline, id: string, signal: 'SIGKILL' | 'SIGSTOP'): Promise<void> {
  const worker = await workerOf(treeline, id)
  process.kill(worker, 'SIGSTOP')
  await treeline.stop({ kill: true })
  process.kill(worker, signal)
  await treeline.restart()
}

async function killWorkerOf(treeline: TestTreeline, id: string): Promise<void> {
  const pid = await workerOf(treeline, id)
  process.kill(pid, 'SIGKILL')
  await expect
    .poll(async () => (await treeline.client.call('status', {})).workers.some((worker) => worker.pid === pid))
    .toBe(false)
}

test.each([
  ['a shutdown', (treeline: TestTreeline) => treeline.restart()],
  ['a killed supervisor', (treeline: TestTreeline) => treeline.restart({ kill: true })],
  ['a killed worker', killWorkerOf],
])(
  'after %s, a conversation, a prompt, a command, a background command and a request are each taken up',
  async (_name, disaster) => {
    const lost = held(say('never'))
    const treeline = await spawnTreeline({
      settings: { maxWorkers: 1 },
      files: { 'a.txt': 'old\n' },
      scenes: {
        READING: [
          call('Read', { file_path: 'a.txt' }),
          say('Read.'),
          call('Edit', { file_path: 'a.txt', old_string: 'old', new_string: 'new' }),
        ],
        ASKING: [calls(spawn('MIDDLE'))],
        MIDDLE: [calls(spawn('LEAF'))],
        LEAF: [call('Bash', { command: 'echo ran >> asked.txt' })],
        RUNNING: [
          calls(
            ['Bash', { command: `echo ran >> log.txt; ${forever('a.pid')}` }],
            ['Bash', { command: 'echo next >> log.txt' }],
          ),
        ],
        DETACHED: [call('Bash', { command: forever('b.pid'), run_in_background: true })],
        PARENT: [calls(spawn('CHILD', { run_in_background: true })), say('Waiting.'), say('Woken.')],
        CHILD: [call('Bash', { command: 'ls' }), attempts(lost.step, say('Child result.'))],
      },
    })
    const reading = await treeline.run('READING', { permissionMode: 'acceptEdits' })
    const transcript = await treeline.transcript(reading.id)
    const asking = await treeline.run('ASKING')
    const prompt = await nextItem(treeline, 'permission')
    const detached = await treeline.run('DETACHED', { permissionMode: 'bypassPermissions' })
    const running = await treeline.start('RUNNING', { permissionMode: 'bypassPermissions' })
    const pid = await pidIn(treeline, 'a.pid')
    const parent = await treeline.start('PARENT')
    await lost.reached
    await expect.poll(() => statesOf(treeline, parent.id)).toEqual(['waiting', 'working'])
    await disaster(treeline, running.id)

    // A lost background command is owned up to, and wakes nobody.
    expect((await treeline.transcript(detached.id)).at(-1)).toMatchObject({
      kind: 'notice',
      text: expect.stringContaining('background commands'),
    })

    // A prompt deep in the tree still waits, and no child is started twice.
    expect(await treeline.inbox()).toEqual([prompt])
    await treeline.client.call('inbox.allow', { id: prompt.id })
    await treeline.settled(asking.id)
    expect(await statesOf(treeline, asking.id)).toEqual(['completed', 'completed', 'completed'])
    expect(fileIn(treeline, 'asked.txt')).toBe('ran\n')

    // A running command is ended and never run again, and the calls after it still run.
    expect((await treeline.settled(running.id)).state).toBe('completed')
    expect(heard(treeline, 'RUNNING')).toMatch(/interrupted, outcome unknown/i)
    expect(fileIn(treeline, 'log.txt')).toBe('ran\nnext\n')
    await expect.poll(() => isRunning(pid)).toBe(false)

    // A request in flight is made again with the same prefix, and a waiting parent is still woken.
    expect((await treeline.settled(parent.id)).result).toBe('Woken.')
    const [, before, after] = requestsOf(treeline, 'CHILD')
    expect(after).toEqual(before)

    // A transcript is whole, and its agent may still edit what it has read.
    expect(await treeline.transcript(reading.id)).toEqual(transcript)
    await treeline.client.call('agents.send', { id: reading.id, text: 'Now edit' })
    await treeline.settled(reading.id)
    expect(fileIn(treeline, 'a.txt')).toBe('new\n')

    expect((await treeline.settled(detached.id)).state).toBe('completed')
    for (const scene of ['ASKING', 'MIDDLE', 'LEAF', 'DETACHED'])
      expect(requestsOf(treeline, scene), scene).toHaveLength(2)
  },
)

test('a session that keeps crashing its worker is isolated, then failed, and those beside it are not', async () => {
  const slow = held(say('Unharmed.'))
  const crash = call('Bash', { command: 'kill -9 $PPID; sleep 600' })
  const bystanders = ['SLOW 1', 'SLOW 2', 'SLOW 3', 'SLOW 4', 'SLOW 5']
  const treeline = await spawnTreeline({
    settings: { maxWorkers: 1 },
    scenes: { CRASH: Array(20).fill(crash), SLOW: [slow.step], ASK: [call('Bash', { command: 'touch a' })] },
  })
  await treeline.run('ASK')
  const prompts = await treeline.inbox()
  const others = await Promise.all(bystanders.map((prompt) => treeline.start(prompt)))
  const { id } = await treeline.start('CRASH', { permissionMode: 'bypassPermissions' })

  expect(await treeline.settled(id)).toMatchObject({
    state: 'failed',
    result: expect.stringMatching(/lost its worker [45] times.*worker of its own.*SIGKILL/),
  })
  expect(await treeline.inbox()).toEqual(prompts)
  slow.open()
  for (const other of others) expect((await treeline.settled(other.id)).result).toBe('Unharmed.')
})

test("a child's progress between crashes clears its whole tree", async () => {
  const rounds = Array(5).fill([
    call('Bash', { command: 'kill -9 $PPID; sleep 600' }),
    call('Bash', { command: 'true' }),
  ])
  const treeline = await spawnTreeline({ scenes: { LEAD: [calls(spawn('CHILD'))], CHILD: rounds.flat() } })
  const { id } = await treeline.run('LEAD', { permissionMode: 'bypassPermissions' })
  expect(await statesOf(treeline, id)).toEqual(['completed', 'completed'])
})

test('a hung worker is replaced, but not for a quiet command or a computer that slept', async () => {
  const stuck = held(say('never'))
  // The command stops the supervisor and its worker together, as sleep does, for longer than the limit.
  const sleep = `s=$(ps -o ppid= -p $PPID); kill -STOP $s $PPID; sleep 4; kill -CONT $s $PPID; sleep 4`
  const treeline = await spawnTreeline({
    env: { TREELINE_HANG_SECONDS: '3' },
    scenes: { GO: [call('Bash', { command: sleep }), attempts(stuck.step, say('Went on.'))] },
  })
  const { id } = await treeline.start('GO', { permissionMode: 'bypassPermissions' })
  await stuck.reached
  expect(await resultsOf(treeline, id)).toEqual([['ok', '[No output]']])

  const worker = await workerOf(treeline, id)
  process.kill(worker, 'SIGSTOP')
  expect((await treeline.settled(id)).result).toBe('Went on.')
  expect(isRunning(worker)).toBe(false)
})

test.each([
  ['its worker is killed', killWorkerOf],
  ['both are killed', (treeline: TestTreeline, id: string) => strikeBoth(treeline, id, 'SIGKILL')],
  [
    'a killed supervisor leaves a hung worker',
    (treeline: TestTreeline, id: string) => strikeBoth(treeline, id, 'SIGSTOP'),
  ],
])(
  'when %s, a stubborn command, hook and MCP server are gone before the agent resumes',
  async (_name, disaster) => {
    const stubborn = (name: string) => `trap '' TERM; ${forever(`${name}.pid`)}`
    const hook = { type: 'command', command: `test -e hook.pid || { ${stubborn('hook')}; }` }
    const helper = `test -e server.pid || { trap '' TERM; tail -f /dev/null & echo $! > server.pid; }`
    const server = { command: 'bash', args: ['-c', `${helper}; exec node server.mjs`] }
    let pids: number[] = []
    const treeline = await spawnTreeline({
      files: FILES,
      homeFiles: {
        '.claude/settings.json': JSON.stringify({ hooks: { SubagentStop: [{ hooks: [hook] }] } }),
      },
      scenes: {
        LEAD: [
          calls(spawn('CHILD'), ['Bash', { command: stubborn('shell') }]),
          () => say(`Left: ${pids.filter(isRunning).length}`),
        ],
        CHILD: [],
      },
    })
    const mcpConfigs = [JSON.stringify({ mcpServers: { server } })]
    const { id } = await treeline.start('LEAD', { permissionMode: 'bypassPermissions', mcpConfigs })
    pids = await Promise.all(['shell', 'hook', 'server'].map((name) => pidIn(treeline, `${name}.pid`)))
    pids.push(await workerOf(treeline, id))
    await disaster(treeline, id)
    expect((await treeline.settled(id)).result).toBe('Left: 0')
  },
)

test('with no client about, a killed supervisor comes back for unfinished work', async () => {
  const [lost, resumed] = [held(say('never')), held(say('Went on.'))]
  const treeline = await spawnTreeline({ scenes: { GO: [attempts(lost.step, resumed.step)] } })
  const { id } = await treeline.start('GO')
  await lost.reached
  process.kill((await treeline.client.call('status', {})).pid, 'SIGKILL')
  await resumed.reached
  resumed.open()
  expect(JSON.parse((await treeline.cli(['wait', id, '--json'])).stdout)).toMatchObject([
    { result: 'Went on.' },
  ])
})

test('a session resumed without a key asks for one in the inbox, until a client brings one', async () => {
  const lost = held(say('never'))
  const treeline = await startTreeline({ scenes: { GO: [attempts(lost.step, say('Went on.'))] } })
  const withKey = { ...treeline.env }
  const { id } = await treeline.start('GO')
  await lost.reached
  delete treeline.env.ANTHROPIC_API_KEY
  await treeline.restart()
  const { exitCode, stderr } = await treeline.cli(['wait', id])
  expect([exitCode, stderr]).toEqual([3, expect.stringMatching(/Needs an API key.*Save a key/)])
  await treeline.client.call('inbox.allow', { id: (await nextItem(treeline, 'budget')).id })
  await treeline.settled(id)
  expect(await treeline.inbox()).toMatchObject([{ input: { limit: 'api', cause: 'no-key' } }])
  await treeline.client.call('key.offer', { env: withKey })
  expect([(await treeline.settled(id)).result, await treeline.inbox()]).toEqual(['Went on.', []])
})

test("allow lends its shell's key to every session that lacks one", async () => {
  const replies = held(say('Went on.'))
  const treeline = await startTreeline({ scenes: { GO: [replies.step] } })
  const { ANTHROPIC_API_KEY } = treeline.env
  const ids = [(await treeline.start('GO')).id, (await treeline.start('GO')).id]
  delete treeline.env.ANTHROPIC_API_KEY
  await treeline.restart()
  expect((await treeline.cli(['wait', ...ids])).stderr).toContain("this shell's ANTHROPIC_API_KEY")
  replies.open()
  await treeline.cli(['allow', (await nextItem(treeline, 'budget')).id], { env: { ANTHROPIC_API_KEY } })
  expect([(await treeline.cli(['wait', ...ids])).exitCode, await treeline.inbox()]).toEqual([0, []])
})

test("after a crash the supervisor's key goes to no other address than its own", async () => {
  const lost = held(say('never'))
  const gateway = await prepareSandbox({ scenes: { GO: [attempts(lost.step, say('Went on.'))] } })
  const treeline = await spawnTreeline({ env: { ANTHROPIC_API_KEY: 'sk-not-for-the-gateway' } })
  const { ANTHROPIC_API_KEY, ANTHROPIC_BASE_URL } = gateway.env
  const { stdout } = await treeline.cli(['run', '--bg', 'GO'], {
    env: { ANTHROPIC_API_KEY, ANTHROPIC_BASE_URL },
  })
  await lost.reached
  await treeline.restart({ kill: true })
  await treeline.settled(stdout.trim())
  expect([await treeline.inbox(), gateway.model.rejections]).toMatchObject([
    [{ input: { cause: 'no-key', detail: new URL(ANTHROPIC_BASE_URL!).host } }],
    [],
  ])

  Object.assign(treeline.env, { ANTHROPIC_API_KEY, ANTHROPIC_BASE_URL })
  await treeline.restart()
  expect([(await treeline.settled(stdout.trim())).result, await treeline.inbox()]).toEqual(['Went on.', []])
})

test('a wait gives up after ten crashes, unless they come far enough apart or its session gets on between them', async () => {
  const [only, first, last] = [
    held(say('At last.')),
    held(call('Glob', { pattern: '*' })),
    held(say('At last.')),
  ]
  const treeline = await spawnTreeline({
    // The waits have options of their own, and a session would pause for lack of any that it began with.
    env: { NODE_OPTIONS: undefined },
    scenes: { STILL: [only.step], MOVING: [first.step, last.step] },
  })
  const [still, moving] = [await treeline.start('STILL'), await treeline.start('MOVING')]
  await Promise.all([only.reached, first.reached])

  /** The command says each time that it begins to wait, and its clock then moves on by `hours`. */
  function startWaiting(id: string, hours = 0) {
    const preload = `if (process.argv.includes('wait')) {
      let time = 0
      const { now } = Date
      Date.now = () => now() + time
      const { stringify } = JSON
      JSON.stringify = (value, ...rest) => {
        if (value?.method === 'sessions.wait') {
          time += ${hours} * 3_600_000
          console.log('waits')
        }
        return stringify(value, ...rest)
      }
    }`
    const NODE_OPTIONS = `--import=data:text/javascript,${encodeURIComponent(preload)}`
    return startCli(treeline, ['wait', id], { NODE_OPTIONS })
  }
  const hurried = startWaiting(still.id)
  const apart = startWaiting(still.id, 1)
  const advancing = startWaiting(moving.id)
  for (let kills = 0; kills < 10; kills++) {
    for (const { output } of [hurried, apart, advancing])
      await expect.poll(() => output().match(/^waits$/gm)?.length).toBe(kills + 1)
    if (kills === 5) {
      first.open()
      await last.reached
    }
    await treeline.stop({ kill: true })
  }

  expect(await hurried.child).toMatchObject({
    exitCode: 1,
    stderr: expect.stringMatching(/lost 10 times in a row.*supervisor\.log/),
  })
  only.open()
  last.open()
  expect([(await apart.child).exitCode, (await advancing.child).exitCode]).toEqual([0, 0])
})

describe.skipIf(process.platform === 'win32')('a supervisor that hangs', () => {
  test('is ended by shutdown, with its keeper and what its agents started', async () => {
    const preload = `process.on('SIGUSR2', () => Atomics.wait(new Int32Array(new SharedArrayBuffer(4)), 0, 0))`
    const treeline = await spawnTreeline({
      env: { NODE_OPTIONS: `--import=data:text/javascript,${encodeURIComponent(preload)}` },
      scenes: { GO: [call('Bash', { command: forever('shell.pid') })] },
    })
    const { id } = await treeline.start('GO', { permissionMode: 'bypassPermissions' })
    const { pid, keeper } = (await readAddress(dataFolderOf(treeline.env)))!
    const pids = [pid, keeper!, await pidIn(treeline, 'shell.pid'), await workerOf(treeline, id)]
    process.kill(pid, 'SIGUSR2')
    expect((await treeline.cli(['shutdown'])).exitCode).toBe(0)
    expect(pids.filter(isRunning)).toEqual([])
  })

  test('is replaced by the keeper, even by one that was itself replaced', async () => {
    const stuck = held(say('never'))
    const treeline = await spawnTreeline({
      env: { TREELINE_HANG_SECONDS: '3' },
      scenes: { GO: [attempts(stuck.step, say('Went on.'))] },
    })
    const { id } = await treeline.start('GO')
    await stuck.reached
    const address = () => readAddress(dataFolderOf(treeline.env))
    const { pid, keeper } = (await address())!
    process.kill(keeper!, 'SIGKILL')
    await expect.poll(async () => (await address())!.keeper).not.toBe(keeper)
    process.kill(pid, 'SIGSTOP')
    const { stdout } = await treeline.cli(['wait', id, '--json'])
    expect([JSON.parse(stdout)[0].result, isRunning(pid)]).toEqual(['Went on.', false])
  })
})

test('a child that waits at the limit on agents is still started after a crash, once', async () => {
  const child = held(say('Found it.'))
  const treeline = await spawnTreeline({
    settings: { maxAgentsPerSession: 1 },
    scenes: { LEAD: [calls(spawn('CHILD'))], CHILD: [child.step] },
  })
  const { id } = await treeline.run('LEAD')
  const item = await nextItem(treeline, 'budget')
  await treeline.restart({ kill: true })
  await treeline.client.call('inbox.allow', { id: item.id })
  await child.reached
  await treeline.restart({ kill: true })
  child.open()
  await treeline.settled(id)
  expect(await resultsOf(treeline, id)).toEqual([['ok', expect.stringContaining('Found it.')]])
  expect(await statesOf(treeline, id)).toEqual(['completed', 'completed'])
})

test('ten clients that start at once get one supervisor', async () => {
  const sandbox = await prepareSandbox()
  const answers = await Promise.all(Array.from({ length: 10 }, () => sandbox.cli(['status', '--json'])))
  expect(new Set(answers.map(({ stdout }) => JSON.parse(stdout).pid))).toEqual(new Set([expect.any(Number)]))
})

test('a database from a newer version is refused, and left as it is', async () => {
  const sandbox = await prepareSandbox()
  const path = join(sandbox.dataFolder, 'treeline.db')
  new Sqlite(path).exec('PRAGMA user_version = 9999').close()
  const before = await readFile(path)
  expect(await sandbox.cli(['ls'])).toMatchObject({
    exitCode: 1,
    stderr: expect.stringContaining('newer version of Treeline'),
  })
  expect(await readFile(path)).toEqual(before)
})
