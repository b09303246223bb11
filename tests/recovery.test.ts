import { readFile } from 'node:fs/promises'
import { join } from 'node:path'
import Sqlite from 'better-sqlite3'
import { describe, expect, test } from 'vitest'
import type { TestTreeline } from '#testing/treeline'
import { fileIn, forever, heard, held, nextItem, pidIn, requestsOf, spawn, statesOf } from '#testing/probes'
import { prepareSandbox, startTreeline } from '#testing/vitest'
import { isRunning } from '#testing/tool-bench'
import { attempts, call, calls, say } from '../electron/demo/script'

async function killWorkerOf(treeline: TestTreeline, id: string): Promise<void> {
  const { workers } = await treeline.client.call('status', {})
  const { pid } = workers.find(({ sessions }) => sessions.includes(id as never))!
  process.kill(pid, 'SIGKILL')
  await expect
    .poll(async () => (await treeline.client.call('status', {})).workers.map((worker) => worker.pid))
    .not.toContain(pid)
}

describe.each([
  ['a shutdown', (treeline: TestTreeline) => treeline.restart()],
  ['a killed supervisor', (treeline: TestTreeline) => treeline.restart({ kill: true })],
  ['a killed worker', killWorkerOf],
])('after %s', (_name, disaster) => {
  test('a prompt deep in the tree still waits, and no child is started twice', async () => {
    const treeline = await startTreeline({
      scenes: {
        LEAD: [calls(spawn('MIDDLE'))],
        MIDDLE: [calls(spawn('LEAF'))],
        LEAF: [call('Bash', { command: 'echo ran >> log.txt' })],
      },
    })
    const { id } = await treeline.run('LEAD')
    const prompt = await nextItem(treeline, 'permission')
    await disaster(treeline, id)

    expect(await treeline.inbox()).toEqual([prompt])
    await treeline.client.call('inbox.allow', { id: prompt.id })
    await treeline.settled(id)
    expect(await statesOf(treeline, id)).toEqual(['completed', 'completed', 'completed'])
    expect(fileIn(treeline, 'log.txt')).toBe('ran\n')
    expect(treeline.model.requests).toHaveLength(6)
  })

  test('a running command is ended and never run again, and the calls after it still run', async () => {
    const treeline = await startTreeline({
      scenes: {
        GO: [
          calls(
            ['Bash', { command: `echo ran >> log.txt; ${forever('a.pid')}` }],
            ['Bash', { command: 'echo next >> log.txt' }],
          ),
        ],
      },
    })
    const { id } = await treeline.start('GO', { permissionMode: 'bypassPermissions' })
    const pid = await pidIn(treeline, 'a.pid')
    await disaster(treeline, id)

    expect((await treeline.settled(id)).state).toBe('completed')
    expect(heard(treeline, 'GO')).toMatch(/interrupted, outcome unknown/i)
    expect(fileIn(treeline, 'log.txt')).toBe('ran\nnext\n')
    await expect.poll(() => isRunning(pid)).toBe(false)
  })

  test('a lost background command is owned up to, and wakes nobody', async () => {
    const treeline = await startTreeline({
      scenes: { GO: [call('Bash', { command: forever('a.pid'), run_in_background: true })] },
    })
    const { id } = await treeline.run('GO', { permissionMode: 'bypassPermissions' })
    await disaster(treeline, id)
    expect((await treeline.transcript(id)).at(-1)).toMatchObject({
      kind: 'notice',
      text: expect.stringContaining('background commands'),
    })
    expect([(await treeline.settled(id)).state, treeline.model.requests.length]).toEqual(['completed', 2])
  })

  test('a request in flight is made again with the same prefix, and a waiting parent is still woken', async () => {
    const lost = held(say('never'))
    const treeline = await startTreeline({
      scenes: {
        LEAD: [calls(spawn('CHILD', { run_in_background: true })), say('Waiting.'), say('Woken.')],
        CHILD: [call('Bash', { command: 'ls' }), attempts(lost.step, say('Child result.'))],
      },
    })
    const { id } = await treeline.start('LEAD')
    await lost.reached
    await expect.poll(() => statesOf(treeline, id)).toEqual(['waiting', 'working'])
    await disaster(treeline, id)

    expect((await treeline.settled(id)).result).toBe('Woken.')
    const [, before, after] = requestsOf(treeline, 'CHILD')
    expect(after).toEqual(before)
  })
})

test('transcripts, and what an agent has read, outlast the supervisor', async () => {
  const treeline = await startTreeline({
    files: { 'a.txt': 'old\n' },
    scenes: {
      GO: [
        call('Read', { file_path: 'a.txt' }),
        say('Read.'),
        call('Edit', { file_path: 'a.txt', old_string: 'old', new_string: 'new' }),
      ],
    },
  })
  const { id } = await treeline.run('GO', { permissionMode: 'acceptEdits' })
  const before = await treeline.transcript(id)
  await treeline.restart()
  expect(await treeline.transcript(id)).toEqual(before)
  await treeline.client.call('agents.send', { id, text: 'Now edit' })
  await treeline.settled(id)
  expect(fileIn(treeline, 'a.txt')).toBe('new\n')
})

test('a session that keeps losing its worker without progress fails with the reason', async () => {
  const treeline = await startTreeline({ scenes: { GO: [held(say('never')).step] } })
  const { id } = await treeline.start('GO')
  for (const count of [1, 2, 3]) {
    await expect.poll(() => treeline.model.requests).toHaveLength(count)
    await killWorkerOf(treeline, id)
  }
  expect(await treeline.settled(id)).toMatchObject({
    state: 'failed',
    result: expect.stringContaining('SIGKILL'),
  })
})

test('a session resumed without a key pauses until a client brings one', async () => {
  const lost = held(say('never'))
  const treeline = await startTreeline({ scenes: { GO: [attempts(lost.step, say('Went on.'))] } })
  const withKey = { ...treeline.env }
  const { id } = await treeline.start('GO')
  await lost.reached
  delete treeline.env.ANTHROPIC_API_KEY
  await treeline.restart()
  expect((await treeline.settled(id)).state).toBe('needs-input')
  await treeline.client.call('key.offer', { env: withKey })
  expect((await treeline.settled(id)).result).toBe('Went on.')
})

test('clients that start at once get one supervisor', async () => {
  const sandbox = await prepareSandbox()
  const answers = await Promise.all([1, 2, 3, 4, 5].map(() => sandbox.cli(['status', '--json'])))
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
