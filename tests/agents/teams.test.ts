import { describe, expect, test } from 'vitest'
import { textOf } from '#shared/transcript'
import {
  agentFile,
  agentNamed,
  entriesOf,
  fileIn,
  firstRequest,
  heard,
  held,
  nextItem,
  resultsOf,
  spawn,
  statesOf,
  systemOf,
  toolsOf,
} from '#testing/probes'
import type { TestTreeline } from '#testing/treeline'
import { spawnTreeline, startTreeline } from '#testing/vitest'
import { call, calls, say, scenes, type Script } from '../../electron/demo/script'

type Pair = [string, Record<string, unknown>]

const mate = (name: string, input = {}): Pair => spawn(name.toUpperCase(), { name, teammate: true, ...input })
const send = (to: string, message: string): Pair => ['SendMessage', { to, message }]
const create = (subject: string, fields = {}): Pair => ['TaskCreate', { subject, description: '', ...fields }]
const update = (taskId: string, fields: object): Pair => ['TaskUpdate', { taskId, ...fields }]
const teamOf = (treeline: TestTreeline, id: string) => treeline.client.call('team.get', { id, limit: 5000 })

describe('a teammate', () => {
  test('is a session of its own under the lead: it asks, runs subagents, starts no team, and is heard going idle', async () => {
    const treeline = await startTreeline({
      homeFiles: agentFile('tester', 'tools: Bash, Agent'),
      scenes: {
        LEAD: [calls(mate('ada', { subagent_type: 'tester' }))],
        ADA: [calls(spawn('HELPER'), mate('bob'), ['Bash', { command: 'touch a' }]), say('Ada is done.')],
      },
    })
    const { id } = await treeline.run('LEAD')
    await treeline.client.call('inbox.allow', { id: (await nextItem(treeline, 'permission')).id })
    expect((await treeline.settled(id)).state).toBe('completed')

    const [lead, ada, helper, ...others] = await treeline.tree(id)
    expect([ada, helper, others]).toMatchObject([
      { kind: 'teammate', name: 'ada', parentId: lead!.id, depth: 0, activity: 'Idle: Ada is done.' },
      { parentId: ada!.id, depth: 1 },
      [],
    ])
    expect(systemOf(firstRequest(treeline, 'ADA'))).toMatch(/^You are tester[^]*You are ada, a teammate/)
    expect(toolsOf(firstRequest(treeline, 'ADA'))).toEqual(
      expect.arrayContaining(['SendMessage', 'TaskUpdate']),
    )
    expect(heard(treeline, 'LEAD')).toMatch(/ada went idle[^]*Ada is done/)
  })

  test('that fails or is shut down has its tasks freed, and the lead knows', async () => {
    const claim = (taskId: string) => calls(update(taskId, { status: 'in_progress' }))
    const bob = held(say('never'))
    const stopBob = async () => bob.reached.then(() => call('TaskStop', { task_id: 'Bob' }))
    const treeline = await startTreeline({
      scenes: {
        LEAD: [calls(create('One'), create('Two'), mate('ada'), mate('bob')), stopBob],
        ADA: [claim('1'), { error: { status: 400 } }],
        BOB: [claim('2'), bob.step],
      },
    })
    const { id } = await treeline.run('LEAD')
    expect((await statesOf(treeline, id)).sort()).toEqual(['failed', 'needs-input', 'stopped'])
    expect((await teamOf(treeline, id)).tasks).toMatchObject(
      [1, 2].map(() => ({ status: 'pending', owner: null })),
    )
    expect(JSON.stringify(await treeline.transcript(id))).toContain('Your teammate ada failed')
  })

  test("submits its plan to the user, and the lead's word does not approve it", async () => {
    const treeline = await startTreeline({
      homeFiles: agentFile('planner', 'permissionMode: plan'),
      script: (turn) => {
        if (systemOf(turn.request as never).startsWith('You are planner'))
          return turn.results.length > 0 ? say('Done.') : call('ExitPlanMode', { plan: 'Rewrite it.' })
        if (turn.lastUserText === 'LEAD') return calls(mate('ada', { subagent_type: 'planner' }))
        return turn.lastUserText.includes('submitted this plan')
          ? calls(send('ada', 'Approved!'))
          : say('Waiting.')
      },
    })
    const { id } = await treeline.start('LEAD')
    await expect
      .poll(async () => (await teamOf(treeline, id)).messages)
      .toMatchObject([{ text: 'Approved!' }])
    expect(await treeline.inbox()).toMatchObject([
      { kind: 'plan', status: 'open', input: { plan: 'Rewrite it.' } },
    ])
  })
})

test(
  'eight teammates on several workers claim each of 80 dependent tasks once, and none early',
  { timeout: 300_000 },
  async () => {
    const blockersOf = (id: number) => [id - 10, id - 17].filter((blocker) => blocker > 0).map(String)
    const tasks = Array.from({ length: 80 }, (_, index) =>
      create(`Task ${index + 1}`, { blockedBy: blockersOf(index + 1) }),
    )
    const names = [...'abcdefgh'].map((letter) => `mate-${letter}`)
    const claims: string[] = []
    const finished = new Set<string>()
    const early: string[] = []
    const lead = scenes({ LEAD: [calls(...tasks), calls(...names.map((name) => mate(name)))] })
    const list: Pair = ['TaskList', {}]
    // They start together, however long their workers take to start.
    const start = Promise.withResolvers<void>()
    let ready = 0
    const script: Script = async (turn) => {
      if (!systemOf(turn.request as never).includes('a teammate')) return lead(turn)
      ready++
      await start.promise
      const claimed = /^Updated #(\d+) \[in_progress/.exec(turn.results[0]?.text ?? '')?.[1]
      if (claimed) {
        claims.push(claimed)
        if (!blockersOf(Number(claimed)).every((id) => finished.has(id))) early.push(claimed)
        finished.add(claimed)
        return calls(update(claimed, { status: 'completed' }), list)
      }
      const listing = turn.results.at(-1)?.text
      if (!listing?.startsWith('Members')) return calls(list)
      // Blocked tasks are tried too, to give the list something to refuse.
      const pending = [...listing.matchAll(/^#(\d+) \[pending\](.*)/gm)]
      if (!pending.some(([, , rest]) => !rest!.includes('blocked'))) return say('Nothing is free.')
      return calls(
        update(pending[Math.floor(Math.random() * Math.min(12, pending.length))]![1]!, {
          status: 'in_progress',
        }),
      )
    }
    const treeline = await spawnTreeline({ env: { CLAUDE_AUTOCOMPACT_PCT_OVERRIDE: '100' }, script })
    const { id } = await treeline.start('LEAD')
    await expect.poll(() => ready, { timeout: 120_000 }).toBe(names.length)
    const { workers } = await treeline.client.call('status', {})
    expect(workers.filter(({ sessions }) => sessions.length > 0).length).toBeGreaterThan(1)
    start.resolve()

    expect(await treeline.settled(id)).toMatchObject({
      state: 'completed',
      team: { teammates: 8, tasks: 80, completedTasks: 80 },
    })
    expect([claims.length, new Set(claims).size, early]).toEqual([80, 80, []])
    expect(new Set((await teamOf(treeline, id)).tasks.map(({ owner }) => owner)).size).toBeGreaterThan(4)
  },
)

describe('SendMessage', () => {
  test('delivers 1,000 messages once each and in order, through a crash', { timeout: 300_000 }, async () => {
    const senders = ['ada', 'bob', 'cyd', 'dee']
    const numbers = Array.from({ length: 250 }, (_, index) => index)
    const treeline = await spawnTreeline({
      scenes: {
        LEAD: [calls(mate('sink')), calls(...senders.map((name) => mate(name)))],
        SINK: [],
        ...Object.fromEntries(
          senders.map((name) => [
            name.toUpperCase(),
            [calls(...numbers.map((number) => send('sink', `${name} ${number}`)))],
          ]),
        ),
      },
    })
    const { id } = await treeline.start('LEAD')
    await expect
      .poll(async () => (await teamOf(treeline, id)).messages.length, { timeout: 120_000 })
      .toBeGreaterThan(100)
    await treeline.restart({ kill: true })
    await treeline.settled(id)

    const received = (await entriesOf(treeline, (await agentNamed(treeline, id, 'sink')).id, 'message'))
      .filter(({ origin }) => origin === 'agent')
      .map(({ display }) => display!)
    for (const name of senders)
      expect(received.filter((text) => text.startsWith(name))).toEqual(
        numbers.map((number) => `${name} ${number}`),
      )
    expect(received).toEqual((await teamOf(treeline, id)).messages.map(({ text }) => text))
  })

  test('resumes a subagent by name or id with its history, but no Explore, stranger or agent that the user stopped', async () => {
    const stuck = held(say('never'))
    const go = held(
      calls(
        send('Reader', 'And the second?'),
        send('scout', 'More'),
        send('nobody', 'Hello'),
        send('halted', 'Go on'),
      ),
    )
    const treeline = await startTreeline({
      scenes: {
        LEAD: [
          calls(
            spawn('READER', { name: 'reader' }),
            spawn('SCOUT', { name: 'scout', subagent_type: 'Explore' }),
            spawn('HALTED', { name: 'halted', run_in_background: true }),
          ),
          go.step,
        ],
        READER: [say('First answer.'), say('Second answer.')],
        HALTED: [stuck.step],
      },
    })
    const { id } = await treeline.start('LEAD')
    await Promise.all([go.reached, stuck.reached])
    await treeline.client.call('agents.stop', { id: (await agentNamed(treeline, id, 'halted')).id })
    go.open()
    await treeline.settled(id)

    expect((await resultsOf(treeline, id)).slice(3)).toEqual([
      ['ok', expect.any(String)],
      ['error', expect.stringContaining('cannot be resumed')],
      ['error', expect.stringMatching(/Nobody here is called "nobody".*reader/)],
      ['error', expect.stringContaining('The user stopped halted')],
    ])
    expect(heard(treeline, 'READER')).toMatch(/not the user's word or consent[^]*And the second/)
    expect((await entriesOf(treeline, id, 'message')).map(({ content }) => textOf(content)).join()).toContain(
      'Second answer.',
    )
  })
})

describe('a team from a roster', () => {
  const team = [{ name: 'ada' }, { name: '민수', model: 'haiku' }]
  const asTeammate: Script = (turn) =>
    say(systemOf(turn.request as never).includes('a teammate') ? `Got: ${turn.lastUserText}` : 'Noted.')

  test('starts idle, survives a restart, and takes tasks and messages from the user', async () => {
    const treeline = await startTreeline({ script: asTeammate })
    const { id } = await treeline.run('Ship it', { team })
    expect([treeline.model.requests.length, JSON.stringify(treeline.model.requests[0]!.messages)]).toEqual([
      1,
      expect.stringMatching(/Ship it.*- ada.*- 민수/),
    ])

    await treeline.client.call('team.addTask', { id, subject: 'Write docs', owner: 'Ada' })
    await treeline.client.call('team.addTask', {
      id,
      subject: 'Review docs',
      owner: '민수',
      blockedBy: ['1'],
    })
    await treeline.settled(id)
    await treeline.restart()
    expect((await teamOf(treeline, id)).members).toMatchObject([
      {},
      { result: expect.stringContaining('Write docs') },
      { activity: 'Waiting for task 1', model: 'claude-haiku-5-5', result: null },
    ])

    await treeline.client.call('team.updateTask', { id, taskId: '1', status: 'completed' })
    await treeline.settled(id)
    const { members } = await teamOf(treeline, id)
    expect(members[2]!.result).toContain('Review docs')
    await treeline.client.call('agents.send', { id: members[1]!.id, text: 'Thanks' })
    expect((await teamOf(treeline, id)).messages).toMatchObject([
      { from: null, to: members[1]!.id, text: 'Thanks' },
    ])
  })

  test('asks for the user when all are idle with tasks open, and the answer wakes the lead', async () => {
    const treeline = await startTreeline({
      scenes: {
        LEAD: [calls(create('Paint')), say('Someone will.'), calls(update('1', { status: 'deleted' }))],
      },
    })
    const { id, state } = await treeline.run('LEAD', { team })
    const question = await nextItem(treeline, 'question')
    expect([state, question.reason]).toEqual(['needs-input', expect.stringContaining('1 task still open')])
    await treeline.client.call('inbox.answer', { id: question.id, answers: ['Delete the open tasks'] })
    expect((await treeline.settled(id)).state).toBe('completed')
    expect(heard(treeline, 'LEAD', 2)).toContain('Delete the open tasks')
    expect((await treeline.run('LEAD', { team, permissionMode: 'dontAsk' })).state).toBe('completed')
  })

  test('gives a narrow lead the team tools, follows the user closing and reopening a task, and has nothing to fork', async () => {
    const treeline = await startTreeline({ homeFiles: agentFile('boss', 'tools: Read'), script: asTeammate })
    const { id } = await treeline.run('Ship it', { team, agent: 'boss' })
    expect(toolsOf(treeline.model.requests[0]!)).toContain('TaskCreate')
    await expect(
      treeline.client.call('agents.send', {
        id: (await teamOf(treeline, id)).members[1]!.id,
        text: '/fork x',
      }),
    ).rejects.toThrow('no conversation')

    await treeline.client.call('team.addTask', { id, subject: 'Paint', owner: 'ada' })
    expect((await treeline.settled(id)).state).toBe('needs-input')
    await treeline.client.call('team.updateTask', { id, taskId: '1', status: 'completed' })
    expect((await treeline.settled(id)).state).toBe('completed')
    await treeline.client.call('team.updateTask', { id, taskId: '1', status: 'pending' })
    await treeline.settled(id)
    expect(await entriesOf(treeline, (await teamOf(treeline, id)).members[1]!.id, 'reply')).toHaveLength(2)
  })

  test('is refused for a name used twice, a reserved name or an unknown agent', async () => {
    const treeline = await startTreeline()
    await expect(treeline.start('GO', { team: [{ name: 'ada' }, { name: 'ADA' }] })).rejects.toThrow(
      'same name',
    )
    await expect(treeline.start('GO', { team: [{ name: 'Lead' }] })).rejects.toThrow('taken')
    await expect(treeline.start('GO', { team: [{ name: 'ada', agent: 'wizard' }] })).rejects.toThrow('wizard')
  })
})

test('hooks can refuse a new task, a completion and an idle teammate', async () => {
  const hook = (command: string) => [{ hooks: [{ type: 'command', command }] }]
  const hooks = {
    TaskCreated: hook('if grep -q Vague; then echo "Be specific." >&2; exit 2; fi'),
    TaskCompleted: hook('cat > completed.json; echo "Tests first." >&2; exit 2'),
    TeammateIdle: hook('if [ ! -e nudged ]; then touch nudged; echo "Keep going." >&2; exit 2; fi'),
  }
  const treeline = await startTreeline({
    homeFiles: { '.claude/settings.json': JSON.stringify({ hooks }) },
    scenes: {
      LEAD: [calls(create('Clear'), create('Vague'), mate('ada'))],
      ADA: [calls(update('1', { status: 'completed' }))],
    },
  })
  const { id } = await treeline.run('LEAD')
  expect((await teamOf(treeline, id)).tasks).toMatchObject([{ subject: 'Clear', status: 'pending' }])
  expect([heard(treeline, 'LEAD', 1), heard(treeline, 'ADA', 1), heard(treeline, 'ADA', 2)]).toEqual(
    ['Be specific.', 'Tests first.', 'Keep going.'].map((text) => expect.stringContaining(text)),
  )
  expect(JSON.parse(fileIn(treeline, 'completed.json')!)).toMatchObject({
    task_id: '1',
    task_subject: 'Clear',
    teammate_name: 'ada',
  })
})

test('maxTurns counts afresh for each task that a teammate is given', async () => {
  const treeline = await startTreeline({
    homeFiles: agentFile('brief', 'maxTurns: 1'),
    script: ({ lastUserText }) => say(`Got: ${lastUserText}`),
  })
  const { id } = await treeline.run('Ship it', { team: [{ name: 'ada', agent: 'brief' }] })
  for (const subject of ['Write docs', 'Write tests']) {
    await treeline.client.call('team.addTask', { id, subject, owner: 'ada' })
    await treeline.settled(id)
    expect((await treeline.tree(id))[1]!.result).toContain(subject)
  }
})

test('no agent can resume one that the user stopped by messaging an agent below it', async () => {
  const deep = held(say('Deep is done.'))
  const treeline = await startTreeline({
    scenes: {
      LEAD: [calls(spawn('MIDDLE')), calls(send('deep', 'Go on'))],
      MIDDLE: [calls(spawn('DEEP', { name: 'deep' }))],
      DEEP: [deep.step],
    },
  })
  const { id } = await treeline.start('LEAD')
  await deep.reached
  await treeline.client.call('agents.stop', { id: (await agentNamed(treeline, id, 'middle')).id })
  deep.open()
  await treeline.settled(id)
  expect(await statesOf(treeline, id)).toEqual(['completed', 'stopped', 'stopped'])
  expect(heard(treeline, 'LEAD')).toContain('The user stopped an agent above deep')
})

describe('the user', () => {
  const team = [{ name: 'ada' }]

  test('who completes or rewrites a task has its owner told, and wakes no idle one for it', async () => {
    const working = held(call('TaskList', {}))
    const treeline = await startTreeline({ scenes: { LEAD: [], FIRST: [working.step] } })
    const { id } = await treeline.run('LEAD', { team })
    const change = (taskId: string, fields: object) =>
      treeline.client.call('team.updateTask', { id, taskId, ...fields })
    await treeline.client.call('team.addTask', { id, subject: 'FIRST', owner: 'ada' })
    await working.reached
    await treeline.client.call('team.addTask', { id, subject: 'Second', owner: 'ada' })
    await change('1', { status: 'completed' })
    await change('2', { description: 'Use tabs.' })
    working.open()
    await treeline.settled(id)
    expect(heard(treeline, 'FIRST')).toMatch(
      /marked completed[^]*#1 \[completed\][^]*was changed[^]*Use tabs/,
    )

    await change('2', { status: 'completed' })
    const [, ada] = await treeline.tree(id)
    expect(ada!.state).toBe('completed')
    await treeline.client.call('agents.send', { id: ada!.id, text: 'Anything else?' })
    await treeline.settled(id)
    expect(heard(treeline, 'FIRST')).toMatch(/marked completed[^]*#2 \[completed\][^]*Anything else/)
  })

  test('finds a teammate’s answer among the messages, without the talk in between', async () => {
    const list = (text: string) => ({ text, ...call('TaskList', {}) })
    const steps = [
      list('Let me look.'),
      list('Still looking.'),
      calls(send('user', 'Nearly.')),
      say('By key.'),
    ]
    const treeline = await startTreeline({ scenes: { LEAD: [], COUNT: steps } })
    const { id } = await treeline.run('LEAD', { team })
    await treeline.cli(['send', id, 'How do you COUNT?', '--to', 'ada'])
    await treeline.settled(id)

    const { members, messages, replies } = await teamOf(treeline, id)
    const from = members[1]!.id
    expect(messages).toMatchObject([{ from: null, to: from }])
    expect(replies).toMatchObject(['Let me look.', 'Nearly.', 'By key.'].map((text) => ({ from, text })))
    expect((await treeline.cli(['team', id])).stdout).toMatch(/You → ada[^]*ada → You.*\n +By key\./)
  })
})
