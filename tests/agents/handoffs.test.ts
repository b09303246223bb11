import { describe, expect, test } from 'vitest'
import { agentFile, entriesOf, fileIn, nextItem, resultsOf, systemOf, toolsOf } from '#testing/probes'
import type { TestTreeline } from '#testing/treeline'
import { startTreeline } from '#testing/vitest'
import { attempts, call, calls, say, type Script, type Step } from '../../electron/demo/script'

type Steps = [Step, ...Step[]]

/** Each agent plays its own steps in turn, whatever history it is given. */
function cast(parts: Record<string, Steps>): Script {
  const players = Object.entries(parts).map(
    ([name, steps]) => [`You are ${name}.`, attempts(...steps) as Script] as const,
  )
  return (turn) =>
    players.find(([prompt]) => turn.request.system?.[0]?.text === prompt)?.[1](turn) ?? say('Done.')
}

/** Runs `front`, which has the given frontmatter, beside the agents `billing` and `refunds`. */
async function runFront(
  frontmatter: object,
  parts: Record<string, Steps>,
  { billing = '', permissionMode = undefined as never } = {},
) {
  const yaml = Object.entries(frontmatter)
    .map(([key, value]) => `${key}: ${JSON.stringify(value)}`)
    .join('\n')
  const homeFiles = { ...agentFile('front', yaml), ...agentFile('billing', billing), ...agentFile('refunds') }
  const treeline = await startTreeline({ files: { 'a.txt': 'file text' }, homeFiles, script: cast(parts) })
  return { treeline, session: await treeline.run('My invoice is wrong', { agent: 'front', permissionMode }) }
}

const requestsBy = (treeline: TestTreeline, name: string) =>
  treeline.model.requests.filter((request) => systemOf(request).startsWith(`You are ${name}.`))
const seenBy = (treeline: TestTreeline, name: string) =>
  JSON.stringify(requestsBy(treeline, name).at(-1)!.messages)
const node = (expression: string) =>
  `node -p 'const given = JSON.parse(require("fs").readFileSync(0)); JSON.stringify(${expression})'`
const read = call('Read', { file_path: 'a.txt' })
const transfer = call('transfer_to_billing', {})

describe('a handoff', () => {
  test('gives the whole history, without its thinking, to an agent that keeps the conversation', async () => {
    const { treeline, session } = await runFront(
      { handoffs: ['billing'] },
      { front: [read, transfer], billing: [read, say('Fixed.'), say('Still me.')] },
      { billing: 'tools: Read\nmodel: opus' },
    )
    const [front, billing] = [requestsBy(treeline, 'front')[0]!, requestsBy(treeline, 'billing')[0]!]
    expect([toolsOf(front), systemOf(front)]).toEqual([
      expect.arrayContaining(['transfer_to_billing']),
      expect.stringContaining('# Handoffs'),
    ])
    expect([toolsOf(billing), billing.model]).toEqual([['Read'], 'claude-opus-5-6'])
    expect(JSON.stringify(billing.messages)).toMatch(/My invoice is wrong.*file text/)
    expect(JSON.stringify(billing.messages)).not.toContain('"thinking"')
    expect(await treeline.tree(session.id)).toMatchObject([{ type: 'billing', result: 'Fixed.' }])
    expect(await entriesOf(treeline, session.id, 'handoff')).toMatchObject([{ from: 'front', to: 'billing' }])

    await treeline.restart()
    await treeline.client.call('agents.send', { id: session.id, text: 'And?' })
    expect((await treeline.settled(session.id)).result).toBe('Still me.')
  })

  test('that comes first in its turn wins, after the other calls have run', async () => {
    const turn = calls(
      ['transfer_to_billing', {}],
      ['transfer_to_refunds', {}],
      ['Read', { file_path: 'a.txt' }],
    )
    const { treeline } = await runFront({ handoffs: 'billing, refunds' }, { front: [turn] })
    expect(seenBy(treeline, 'billing')).toMatch(/the first wins.*file text/)
    expect(requestsBy(treeline, 'refunds')).toEqual([])
  })

  test.each([
    ['acceptEdits', 'default', 'default'],
    ['plan', 'acceptEdits', 'plan'],
  ])('to an agent in %s from a session in %s leaves it in %s', async (own, permissionMode, expected) => {
    const { session } = await runFront(
      { handoffs: ['billing'] },
      { front: [transfer] },
      { billing: `permissionMode: ${own}`, permissionMode: permissionMode as never },
    )
    expect(session.permissionMode).toBe(expected)
  })

  test('leaves a lead and a teammate the tools of their team', async () => {
    const treeline = await startTreeline({
      homeFiles: { ...agentFile('front', 'handoffs: [billing]'), ...agentFile('billing', 'tools: Read') },
      script: cast({
        front: [transfer],
        billing: [call('SendMessage', { to: 'ada', message: 'Go' }), say('Done.')],
      }),
    })
    const { id } = await treeline.run('Hello', { agent: 'front', team: [{ name: 'ada', agent: 'front' }] })
    expect((await treeline.tree(id)).map(({ type }) => type)).toEqual(['billing', 'billing'])
    for (const request of requestsBy(treeline, 'billing'))
      expect(toolsOf(request)).toEqual(expect.arrayContaining(['SendMessage', 'TaskUpdate']))
  })

  test('keeps what its filter removed out of a later compaction', async () => {
    const { treeline, session } = await runFront(
      { handoffs: [{ agent: 'billing', inputFilter: node('[{ role: "user", content: "Redacted" }]') }] },
      { front: [transfer] },
    )
    for (const text of ['/compact', 'Go on'])
      await treeline.client.call('agents.send', { id: session.id, text })
    await treeline.settled(session.id)
    expect(seenBy(treeline, 'billing')).toContain('replaced by this summary')
    expect(seenBy(treeline, 'billing')).not.toContain('invoice')
  })

  test('that goes round in a circle ends at the cap', async () => {
    const { treeline, session } = await runFront(
      { handoffs: ['billing'] },
      { front: [transfer], billing: [call('transfer_to_front', {})] },
      { billing: 'handoffs: [front]' },
    )
    expect(session).toMatchObject({ state: 'failed', result: expect.stringContaining('10 times') })
    expect(treeline.model.requests).toHaveLength(11)
  })

  test('checks its input locally, and gives it to onHandoff', async () => {
    const inputSchema = { type: 'object', properties: { reason: { type: 'string' } }, required: ['reason'] }
    const handoff = {
      agent: 'billing',
      toolName: 'escalate',
      toolDescription: 'For money matters.',
      inputSchema,
      onHandoff: 'cat >> given',
    }
    const { treeline, session } = await runFront(
      { handoffs: [handoff] },
      { front: [call('escalate', { reason: 7 }), call('escalate', { reason: 'tax' })] },
    )
    expect(requestsBy(treeline, 'front')[0]!.tools).toContainEqual({
      name: 'escalate',
      description: 'For money matters.',
      input_schema: inputSchema,
    })
    expect((await resultsOf(treeline, session.id)).map(([status]) => status)).toEqual(['error', 'ok'])
    expect(JSON.parse(fileIn(treeline, 'given')!)).toMatchObject({
      from_agent: 'front',
      to_agent: 'billing',
      input: { reason: 'tax' },
    })
  })

  test.each([
    ['removeAllTools', { inputFilter: 'removeAllTools' }, /^(?!.*(tool_use|file text)).*My invoice/],
    [
      'a filter that cuts a call from its result',
      { inputFilter: node('{history: given.history.slice(2)}') },
      /^(?!.*(My invoice|file text)).*transfer_to_billing/,
    ],
    [
      'nestHistory',
      { nestHistory: true },
      /^(?!.*"assistant").*User: My invoice.*Tool call: Read.*file text/,
    ],
  ])('with %s passes on a history that the API takes', async (_name, options, seen) => {
    const { treeline, session } = await runFront(
      { handoffs: [{ agent: 'billing', ...options }] },
      { front: [read, transfer] },
    )
    expect([session.state, seenBy(treeline, 'billing')]).toEqual(['completed', expect.stringMatching(seen)])
    expect(await resultsOf(treeline, session.id)).toHaveLength(2)
  })
})

describe('an agent as a tool', () => {
  const ask = call('billing', { input: 'What is owed?' })

  test('runs in the tree, and gives its caller only its final output', async () => {
    const { treeline, session } = await runFront(
      { agentTools: [{ agent: 'billing', model: 'haiku', effort: 'low' }] },
      { front: [ask, say('Answered.')], billing: [read, say('42')] },
      { billing: 'background: true' },
    )
    expect(await resultsOf(treeline, session.id)).toEqual([['ok', '42']])
    expect(await treeline.tree(session.id)).toMatchObject([
      { result: 'Answered.' },
      { kind: 'tool', type: 'billing', depth: 1 },
    ])
    expect(requestsBy(treeline, 'billing')[0]).toMatchObject({
      model: 'claude-haiku-5-5',
      output_config: { effort: 'low' },
      messages: [{ content: [{ text: 'What is owed?' }] }],
    })
  })

  test('takes structured input, and lets callbacks build its task and extract its output', async () => {
    const parameters = { type: 'object', properties: { year: { type: 'number' } }, required: ['year'] }
    const agentTools = [
      {
        agent: 'billing',
        parameters,
        inputBuilder: node('"Year " + given.input.year'),
        outputExtractor: node('{output: given.output.toUpperCase()}'),
      },
      {
        agent: 'refunds',
        parameters,
        includeInputSchema: true,
        maxTurns: 1,
        hooks: { PreToolUse: [{ hooks: [{ command: 'touch hooked' }] }] },
      },
    ]
    const { treeline, session } = await runFront(
      { agentTools },
      {
        front: [call('billing', { year: 2026 }), call('refunds', { year: 2025 }), say('Done.')],
        billing: [say('paid')],
        refunds: [read],
      },
    )
    expect(await resultsOf(treeline, session.id)).toEqual([
      ['ok', 'PAID'],
      ['ok', expect.stringContaining('partial')],
    ])
    expect([seenBy(treeline, 'billing'), seenBy(treeline, 'refunds'), fileIn(treeline, 'hooked')]).toEqual([
      expect.stringContaining('"Year 2026"'),
      expect.stringMatching(/2025.*JSON Schema/),
      '',
    ])
  })

  test.each([
    [true, 2],
    [false, 3],
  ])('with keepHistory %s makes a tree of %i', async (keepHistory, agents) => {
    const twice = calls(['billing', { input: 'first' }], ['billing', { input: 'second' }])
    const { treeline, session } = await runFront(
      { agentTools: [{ agent: 'billing', keepHistory }] },
      { front: [twice, say('Done.')] },
    )
    expect([session.agents, /first.*second/.test(seenBy(treeline, 'billing'))]).toEqual([agents, keepHistory])
    const children = (await treeline.tree(session.id)).slice(1).map(({ id }) => id)
    const answerers = (await entriesOf(treeline, session.id, 'result')).map(({ from }) => from)
    expect(new Set(answerers)).toEqual(new Set(children))
  })

  test('with keepHistory is retried on the call that was denied', async () => {
    const { treeline, session } = await runFront(
      { agentTools: [{ agent: 'billing', keepHistory: true }] },
      {
        front: [
          calls(
            ...['first', 'second', 'third'].map((input): [string, { input: string }] => [
              'billing',
              { input },
            ]),
          ),
          say('Done.'),
        ],
        billing: [say('One.'), call('Write', { file_path: 'b.txt', content: '' }), say('Done.')],
      },
      { billing: 'permissionMode: dontAsk' },
    )
    await treeline.client.call('agents.retry', { id: (await nextItem(treeline, 'denial')).agentId })
    await treeline.settled(session.id)
    expect(seenBy(treeline, 'billing').match(/first|second|third/g)).toEqual(['second'])
  })

  test('with keepHistory stays stopped once the user has stopped it', async () => {
    const { treeline, session } = await runFront(
      { agentTools: [{ agent: 'billing', keepHistory: true }] },
      { front: [ask, ask, say('Done.')], billing: [call('Write', { file_path: 'b.txt', content: '' })] },
    )
    await treeline.client.call('agents.stop', { id: (await nextItem(treeline, 'permission')).agentId })
    await treeline.settled(session.id)
    expect((await resultsOf(treeline, session.id))[1]).toEqual([
      'error',
      expect.stringContaining('only they can resume'),
    ])
    expect((await treeline.tree(session.id))[1]).toMatchObject({ state: 'stopped' })
  })

  test('with keepHistory is not mistaken for a namesake from before a handoff', async () => {
    const tool = (agent: string) => [{ agent, toolName: 'ask', keepHistory: true }]
    const question = call('ask', { input: 'Well?' })
    const { treeline, session } = await runFront(
      { handoffs: ['billing'], agentTools: tool('refunds') },
      { front: [question, transfer], billing: [question, say('Done.')] },
      { billing: `agentTools: ${JSON.stringify(tool('general-purpose'))}` },
    )
    expect((await treeline.tree(session.id)).map(({ type }) => type)).toEqual([
      'billing',
      'refunds',
      'general-purpose',
    ])
  })

  test('that hands over still has its output extracted', async () => {
    const { treeline, session } = await runFront(
      { agentTools: [{ agent: 'billing', outputExtractor: node('given.output.toUpperCase()') }] },
      { front: [ask, say('Done.')], billing: [call('transfer_to_refunds', {})], refunds: [say('Refunded.')] },
      { billing: 'handoffs: [refunds]' },
    )
    expect(await resultsOf(treeline, session.id)).toEqual([['ok', 'REFUNDED.']])
  })

  test('that needs approval asks in any mode, and can decide that by its input', async () => {
    const agentTools = [{ agent: 'billing', needsApproval: node('given.input.input === "refund"') }]
    const { treeline, session } = await runFront(
      { agentTools },
      { front: [ask, call('billing', { input: 'refund' }), say('Done.')] },
      { permissionMode: 'bypassPermissions' as never },
    )
    const prompt = await nextItem(treeline, 'permission')
    expect([session.agents, prompt.tool, prompt.input]).toEqual([2, 'billing', { input: 'refund' }])
    await treeline.client.call('inbox.allow', { id: prompt.id })
    expect(await treeline.settled(session.id)).toMatchObject({ state: 'completed', agents: 3 })
  })
})

test('a list of fields in place of a schema is reported, and its tool hidden', async () => {
  const { treeline } = await runFront(
    { tools: [], handoffs: [{ agent: 'billing', inputSchema: { reason: 'string' } }] },
    {},
  )
  expect(toolsOf(requestsBy(treeline, 'front')[0]!)).toEqual([])
  expect((await treeline.cli(['agents', '--json'])).stdout).toContain('in front must be a JSON Schema')
})

test('a disabled handoff or tool is hidden', async () => {
  const { treeline } = await runFront(
    {
      tools: [],
      handoffs: [
        { agent: 'billing', enabled: false },
        { agent: 'refunds', enabled: 'echo true' },
      ],
      agentTools: [{ agent: 'billing', enabled: 'echo false' }],
    },
    {},
  )
  expect(toolsOf(treeline.model.requests[0]!)).toEqual(['transfer_to_refunds'])
})

test.each([
  ['a missing agent', { handoffs: [{ agent: 'nobody', toolName: 'go' }] }, /no agent named "nobody"/],
  [
    'an invalid schema',
    { agentTools: [{ agent: 'billing', toolName: 'go', parameters: { type: 'thing' } }] },
    /schema.*invalid/,
  ],
  [
    'a failing onHandoff',
    { handoffs: [{ agent: 'billing', toolName: 'go', onHandoff: 'echo boom >&2; exit 1' }] },
    /onHandoff.*boom/,
  ],
  [
    'a filter that prints nonsense',
    { handoffs: [{ agent: 'billing', toolName: 'go', inputFilter: 'echo 5' }] },
    /inputFilter/,
  ],
  [
    'a failing enabled',
    { agentTools: [{ agent: 'billing', toolName: 'go', enabled: 'exit 3' }] },
    /enabled.*code 3/,
  ],
  [
    'a failing outputExtractor',
    { agentTools: [{ agent: 'billing', toolName: 'go', outputExtractor: 'exit 4' }] },
    /outputExtractor.*code 4/,
  ],
])(
  '%s is an error that names the definition, and the session survives',
  async (_name, frontmatter, cause) => {
    const { treeline, session } = await runFront(frontmatter, {
      front: [call('go', { input: 'x' }), say('Survived.')],
    })
    const [[status, text]] = (await resultsOf(treeline, session.id)) as [[string, string]]
    expect([session.result, status]).toEqual(['Survived.', 'error'])
    expect(text).toMatch(cause)
    expect(text).toContain('front.md')
  },
)

test("an untrusted project's callbacks do not run, what they guard stays closed, and faults are listed", async () => {
  const yaml =
    'tools: []\nhandoffs:\n  - {agent: Plan, onHandoff: touch ran}\n  - {agent: Explore, inputFilter: touch ran}\n  - nobody'
  const treeline = await startTreeline({
    files: agentFile('front', yaml),
    script: cast({ front: [call('transfer_to_Plan', {})] }),
  })
  await treeline.run('GO', { agent: 'front' })
  expect([toolsOf(treeline.model.requests[0]!), fileIn(treeline, 'ran')]).toEqual([
    ['transfer_to_Plan'],
    undefined,
  ])
  expect(
    await treeline.client.call('config.inspect', { options: { cwd: treeline.project }, env: treeline.env }),
  ).toMatchObject({
    awaitingTrust: ['2 callbacks in .claude/agents/front.md'],
    problems: [{ message: expect.stringContaining('"nobody"') }],
  })
})

test('the research lead starts only researchers, on the cheaper model', async () => {
  const wave = calls(
    ...['researcher', 'researcher', 'general-purpose'].map(
      (subagent_type): [string, Record<string, unknown>] => [
        'Agent',
        { subagent_type, description: 'part', prompt: 'PART' },
      ],
    ),
  )
  const treeline = await startTreeline({ scenes: { QUESTION: [wave] } })
  const { id } = await treeline.run('QUESTION', { agent: 'research' })
  expect((await treeline.tree(id)).map(({ model }) => model)).toEqual([
    'claude-sonnet-5-6',
    'claude-haiku-5-5',
    'claude-haiku-5-5',
  ])
  expect(systemOf(treeline.model.requests[0]!)).toMatch(
    /3 to 10 calls[^]*10 to 15[^]*10 or more[^]*waves of 3 to 5/,
  )
})

test("a plugin's agent uses its sibling by its short name, unless a rule names that tool", async () => {
  const definition = (name: string, rest = '') =>
    `---\nname: ${name}\ndescription: d\n${rest}\n---\nYou are ${name}.`
  const files = {
    'kit/.claude-plugin/plugin.json': '{"name": "kit"}',
    'kit/agents/a.md': definition('a', 'agentTools: [b]'),
    'kit/agents/b.md': definition('b'),
  }
  const treeline = await startTreeline({ files, scenes: { GO: [call('b', { input: 'x' })] } })
  const options = { agent: 'kit:a', pluginDirs: [`${treeline.project}/kit`] }
  expect(await treeline.run('GO', options)).toMatchObject({ state: 'completed', agents: 2 })
  expect(await treeline.run('GO', { ...options, disallowedTools: ['b'] })).toMatchObject({
    state: 'denied',
    agents: 1,
  })
})
