import { describe, expect, test } from 'vitest'
import { textOf } from '#shared/transcript'
import { entriesOf, fileIn, firstRequest, heard, held, requestsOf, resultsOf } from '#testing/probes'
import { startTreeline } from '#testing/vitest'
import { attempts, call, calls, say } from '../../electron/demo/script'

const files = { 'a.txt': 'alpha\n', 'b.txt': 'beta\n' }
const read = (file_path: string) => call('Read', { file_path })

describe('a conversation', () => {
  test('returns thinking and unknown blocks unchanged, and reads its own cache', async () => {
    const blocks = [
      { type: 'redacted_thinking', data: 'opaque' },
      { type: 'novelty', payload: { a: 1 } },
    ]
    const treeline = await startTreeline({
      files,
      scenes: {
        GO: [{ ...read('a.txt'), thinking: 'Let me look.', blocks }, read('b.txt'), say('Both read.')],
      },
    })
    const session = await treeline.run('GO')

    expect(session).toMatchObject({ state: 'completed', result: 'Both read.' })
    expect(requestsOf(treeline, 'GO')[2]!.messages[1]!.content).toMatchObject([
      { type: 'thinking', thinking: 'Let me look.' },
      { type: 'redacted_thinking' },
      blocks[1],
      { type: 'tool_use' },
    ])
    const [first, second] = (await entriesOf(treeline, session.id, 'reply')).map(
      ({ request }) => request!.tokens,
    )
    expect(second!.cacheReadTokens).toBe(first!.cacheWriteTokens)
    expect(second!.cacheReadTokens).toBeGreaterThan(1000)
  })

  test('streams text to a subscriber before it is stored', async () => {
    const { promise: hold, resolve } = Promise.withResolvers<void>()
    const treeline = await startTreeline({ scenes: { GO: [{ text: 'Half a thought', hold }] } })
    const { id } = await treeline.start('GO')

    await expect
      .poll(async () => (await treeline.client.call('transcript.read', { id })).draft?.text)
      .toBe('Half a thought')
    expect(await entriesOf(treeline, id, 'reply')).toEqual([])
    resolve()
    await treeline.settled(id)
    expect((await treeline.client.call('transcript.read', { id })).draft).toBeNull()
  })

  test('sends results in the order of their calls, whichever finishes first', async () => {
    const slow = held(say('slow report'))
    const treeline = await startTreeline({
      files,
      scenes: {
        GO: [calls(['Agent', { description: 'slow', prompt: 'SLOW' }], ['Read', { file_path: 'a.txt' }])],
        SLOW: [slow.step],
      },
    })
    const { id } = await treeline.start('GO')
    await expect.poll(() => resultsOf(treeline, id)).toHaveLength(1)
    slow.open()
    await treeline.settled(id)
    expect(heard(treeline, 'GO')).toMatch(/slow report[^]*alpha/)
  })

  test('runs changes in order, each seeing the one before', async () => {
    const edit = (old_string: string, new_string: string): [string, Record<string, unknown>] => [
      'Edit',
      { file_path: 'a.txt', old_string, new_string },
    ]
    const treeline = await startTreeline({
      files,
      scenes: {
        GO: [
          calls(['Read', { file_path: 'a.txt' }], edit('alpha', 'one'), edit('one', 'two'), [
            'Bash',
            { command: 'cat a.txt' },
          ]),
        ],
      },
    })
    const { id } = await treeline.run('GO', { permissionMode: 'acceptEdits' })
    expect((await resultsOf(treeline, id)).at(-1)).toEqual(['ok', expect.stringContaining('two')])
  })

  test('answers an invalid input or an unknown tool with an error, asks nobody and goes on', async () => {
    const treeline = await startTreeline({
      scenes: { GO: [calls(['Write', { file_path: 'x' }], ['Teleport', {}]), say('Sorry.')] },
    })
    const session = await treeline.run('GO')
    expect(session.state).toBe('completed')
    expect(await resultsOf(treeline, session.id)).toEqual([
      ['error', expect.stringMatching(/Invalid input for Write[^]*content/)],
      ['error', 'You have no tool named "Teleport".'],
    ])
  })

  test('caps a long output, and lets the agent read the rest without asking', async () => {
    const treeline = await startTreeline({
      scenes: {
        GO: [
          call('Bash', { command: 'seq 1 50000' }),
          ({ lastUserText }) =>
            call('Read', { file_path: /in (\/\S+\.txt)/.exec(lastUserText)![1], offset: 25_000, limit: 1 }),
        ],
      },
    })
    const session = await treeline.run('GO', { allowedTools: ['Bash'] })
    expect(session.state).toBe('completed')
    expect(heard(treeline, 'GO', 1).length).toBeLessThan(31_000)
    expect(heard(treeline, 'GO', 2)).toMatch(/25000\s+25000/)
  })
})

describe('model and cost', () => {
  test('the lead defaults to sonnet, and follows a change of model and effort at its next request', async () => {
    const first = held(read('a.txt'))
    const treeline = await startTreeline({ files, scenes: { GO: [first.step] } })
    const { id } = await treeline.start('GO', { effort: 'low' })
    await first.reached
    await treeline.client.call('sessions.configure', { id, model: 'Opus', effort: 'max' })
    first.open()
    await treeline.settled(id)
    expect(
      requestsOf(treeline, 'GO').map(({ model, output_config, max_tokens }) => [
        model,
        output_config?.effort,
        max_tokens,
      ]),
    ).toEqual([
      ['claude-sonnet-5-6', 'low', 128_000],
      ['claude-opus-5-6', 'max', 128_000],
    ])
  })

  test('an older model gets the thinking, effort and room that it takes, and has a price', async () => {
    const treeline = await startTreeline({ scenes: {} })
    const sent = async (model: string) => {
      const { usage } = await treeline.run('GO', { model, effort: 'xhigh' })
      const { thinking, output_config, max_tokens } = treeline.model.requests.at(-1)!
      expect(usage.costUsd).toBeGreaterThan(0)
      return [thinking?.type, output_config?.effort, max_tokens]
    }
    expect(await sent('claude-opus-4-8')).toEqual(['adaptive', 'xhigh', 128_000])
    expect(await sent('claude-sonnet-4-6')).toEqual(['adaptive', 'high', 128_000])
    expect(await sent('claude-opus-4-5-20251101')).toEqual(['enabled', 'high', 64_000])
    expect(await sent('claude-haiku-4-5')).toEqual(['enabled', undefined, 64_000])
  })

  test("a session's cost is its whole tree's, each request at its own model's price", async () => {
    const treeline = await startTreeline({
      scenes: { GO: [call('Agent', { description: 'look', prompt: 'LOOK', model: 'opus' })] },
    })
    const session = await treeline.run('GO')
    const [lead, child] = (await treeline.tree(session.id)).map(({ usage }) => usage)
    const priced = (usage: typeof lead, [input, output, write, hit]: number[]) =>
      (usage!.inputTokens * input! +
        usage!.outputTokens * output! +
        usage!.cacheWriteTokens * write! +
        usage!.cacheReadTokens * hit!) /
      1e6
    expect(lead!.costUsd).toBeCloseTo(priced(lead, [2, 10, 2.5, 0.1]), 9)
    expect(child!.costUsd).toBeCloseTo(priced(child, [4, 20, 5, 0.2]), 9)
    expect(session.usage.costUsd).toBeCloseTo(lead!.costUsd! + child!.costUsd!, 9)
    expect(child!.costUsd).toBeGreaterThan(0)
  })

  test('an unknown price is unknown, not zero, and still uses up a budget', async () => {
    const model = { contextTokens: 200_000, maxOutputTokens: 32_000, adaptive: false }
    const treeline = await startTreeline({
      files,
      models: { 'claude-next-1': model },
      scenes: { GO: [read('a.txt')] },
    })
    const session = await treeline.run('GO', { model: 'claude-next-1', maxBudgetUsd: 0.001 })
    expect(session.usage.costUsd).toBeNull()
    expect(firstRequest(treeline, 'GO').thinking).toBeUndefined()
    expect(await treeline.inbox()).toMatchObject([{ kind: 'budget' }])
  })

  test('a spent budget pauses the session until the user extends it or stops it', async () => {
    const treeline = await startTreeline({ files, scenes: { GO: [read('a.txt'), read('b.txt')] } })
    const { id, state } = await treeline.run('GO', { maxBudgetUsd: 0.0001 })
    expect([state, treeline.model.requests.length]).toEqual(['needs-input', 1])
    await treeline.client.call('inbox.allow', { id: (await treeline.inbox())[0]!.id })
    expect([(await treeline.settled(id)).state, treeline.model.requests.length]).toEqual(['needs-input', 2])
    await treeline.client.call('inbox.deny', { id: (await treeline.inbox())[0]!.id })
    expect([(await treeline.settled(id)).state, treeline.model.requests.length]).toEqual(['stopped', 2])
  })
})

describe('stop reasons', () => {
  const write = call('Write', { file_path: 'cut.txt', content: 'a long text that breaks off' })

  test.each([
    ['cut inside the call', { ...write, cutCall: true }],
    ['cut just after it', { ...write, stopReason: 'max_tokens' }],
  ])('a call in a reply %s never runs', async (_name, reply) => {
    const treeline = await startTreeline({ scenes: { GO: [reply, say('Gave up.')] } })
    const session = await treeline.run('GO', { permissionMode: 'bypassPermissions' })
    expect([session.result, fileIn(treeline, 'cut.txt')]).toEqual(['Gave up.', undefined])
    expect(heard(treeline, 'GO')).toContain('cut off')
  })

  test('a reply that is all thinking when it is cut off is asked for again', async () => {
    const treeline = await startTreeline({
      scenes: { GO: [attempts({ thinking: 'On and on', stopReason: 'max_tokens' }, say('At last.'))] },
    })
    expect((await treeline.run('GO')).result).toBe('At last.')
  })

  test('thinking at the end of a cut-off reply is not sent back', async () => {
    const blocks = [
      { type: 'text', text: 'So far' },
      { type: 'redacted_thinking', data: 'opaque' },
    ]
    const treeline = await startTreeline({
      scenes: { GO: [{ blocks, stopReason: 'max_tokens' }, say(', so good.')] },
    })
    expect((await treeline.run('GO')).result).toBe('So far, so good.')
  })

  test('cut-off text is continued, and reported whole', async () => {
    const treeline = await startTreeline({
      scenes: { GO: [{ text: 'The first ha', stopReason: 'max_tokens' }, say('lf, and the second.')] },
    })
    expect((await treeline.run('GO')).result).toBe('The first half, and the second.')
  })

  test('a model that is always cut off fails rather than spend for ever', async () => {
    const treeline = await startTreeline({ script: () => ({ ...write, cutCall: true }) })
    expect(await treeline.run('GO')).toMatchObject({
      state: 'failed',
      result: expect.stringContaining('output limit'),
    })
    expect(treeline.model.requests).toHaveLength(4)
  })

  test.each([
    ['refusal', /refused to go on \(cyber/],
    ['some_new_reason', /does not know \(some_new_reason\)/],
  ])('%s runs no call, fails with its cause, and can be resumed', async (stopReason, cause) => {
    const script = attempts({ ...write, stopReason, refusalCategory: 'cyber' }, say('Back.'))
    const treeline = await startTreeline({ script: script as never })
    const { id, state, result, usage } = await treeline.run('GO', { permissionMode: 'bypassPermissions' })
    expect([state, fileIn(treeline, 'cut.txt')]).toEqual(['failed', undefined])
    expect(result).toMatch(cause)
    expect(usage.outputTokens).toBeGreaterThan(0)
    await treeline.client.call('agents.send', { id, text: 'Try again' })
    expect((await treeline.settled(id)).result).toBe('Back.')
  })

  test('a reply that missed its schema is discarded and asked for again', async () => {
    const treeline = await startTreeline({
      scenes: { GO: [attempts({ ...write, stopReason: 'schema_enforcement_failed' }, say('Fine.'))] },
    })
    const session = await treeline.run('GO', { permissionMode: 'bypassPermissions' })
    expect([session.result, fileIn(treeline, 'cut.txt')]).toEqual(['Fine.', undefined])
  })

  test('a paused turn is sent back as it is', async () => {
    const blocks = [{ type: 'server_tool_use', id: 'srvtoolu_1', name: 'web_search', input: { query: 'x' } }]
    const treeline = await startTreeline({
      scenes: { GO: [{ blocks, stopReason: 'pause_turn' }, say('Resumed.')] },
    })
    expect((await treeline.run('GO')).result).toBe('Resumed.')
    expect(requestsOf(treeline, 'GO')[1]!.messages.at(-1)!.role).toBe('assistant')
  })

  test('an empty reply is met with a new message, once', async () => {
    const treeline = await startTreeline({ script: () => ({}) })
    const session = await treeline.run('GO')
    expect(session).toMatchObject({ state: 'completed', result: '(The model gave no answer.)' })
    expect(treeline.model.requests).toHaveLength(2)
    expect(JSON.stringify(treeline.model.requests[1]!.messages)).toContain('was empty')
  })
})

describe('failing requests', () => {
  test.each([
    ['an overload', { error: { status: 529, retryAfter: 0 } }],
    ['an error in mid-stream', { text: 'lost', streamError: 'overloaded_error' }],
    ['a stream that ends early', { text: 'lost', cut: 'end' as const }],
    ['a reset connection', { text: 'lost', cut: 'reset' as const }],
  ])('%s is tried again, and leaves nothing half stored', async (_name, fault) => {
    const treeline = await startTreeline({ scenes: { GO: [attempts(fault, say('Whole.'))] } })
    const { id } = await treeline.run('GO')
    expect((await entriesOf(treeline, id, 'reply')).map(({ content }) => textOf(content))).toEqual(['Whole.'])
  })

  test.each([
    ['Go on', 'reply', 3],
    ['/compact', 'compaction', 1],
  ] as const)('thinking whose signature is refused does not hold up "%s"', async (text, kind, count) => {
    const blocks = [{ type: 'thinking', thinking: 'Signed elsewhere', signature: 'foreign' }]
    const treeline = await startTreeline({
      files,
      scenes: { GO: [{ blocks, text: 'First.' }, read('a.txt')] },
    })
    const { id } = await treeline.run('GO')
    await treeline.client.call('agents.send', { id, text })
    expect((await treeline.settled(id)).state).toBe('completed')
    expect(await entriesOf(treeline, id, kind)).toHaveLength(count)
    expect(treeline.model.rejections.splice(0)).toEqual([expect.stringContaining('signature')])
  })

  test('a refusal of thinking that dropping it does not mend fails with its cause', async () => {
    const error = { status: 400, message: 'This block is bound to a different conversation' }
    const treeline = await startTreeline({ files, scenes: { GO: [read('a.txt'), { error }] } })
    expect((await treeline.run('GO')).result).toContain(error.message)
    expect(treeline.model.requests).toHaveLength(3)
  })

  test('a model that the API does not know is named', async () => {
    const treeline = await startTreeline()
    const session = await treeline.run('GO', { model: 'claude-imaginary-9' })
    expect(session).toMatchObject({
      state: 'failed',
      result: expect.stringContaining('does not know the model claude-imaginary-9'),
    })
    expect(treeline.model.rejections.splice(0)).toHaveLength(1)
  })
})
