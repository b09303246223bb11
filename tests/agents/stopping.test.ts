import { writeFile } from 'node:fs/promises'
import { join } from 'node:path'
import { describe, expect, test } from 'vitest'
import {
  agentNamed,
  fileIn,
  forever,
  heard,
  held,
  pidIn,
  requestsOf,
  resultsOf,
  spawn,
  statesOf,
} from '#testing/probes'
import { startTreeline } from '#testing/vitest'
import { isRunning } from '#testing/tool-bench'
import { attempts, call, calls, say } from '../../electron/demo/script'

const bypass = { permissionMode: 'bypassPermissions' } as const
const inBackground = { run_in_background: true }

describe('stopping', () => {
  test('ends the subtree and its processes before it answers, and a message resumes the agent', async () => {
    const treeline = await startTreeline({
      scenes: {
        LEAD: [calls(spawn('BEHIND', inBackground), spawn('FRONT')), say('Resumed.')],
        FRONT: [call('Bash', { command: forever('front.pid') })],
        BEHIND: [
          calls(
            ['Bash', { command: forever('behind.pid'), ...inBackground }],
            ['Bash', { command: forever('other.pid') }],
          ),
        ],
      },
    })
    const { id } = await treeline.start('LEAD', bypass)
    const pids = await Promise.all(
      ['front.pid', 'behind.pid', 'other.pid'].map((file) => pidIn(treeline, file)),
    )
    await treeline.client.call('agents.stop', { id })

    expect(pids.filter(isRunning)).toEqual([])
    expect(await statesOf(treeline, id)).toEqual(['stopped', 'stopped', 'stopped'])
    await treeline.client.call('agents.send', { id, text: 'Go on' })
    expect(await treeline.settled(id)).toMatchObject({ state: 'completed', result: 'Resumed.' })
    expect(heard(treeline, 'LEAD')).toMatch(/Stopped by the user[^]*Go on/)
  })

  test('a child tells its parent, which goes on', async () => {
    const treeline = await startTreeline({
      scenes: { LEAD: [calls(spawn('CHILD'))], CHILD: [call('Bash', { command: 'touch a' })] },
    })
    const { id } = await treeline.run('LEAD')
    await treeline.client.call('agents.stop', { id: (await agentNamed(treeline, id, 'child')).id })
    expect((await treeline.settled(id)).state).toBe('completed')
    expect(heard(treeline, 'LEAD')).toContain('was stopped')
    expect(await treeline.inbox()).toEqual([])
  })

  test('in mid-stream hangs up, and still counts what was billed', async () => {
    const treeline = await startTreeline({
      scenes: { GO: [{ text: 'Endless', hold: new Promise(() => {}) }] },
    })
    const { id } = await treeline.start('GO')
    await expect
      .poll(async () => (await treeline.client.call('transcript.read', { id })).draft?.text)
      .toBe('Endless')
    await treeline.client.call('agents.stop', { id })
    await expect.poll(() => treeline.model.inFlight).toBe(0)
    expect((await treeline.settled(id)).usage.costUsd).toBeGreaterThan(0)
  })

  test('with TaskStop works on what the agent started, and on nothing else', async () => {
    const idIn = (text: string) => /agentId: (\S+)/.exec(text)![1]
    const treeline = await startTreeline({
      scenes: {
        LEAD: [
          calls(spawn('CHILD', inBackground)),
          ({ lastUserText }) =>
            calls(['TaskStop', { task_id: idIn(lastUserText) }], ['TaskStop', { task_id: 'nobody' }]),
        ],
        CHILD: [held(say('never')).step],
      },
    })
    const { id } = await treeline.run('LEAD')
    expect(await statesOf(treeline, id)).toEqual(['completed', 'stopped'])
    expect((await resultsOf(treeline, id)).map(([status]) => status)).toEqual(['ok', 'ok', 'error'])
    expect(requestsOf(treeline, 'LEAD')).toHaveLength(3)
  })
})

test('an agent can be stopped while its own TaskStop waits for a stubborn process', async () => {
  const stubborn = "trap 'touch asked' TERM; echo $$ > child.pid; while :; do tail -f /dev/null & wait; done"
  const stopChild = async () =>
    pidIn(treeline, 'child.pid').then(() => call('TaskStop', { task_id: 'child' }))
  const treeline = await startTreeline({
    scenes: {
      LEAD: [calls(spawn('CHILD', { ...inBackground, name: 'child' })), stopChild],
      CHILD: [call('Bash', { command: stubborn })],
    },
  })
  const { id } = await treeline.start('LEAD', bypass)
  await expect.poll(() => fileIn(treeline, 'asked')).toBe('')
  await treeline.client.call('agents.stop', { id })
  expect(isRunning(await pidIn(treeline, 'child.pid'))).toBe(false)
})

describe('interrupting', () => {
  test('ends the turn and its foreground children, and leaves background ones to report', async () => {
    const behind = held(say('Behind result.'))
    const treeline = await startTreeline({
      scenes: {
        LEAD: [calls(spawn('BEHIND', inBackground), spawn('FRONT'))],
        BEHIND: [behind.step],
        FRONT: [held(say('never')).step],
      },
    })
    const { id } = await treeline.start('LEAD')
    await expect.poll(() => statesOf(treeline, id)).toEqual(['waiting', 'working', 'working'])
    await treeline.client.call('agents.interrupt', { id })
    expect((await agentNamed(treeline, id, 'front')).state).toBe('stopped')
    expect((await agentNamed(treeline, id, 'behind')).state).toBe('working')
    behind.open()
    expect((await treeline.settled(id)).state).toBe('completed')
    expect(heard(treeline, 'LEAD')).toContain('Behind result.')
  })

  test('lets a queued message be read at once', async () => {
    const stuck = held(say('never'))
    const treeline = await startTreeline({ scenes: { GO: [attempts(stuck.step, say('Redirected.'))] } })
    const { id } = await treeline.start('GO')
    await stuck.reached
    await treeline.client.call('agents.send', { id, text: 'No, the other one' })
    await treeline.client.call('agents.interrupt', { id })
    expect((await treeline.settled(id)).result).toBe('Redirected.')
  })
})

test('a message to a working agent is queued, and read between its tool calls', async () => {
  const first = held(call('Bash', { command: 'echo result' }))
  const treeline = await startTreeline({ scenes: { GO: [first.step] } })
  const { id } = await treeline.start('GO')
  await first.reached
  await treeline.client.call('agents.send', { id, text: 'Also this' })
  expect((await treeline.client.call('transcript.read', { id })).queued).toEqual(['Also this'])
  first.open()
  await treeline.settled(id)
  expect(requestsOf(treeline, 'GO')[1]!.messages.at(-1)!.content).toMatchObject([
    { type: 'tool_result' },
    { text: 'Also this' },
  ])
})

describe('a background command', () => {
  test("outlives the lead's turn, and wakes it when it exits", async () => {
    const treeline = await startTreeline({
      scenes: {
        GO: [
          calls(['Bash', { command: 'mkfifo go' }], ['Bash', { command: 'cat go', ...inBackground }]),
          say('Started.'),
          say('It ended.'),
        ],
      },
    })
    const { id } = await treeline.run('GO', bypass)
    expect((await treeline.tree(id))[0]).toMatchObject({ state: 'completed', backgroundCommands: 1 })
    await writeFile(join(treeline.project, 'go'), 'last words\n')
    await expect.poll(async () => (await treeline.settled(id)).result).toBe('It ended.')
    expect(heard(treeline, 'GO')).toMatch(/exited with code 0[^]*last words/)
  })

  test('ends when its subagent reports, or when its finished session is stopped', async () => {
    const report = held(say('Reported.'))
    const treeline = await startTreeline({
      scenes: {
        LEAD: [calls(['Bash', { command: forever('lead.pid'), ...inBackground }], spawn('CHILD'))],
        CHILD: [call('Bash', { command: forever('child.pid'), ...inBackground }), report.step],
      },
    })
    const { id } = await treeline.start('LEAD', bypass)
    const pids = [await pidIn(treeline, 'lead.pid'), await pidIn(treeline, 'child.pid')]
    report.open()
    await treeline.settled(id)
    expect(pids.map(isRunning)).toEqual([true, false])
    await treeline.client.call('agents.stop', { id })
    expect(pids.map(isRunning)).toEqual([false, false])
    expect((await treeline.client.call('status', {})).workers.flatMap(({ sessions }) => sessions)).toEqual([])
  })
})
