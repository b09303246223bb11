import { describe, expect, test } from 'vitest'
import {
  agentNamed,
  firstRequest,
  heard,
  held,
  nextItem,
  requestsOf,
  resultsOf,
  spawn,
  statesOf,
  systemOf,
  toolsOf,
} from '#testing/probes'
import { startTreeline } from '#testing/vitest'
import { call, calls, say } from '../../electron/demo/script'

const inBackground = { run_in_background: true }

describe('a foreground subagent', () => {
  test('gives its parent its words and its id, and nothing that it read', async () => {
    const treeline = await startTreeline({
      files: { 'a.txt': 'private detail' },
      scenes: {
        LEAD: [calls(spawn('CHILD'))],
        CHILD: [{ ...call('Read', { file_path: 'a.txt' }), text: 'Musing.' }, say('The report.')],
      },
    })
    const session = await treeline.run('LEAD')
    const [lead, child] = await treeline.tree(session.id)
    expect(child).toMatchObject({
      parentId: lead!.id,
      depth: 1,
      kind: 'subagent',
      type: 'general-purpose',
      state: 'completed',
      result: 'The report.',
    })
    expect(heard(treeline, 'LEAD')).toContain(`agentId: ${child!.id}`)
    expect(heard(treeline, 'LEAD')).toMatch(/The report\.\s+Said earlier.*\s+Musing/)
    expect(heard(treeline, 'LEAD')).not.toContain('private detail')
  })

  test('starts with its own prompt, the task, CLAUDE.md and the git status, and none of the lead', async () => {
    const treeline = await startTreeline({
      files: { 'CLAUDE.md': 'Use tabs.' },
      scenes: { LEAD: [calls(spawn('CHILD'))], CHILD: [] },
    })
    await treeline.run('LEAD with a secret')
    const child = firstRequest(treeline, 'CHILD')
    expect(child.messages).toMatchObject([{ role: 'user', content: [{ text: 'CHILD' }] }])
    for (const fact of [treeline.project, 'Use tabs.', 'Start the project'])
      expect(systemOf(child)).toContain(fact)
    expect(systemOf(child)).not.toContain(firstRequest(treeline, 'LEAD').system![0]!.text.slice(0, 80))
    expect(toolsOf(child)).not.toContainEqual(expect.stringMatching(/AskUser|PlanMode|Wakeup|WaitFor/))
    expect(toolsOf(firstRequest(treeline, 'LEAD'))).toEqual(
      expect.arrayContaining([
        'AskUserQuestion',
        'EnterPlanMode',
        'ExitPlanMode',
        'ScheduleWakeup',
        'WaitForMcpServers',
      ]),
    )
  })

  test('can be started as Task', async () => {
    const treeline = await startTreeline({ scenes: { LEAD: [call('Task', spawn('CHILD')[1])] } })
    expect((await treeline.run('LEAD')).agents).toBe(2)
  })

  test('that waits for a prompt holds up neither its sibling nor a change after it', async () => {
    const treeline = await startTreeline({
      scenes: {
        LEAD: [calls(spawn('ASKER'), ['Bash', { command: 'echo between' }], spawn('OTHER'))],
        ASKER: [call('Bash', { command: 'touch a' })],
      },
    })
    const { id } = await treeline.start('LEAD')
    await expect.poll(() => statesOf(treeline, id)).toEqual(['waiting', 'needs-input', 'completed'])
    expect((await treeline.settled(id)).state).toBe('needs-input')
  })

  test('of an unknown type is an error that lists the choices', async () => {
    const treeline = await startTreeline({
      scenes: { LEAD: [calls(spawn('CHILD', { subagent_type: 'wizard' }))] },
    })
    const session = await treeline.run('LEAD')
    expect(session).toMatchObject({ state: 'completed', agents: 1 })
    expect(heard(treeline, 'LEAD')).toMatch(/no agent named "wizard".*Explore/)
  })

  test('that fails is reported as an error, and its parent goes on', async () => {
    const treeline = await startTreeline({
      scenes: { LEAD: [calls(spawn('CHILD'))], CHILD: [{ error: { status: 400, message: 'too odd' } }] },
    })
    const { id } = await treeline.run('LEAD')
    expect(await statesOf(treeline, id)).toEqual(['completed', 'failed'])
    expect(await resultsOf(treeline, id)).toEqual([['error', expect.stringContaining('too odd')]])
  })
})

test('subagents nest to depth 5 and no further, even with a single request slot', async () => {
  const scenes = Object.fromEntries(
    [0, 1, 2, 3, 4, 5].map((depth) => [`LEVEL${depth}`, [calls(spawn(`LEVEL${depth + 1}`))]]),
  )
  const treeline = await startTreeline({ scenes, settings: { maxConcurrentRequests: 1 } })
  const { id, state } = await treeline.run('LEVEL0')
  expect(state).toBe('completed')
  expect((await treeline.tree(id)).map(({ depth }) => depth)).toEqual([0, 1, 2, 3, 4, 5])
  expect(toolsOf(firstRequest(treeline, 'LEVEL4'))).toContain('Agent')
  expect(toolsOf(firstRequest(treeline, 'LEVEL5'))).not.toContain('Agent')
})

test('requests in flight are capped over all sessions, and the rest show as queued', async () => {
  const reply = held(say('Done.'))
  const treeline = await startTreeline({
    scenes: { GO: [reply.step] },
    settings: { maxConcurrentRequests: 2 },
  })
  const sessions = await Promise.all([1, 2, 3, 4].map(() => treeline.start('GO')))
  const states = async () =>
    (await treeline.client.call('sessions.list', {})).map(({ state }) => state).sort()
  await expect.poll(states).toEqual(['queued', 'queued', 'working', 'working'])
  await expect.poll(() => treeline.model.inFlight).toBe(2)
  reply.open()
  await Promise.all(sessions.map(({ id }) => treeline.settled(id)))
  expect([treeline.model.peakInFlight, treeline.model.requests.length]).toEqual([2, 4])
})

describe('the built-in agents', () => {
  test.each([
    ['Explore', 'claude-haiku-5-5'],
    ['Plan', 'claude-opus-5-6'],
  ])('%s only reads, skips CLAUDE.md and the git status, and gives no id', async (subagent_type, model) => {
    const treeline = await startTreeline({
      files: { 'CLAUDE.md': 'Use tabs.' },
      scenes: { LEAD: [calls(spawn('CHILD', { subagent_type }))], CHILD: [] },
    })
    const { id } = await treeline.run('LEAD', { model: 'opus' })
    const child = firstRequest(treeline, 'CHILD')
    expect([child.model, toolsOf(child)]).toEqual([model, ['Read', 'Glob', 'Grep']])
    expect(systemOf(child)).not.toMatch(/Use tabs|Git status/)
    expect(heard(treeline, 'LEAD')).not.toContain((await treeline.tree(id))[1]!.id)
  })

  test("the guide reads Treeline's manual without asking", async () => {
    const treeline = await startTreeline({
      scenes: {
        LEAD: [calls(spawn('HOW', { subagent_type: 'guide' }))],
        HOW: [
          ({ request }) =>
            call('Grep', {
              pattern: 'retry AGENT',
              path: /files in (\S+)\. /.exec(request.system![0]!.text)![1],
            }),
        ],
      },
    })
    expect((await treeline.run('LEAD')).state).toBe('completed')
    expect(heard(treeline, 'HOW')).toContain('cli.md')
  })

  test('are listed with their descriptions, and a switch removes them', async () => {
    const treeline = await startTreeline({ scenes: { WITH: [], WITHOUT: [] } })
    await treeline.run('WITH')
    const description = String(
      firstRequest(treeline, 'WITH').tools!.find(({ name }) => name === 'Agent')!.description,
    )
    expect(description).toMatch(
      /- Explore: .*very thorough[^]*Goal[^]*Output format[^]*Tool guidance[^]*Boundaries/,
    )
    // Some gateways refuse a request whose tools have a pattern such as \p{L}.
    expect(JSON.stringify(firstRequest(treeline, 'WITH').tools)).not.toContain('"pattern":"')
    treeline.env.CLAUDE_AGENT_SDK_DISABLE_BUILTIN_AGENTS = '1'
    await treeline.run('WITHOUT')
    expect(toolsOf(firstRequest(treeline, 'WITHOUT'))).not.toContain('Agent')
  })
})

test.each([
  [
    'the variable',
    { CLAUDE_CODE_SUBAGENT_MODEL: 'fable' },
    { model: 'opus', subagent_type: 'Explore' },
    'claude-fable-5-2',
  ],
  ['the call', {}, { model: 'opus', subagent_type: 'Explore' }, 'claude-opus-5-6'],
  ['the definition', {}, { subagent_type: 'Explore' }, 'claude-haiku-5-5'],
  ['the parent', {}, {}, 'claude-sonnet-5-5'],
  [
    'the parent, when told to inherit',
    {},
    { model: 'inherit', subagent_type: 'Explore' },
    'claude-sonnet-5-5',
  ],
  ["the parent's version of its own family", {}, { model: 'sonnet' }, 'claude-sonnet-5-5'],
])("a subagent's model comes from %s", async (_name, env, input, model) => {
  const treeline = await startTreeline({ env, scenes: { LEAD: [calls(spawn('CHILD', input))], CHILD: [] } })
  await treeline.run('LEAD', { model: 'claude-sonnet-5-5' })
  expect(firstRequest(treeline, 'CHILD').model).toBe(model)
})

test("an alias that a settings file's env redefines means the same to every agent and request", async () => {
  const env = { ANTHROPIC_DEFAULT_HAIKU_MODEL: 'claude-opus-5-5' }
  const treeline = await startTreeline({
    homeFiles: { '.claude/settings.json': JSON.stringify({ env }) },
    scenes: {
      LEAD: [calls(spawn('CHILD', { subagent_type: 'Explore' })), call('Bash', { command: 'touch a' })],
      CHILD: [],
      '"folder"': [say('{"decision": "allow"}')],
    },
  })
  const { id } = await treeline.run('LEAD', { permissionMode: 'auto' })
  expect(firstRequest(treeline, 'CHILD').model).toBe('claude-opus-5-5')
  expect(firstRequest(treeline, '"folder"').model).toBe('claude-opus-5-5')
  await treeline.client.call('sessions.configure', { id, model: 'haiku' })
  expect((await treeline.tree(id))[0]!.model).toBe('claude-opus-5-5')
})

describe('a background subagent', () => {
  test('leaves its parent waiting, and the parent reports only after it has', async () => {
    const leaf = held(say('Leaf result.'))
    const treeline = await startTreeline({
      scenes: {
        LEAD: [calls(spawn('MIDDLE')), say('All done.')],
        MIDDLE: [calls(spawn('LEAF', inBackground)), say('Early word.'), say('Middle result.')],
        LEAF: [leaf.step],
      },
    })
    const { id } = await treeline.start('LEAD')
    await expect.poll(() => statesOf(treeline, id)).toEqual(['waiting', 'waiting', 'working'])
    expect((await treeline.client.call('sessions.list', {}))[0]).toMatchObject({
      state: 'working',
      running: true,
    })
    leaf.open()
    expect((await treeline.settled(id)).result).toBe('All done.')
    expect(heard(treeline, 'MIDDLE')).toContain('Leaf result.')
    expect(heard(treeline, 'LEAD')).toContain('Middle result.')
  })

  test('whose report arrives during the last request of its parent is still read', async () => {
    const [lead, child] = [held(say('Too early.')), held(say('Child result.'))]
    const treeline = await startTreeline({
      scenes: {
        LEAD: [calls(spawn('CHILD', inBackground)), lead.step, say('Read it.')],
        CHILD: [child.step],
      },
    })
    const { id } = await treeline.start('LEAD')
    await lead.reached
    child.open()
    await expect.poll(() => statesOf(treeline, id)).toEqual(['working', 'completed'])
    lead.open()
    expect((await treeline.settled(id)).result).toBe('Read it.')
  })

  test.each([
    [{ CLAUDE_CODE_FORK_SUBAGENT: '1' }, {}, true],
    [{ CLAUDE_CODE_DISABLE_BACKGROUND_TASKS: '1' }, inBackground, false],
    [{ CLAUDE_CODE_DISABLE_BACKGROUND_TASKS: '1', CLAUDE_CODE_FORK_SUBAGENT: '1' }, {}, false],
  ])('follows the switches %o', async (env, input, background) => {
    const treeline = await startTreeline({ env, scenes: { LEAD: [calls(spawn('CHILD', input))] } })
    const { id } = await treeline.run('LEAD')
    expect((await treeline.tree(id))[1]!.background).toBe(background)
  })

  test('cannot be made of a foreground one while background tasks are switched off', async () => {
    const child = held(say('Done.'))
    const treeline = await startTreeline({
      env: { CLAUDE_CODE_DISABLE_BACKGROUND_TASKS: '1' },
      scenes: { LEAD: [calls(spawn('CHILD'))], CHILD: [child.step] },
    })
    const { id } = await treeline.start('LEAD')
    await child.reached
    await expect(treeline.client.call('agents.background', { id })).rejects.toThrow('in the foreground (')
    child.open()
  })

  test('is what a foreground one becomes when sent there: its parent goes on, and it can no longer ask', async () => {
    const child = held(call('Bash', { command: 'touch a' }))
    const treeline = await startTreeline({
      scenes: { LEAD: [calls(spawn('CHILD')), say('Waiting.'), say('Heard.')], CHILD: [child.step] },
    })
    const { id } = await treeline.start('LEAD')
    await child.reached
    await treeline.client.call('agents.background', { id: (await agentNamed(treeline, id, 'child')).id })
    await expect.poll(() => heard(treeline, 'LEAD')).toContain('moved by the user to the background')
    await expect.poll(() => statesOf(treeline, id)).toEqual(['waiting', 'working'])
    child.open()
    expect(await nextItem(treeline, 'denial')).toMatchObject({ cause: 'background' })
    expect((await treeline.settled(id)).result).toBe('Heard.')
  })
})

test('an agent woken after it reported reports again, and so on up to the lead', async () => {
  const treeline = await startTreeline({
    scenes: {
      LEAD: [calls(spawn('MIDDLE')), say('Lead one.'), say('Lead two.')],
      MIDDLE: [calls(spawn('LEAF')), say('Middle one.'), say('Middle two.')],
      LEAF: [say('Leaf one.'), say('Leaf two.')],
    },
  })
  const { id } = await treeline.run('LEAD')
  await treeline.client.call('agents.send', {
    id: (await agentNamed(treeline, id, 'leaf')).id,
    text: 'Once more',
  })
  expect((await treeline.settled(id)).result).toBe('Lead two.')
  expect(heard(treeline, 'MIDDLE')).toContain('Leaf two.')
  expect(heard(treeline, 'LEAD')).toContain('Middle two.')
  expect(heard(treeline, 'LEAD')).not.toContain('Middle one.')
  expect(requestsOf(treeline, 'LEAD')).toHaveLength(3)
})
