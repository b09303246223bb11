import { describe, expect, test } from 'vitest'
import { agentFile, heard, spawn, systemOf } from '#testing/probes'
import { startTreeline } from '#testing/vitest'
import { call, calls, say, type Script } from '../../electron/demo/script'
import { json, startOnTerminal } from '#testing/cli'

const echo: Script = ({ request, lastUserText }) =>
  say(systemOf(request as never).includes('a teammate') ? `Got: ${lastUserText}` : 'Noted.')

describe('a team', () => {
  test('starts from a roster, and takes tasks and messages by name', async () => {
    const treeline = await startTreeline({ script: echo, homeFiles: agentFile('tester') })
    const { id } = await json(treeline, 'run', '--teammate', 'ada:tester', '--teammate', '민수', 'Ship it')
    await treeline.cli(['task', 'add', id, 'Write docs', '--owner', 'ADA', '--description', 'In full.'])
    const added = await treeline.cli(['task', 'add', id, 'Review', '--owner', '민수', '--blocked-by', '#1'])
    expect(added.stdout).toBe('Added #2 [pending] Review (owner: 민수; blocked by #1)\n')
    await treeline.settled(id)
    const sent = await treeline.cli(['send', id, 'Take\nyour time', '--to', '@민수'.normalize('NFD')])
    expect(sent.stdout).toContain('teammate 민수')
    await treeline.settled(id)

    const { stdout } = await treeline.cli(['team', id])
    expect(stdout).toMatch(/idle .* ada \(tester\) · Got:.*\n.*민수 \(general-purpose\) · Waiting for task 1/)
    expect(stdout).toMatch(/Tasks \(0 of 2 completed\)\n {2}#1 \[pending\] Write docs \(owner: ada\)/)
    expect(stdout).toMatch(/You → 민수.*\n {4}Take\n {4}your time/)

    await treeline.cli(['task', 'update', id, '2', '--owner', 'ada'])
    await treeline.cli(['task', 'update', id, '1', '--status', 'completed'])
    await treeline.settled(id)
    expect(await json(treeline, 'team', id)).toMatchObject({
      members: [{ kind: 'lead' }, { name: 'ada', result: expect.stringContaining('Review') }, {}],
      tasks: [
        { status: 'completed', description: 'In full.' },
        { owner: 'ada', blockedBy: ['1'] },
      ],
      messages: [{ from: null, text: 'Take\nyour time' }],
    })
    expect(await json(treeline, 'task', 'update', id, '2', '--owner', '')).toMatchObject({ owner: null })
    expect(await json(treeline, 'task', 'update', id, '2', '--unblock', '#1')).toMatchObject({
      blockedBy: [],
    })
  })

  test('refuses what cannot be, and says why', async () => {
    const treeline = await startTreeline({ script: echo })
    const { id } = await treeline.run('Ship it', { team: [{ name: 'ada' }, { name: '민수' }] })
    await treeline.client.call('team.addTask', { id, subject: 'One' })
    await treeline.client.call('team.addTask', { id, subject: 'Two', blockedBy: ['1'] })
    const refusals: [string[], number, string][] = [
      [['run', '--teammate', 'ada', '--teammate', 'Ada', 'Go'], 2, 'same name'],
      [['run', '--teammate', 'ada:', 'Go'], 2, 'after the colon'],
      [['run', '--teammate', 'ada:kit:wizard', 'Go'], 2, '"kit:wizard"'],
      [['send', id, 'Hello', '--to', ''], 2, 'The names are: lead, ada, 민수'],
      [['task', 'add', id, 'Three', '--blocked-by', '1, 9'], 2, 'no task #9'],
      [['task', 'update', id, '1'], 2, 'Say what to change'],
      [['task', 'update', id, '1', '--blocked-by', '2'], 1, 'wait for itself'],
    ]
    for (const [args, exitCode, cause] of refusals) {
      expect(await treeline.cli(args)).toMatchObject({ exitCode, stderr: expect.stringContaining(cause) })
    }
    expect((await treeline.client.call('team.get', { id })).tasks).toHaveLength(2)
  })
})

test('the tree tells forks, tool agents, teammates and the holder of a conversation apart', async () => {
  const treeline = await startTreeline({
    homeFiles: { ...agentFile('front', 'handoffs: [desk]'), ...agentFile('desk', 'agentTools: [Plan]') },
    scenes: {
      LEAD: [
        call('transfer_to_desk', {}),
        calls(['Plan', { input: 'Think' }], spawn('MATE', { name: 'ada', teammate: true })),
      ],
      MATE: [calls(spawn('HELPER', { name: 'scout' }))],
    },
  })
  const { id } = await treeline.run('LEAD', { agent: 'front' })
  const { stdout: started } = await treeline.cli(['send', id, '/fork Draft notes'])
  await treeline.settled(id)
  const fork = (await treeline.tree(id)).at(-1)!
  expect(started).toBe(`Started ${fork.id.slice(0, 8)} (fork draft-notes: Draft notes).\n`)

  const [header = '', ...rows] = (await treeline.cli(['tree', id])).stdout.trimEnd().split('\n')
  expect(rows.map((row) => row.slice(header.indexOf('AGENT'))).sort()).toEqual(
    [
      'desk: LEAD',
      '├─ tool Plan: Think',
      '├─ teammate ada (general-purpose): mate',
      '│  └─ scout (general-purpose): helper',
      '└─ fork draft-notes: Draft notes · background',
    ].sort(),
  )
})

describe('an item that no call asked for', () => {
  const scenes = {
    LEAD: [
      call('TaskCreate', { subject: 'Paint' }),
      say('Someone will.'),
      call('TaskUpdate', { taskId: '1', status: 'deleted' }),
    ],
  }

  test("is listed and answered, when it is a stalled team's question", async () => {
    const treeline = await startTreeline({ scenes })
    const { exitCode, stderr } = await treeline.cli(['run', '--teammate', 'ada', 'LEAD'])
    expect([exitCode, stderr]).toEqual([
      3,
      expect.stringMatching(/1 task still open.*#1 Paint.*tell the lead/s),
    ])
    const [item] = await treeline.inbox()
    expect((await treeline.cli(['answer', item!.id, 'Drop it'])).stdout).toContain(
      'answered: Everyone on the team is idle',
    )
    expect((await treeline.settled(item!.sessionId)).state).toBe('completed')
  })

  test('is asked on a terminal, which also shows the teammates', async () => {
    const treeline = await startTreeline({ scenes })
    const terminal = startOnTerminal(treeline, ['run', '--teammate', 'ada', 'LEAD'])
    await expect.poll(terminal.output).toContain('your own answer: ')
    terminal.type('2\n')
    expect((await terminal.child).exitCode).toBe(0)
    expect(terminal.output()).toMatch(/teammate ada.*idle/)
    expect(heard(treeline, 'LEAD', 2)).toContain('Delete the open tasks')
  })

  test('is asked on a terminal and settled elsewhere, when it is a spent budget', async () => {
    const treeline = await startTreeline({ scenes })
    const terminal = startOnTerminal(treeline, ['run', '--max-budget-usd', '0.000001', 'LEAD'])
    await expect.poll(terminal.output).toContain('y: spend more   n: stop the session')
    const [item] = await treeline.inbox()
    expect((await treeline.cli(['deny', item!.id])).stdout).toContain('refused: The session stops.')
    expect((await terminal.child).exitCode).toBe(1)
  })
})
