import { describe, expect, test } from 'vitest'
import { BUILT_IN_MODELS, costOf } from '#shared/models'
import { fileIn, heard, nextItem, resultsOf, statesOf } from '#testing/probes'
import { spawnTreeline, startTreeline } from '#testing/vitest'
import { call, say, scenes, type Reply, type Script } from '../../electron/demo/script'

const write = call('Write', { file_path: 'made', content: 'x' })

test('a question waits across a restart, in any mode, and its answer reaches the model', async () => {
  const options = ['Red', 'Blue'].map((label) => ({ label, description: label }))
  const treeline = await spawnTreeline({
    scenes: {
      GO: [call('AskUserQuestion', { questions: [{ question: 'Which?', header: 'Colour', options }] })],
    },
  })
  const { id, state } = await treeline.run('GO', { permissionMode: 'bypassPermissions' })
  expect(state).toBe('needs-input')
  await treeline.restart({ kill: true })
  const question = await nextItem(treeline, 'question')
  await expect(treeline.client.call('inbox.allow', { id: question.id })).rejects.toThrow('Answer it')
  await treeline.client.call('inbox.answer', { id: question.id, answers: ['Green, really'] })
  expect((await treeline.settled(id)).state).toBe('completed')
  expect(heard(treeline, 'GO')).toContain('Which?\nGreen, really')
})

test('plan mode only reads until a plan is approved, and then returns to the mode before it', async () => {
  const plan = (text: string) => call('ExitPlanMode', { plan: text })
  const treeline = await startTreeline({
    scenes: { GO: [call('EnterPlanMode', {}), write, plan('Plan A'), plan('Plan B'), write] },
  })
  const { id, permissionMode } = await treeline.run('GO', {
    permissionMode: 'acceptEdits',
    allowedTools: ['Edit'],
  })
  expect([permissionMode, fileIn(treeline, 'made'), heard(treeline, 'GO', 1)]).toEqual([
    'plan',
    undefined,
    expect.stringContaining('Plan mode is on'),
  ])

  await treeline.client.call('inbox.answer', {
    id: (await nextItem(treeline, 'plan')).id,
    answers: ['Smaller, please'],
  })
  const second = await nextItem(treeline, 'plan')
  expect([second.input.plan, heard(treeline, 'GO')]).toEqual([
    'Plan B',
    expect.stringContaining('Smaller, please'),
  ])
  await treeline.client.call('inbox.allow', { id: second.id })
  expect([(await treeline.settled(id)).permissionMode, fileIn(treeline, 'made')]).toEqual([
    'acceptEdits',
    'x',
  ])
})

test('a number picks an option on the command line, and is a number anywhere else', async () => {
  const options = ['Never retry', 'Retry forever'].map((label) => ({ label, description: '' }))
  const ask = call('AskUserQuestion', { questions: [{ question: 'How often?', header: '', options }] })
  const treeline = await startTreeline({ scenes: { GO: [ask, ask] } })
  const { id } = await treeline.run('GO')
  await treeline.client.call('inbox.answer', {
    id: (await nextItem(treeline, 'question')).id,
    answers: ['2'],
  })
  await treeline.cli(['answer', (await nextItem(treeline, 'question')).id.slice(0, 8), '2'])
  await treeline.settled(id)
  expect([1, 2].map((index) => heard(treeline, 'GO', index).split('\n').at(-1))).toEqual([
    '2',
    'Retry forever',
  ])
})

test('a note goes with the approval of a plan, and with an allowed call', async () => {
  const treeline = await startTreeline({ scenes: { GO: [call('ExitPlanMode', { plan: 'Plan A' }), write] } })
  const { id } = await treeline.run('GO', { permissionMode: 'plan' })
  await treeline.cli(['allow', (await nextItem(treeline, 'plan')).id, '--note', 'Keep it small'])
  const prompt = await nextItem(treeline, 'permission')
  expect(heard(treeline, 'GO')).toContain('Carry it out.\nThey said: Keep it small')
  await treeline.client.call('inbox.allow', { id: prompt.id, note: '/compact is no command here' })
  await treeline.settled(id)
  expect(fileIn(treeline, 'made')).toBe('x')
  expect(heard(treeline, 'GO')).toContain('with this note: /compact is no command here')
})

test('an agent whose mode was changed under its open plan is told of one mode only', async () => {
  const treeline = await startTreeline({ scenes: { GO: [call('ExitPlanMode', { plan: 'Plan A' })] } })
  const { id } = await treeline.run('GO', { permissionMode: 'plan' })
  await treeline.client.call('sessions.configure', { id, permissionMode: 'acceptEdits' })
  await treeline.client.call('inbox.answer', { id: (await nextItem(treeline, 'plan')).id, answers: ['Less'] })
  await treeline.settled(id)
  expect(heard(treeline, 'GO').match(/plan mode [^.:]*/gi)).toEqual(['Plan mode is off'])
  expect(heard(treeline, 'GO')).toContain('They said: Less')
})

describe('a scheduled wake-up', () => {
  const wakeIn = (delaySeconds: number) => ({
    GO: [call('ScheduleWakeup', { delaySeconds, prompt: 'Check CI.' }), say('Sleeping.')],
  })

  test('wakes the agent with its note', async () => {
    const treeline = await startTreeline({ scenes: wakeIn(1) })
    await treeline.run('GO')
    expect(heard(treeline, 'GO')).toContain('Check CI.')
  })

  test('keeps the agent waiting across a restart, until it is stopped', async () => {
    const treeline = await startTreeline({ scenes: wakeIn(3600) })
    const { id } = await treeline.start('GO')
    await expect.poll(() => statesOf(treeline, id)).toEqual(['waiting'])
    await treeline.restart()
    expect(await statesOf(treeline, id)).toEqual(['waiting'])
    await treeline.client.call('agents.stop', { id })
    await treeline.client.call('agents.send', { id, text: 'Never mind' })
    expect((await treeline.settled(id)).state).toBe('completed')
  })
})

/** Plays `steps` for the agent, and gives `side` to any request that has no tool of Treeline's. */
function withSideReply(steps: Reply[], side: Reply): Script {
  const main = scenes({ GO: steps })
  return Object.assign(
    (turn: Parameters<Script>[0]) =>
      turn.request.tools?.some(({ name }) => name === 'Read') ? main(turn) : side,
    { sceneOf: main.sceneOf },
  )
}

test.each([
  ['allows', say('{"decision": "allow", "reason": "Routine."}'), 'completed', []],
  [
    'denies',
    say('```json\n{"decision": "deny", "reason": "Not asked for."}\n```'),
    'denied',
    [{ cause: 'classifier', reason: expect.stringContaining('Not asked for.') }],
  ],
  ['rambles', say('Hard to say.'), 'needs-input', [{ kind: 'permission' }]],
  ['fails', { error: { status: 400 } }, 'needs-input', [{ kind: 'permission' }]],
])('in auto mode, a classifier that %s', async (_name, verdict, state, items) => {
  const treeline = await startTreeline({
    files: { 'note.txt': 'Planted words' },
    script: withSideReply(
      [call('Read', { file_path: 'note.txt' }), call('Bash', { command: 'git tag v1' })],
      verdict,
    ),
  })
  expect((await treeline.run('GO', { permissionMode: 'auto' })).state).toBe(state)
  expect(await treeline.inbox()).toMatchObject(items)
  const asked = treeline.model.requests.filter(({ model }) => model.includes('haiku'))
  expect(asked).toHaveLength(1)
  expect(JSON.stringify(asked)).toContain('git tag v1')
  expect(JSON.stringify(asked)).not.toContain('Planted words')
})

test("WebSearch passes the gate, then uses the API's server tool and gives its sources", async () => {
  const blocks = [
    { type: 'server_tool_use', id: 'srvtoolu_1', name: 'web_search', input: { query: 'sqlite wal' } },
    {
      type: 'web_search_tool_result',
      tool_use_id: 'srvtoolu_1',
      content: [
        { type: 'web_search_result', title: 'WAL', url: 'https://example.com/wal', encrypted_content: 'x' },
      ],
    },
  ]
  const search = call('WebSearch', { query: 'sqlite wal', allowed_domains: ['example.com'] })
  const treeline = await startTreeline({ script: withSideReply([search], { blocks, text: 'It is a log.' }) })
  const { id } = await treeline.run('GO')
  expect(treeline.model.requests).toHaveLength(1)
  await treeline.client.call('inbox.allow', { id: (await nextItem(treeline, 'permission')).id })
  await treeline.settled(id)
  expect(treeline.model.requests[1]!.tools).toMatchObject([
    { type: 'web_search_20260318', allowed_domains: ['example.com'] },
  ])
  expect(await resultsOf(treeline, id)).toEqual([
    ['ok', 'It is a log.\n\nSources:\n- WAL: https://example.com/wal'],
  ])
})

test('a search that the API pauses goes on and is billed, and one that is refused or never made is an error', async () => {
  const found = [{ type: 'web_search_result', title: 'WAL', url: 'https://example.com/wal' }]
  const search = (query: string) => call('WebSearch', { query })
  const treeline = await startTreeline({
    scenes: {
      GO: [search('LONG'), search('BARRED'), search('RECALLED')],
      LONG: [
        {
          blocks: [{ type: 'server_tool_use', id: 's', name: 'web_search', input: {} }],
          stopReason: 'pause_turn',
        },
        { blocks: [{ type: 'web_search_tool_result', tool_use_id: 's', content: found }], text: 'A log.' },
      ],
      RECALLED: [say('From memory.')],
      BARRED: [{ text: 'Well,', stopReason: 'refusal' }],
    },
  })
  const { id, usage } = await treeline.run('GO', { allowedTools: ['WebSearch'] })
  expect(await resultsOf(treeline, id)).toEqual([
    ['ok', 'A log.\n\nSources:\n- WAL: https://example.com/wal'],
    ['error', 'The model refused to make this search.'],
    ['error', expect.stringMatching(/^No search was made/)],
  ])
  expect(usage.costUsd! - costOf(usage, BUILT_IN_MODELS['claude-sonnet-5-6']!)!).toBeCloseTo(0.01, 9)
})
