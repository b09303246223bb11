import Anthropic from '@anthropic-ai/sdk'
import { describe, expect, onTestFinished, test, vi } from 'vitest'
import { attempts, call, calls, say, scenes, type Script, type Step, type Turn } from './script'
import { startScriptedServer } from './server'

const KEY = 'sk-test'
const MARK = { type: 'ephemeral' } as const
const LONG = 'A long stable prompt. '.repeat(200)
const TOOL = { name: 'Read', input_schema: { type: 'object' } } as const

const user = (content: unknown) => ({ role: 'user', content })
const assistant = (content: unknown) => ({ role: 'assistant', content })
const system = (content: unknown) => ({ role: 'system', content })
const text = (value: string, more = {}) => ({ type: 'text', text: value, ...more })
const marked = (value: string) => text(value, { cache_control: MARK })
const use = (id: string) => ({ type: 'tool_use', id, name: 'Read', input: {} })
const result = (id: string, more = {}) => ({ type: 'tool_result', tool_use_id: id, content: 'ok', ...more })

async function serve(script: Script | Step[] = []) {
  const server = await startScriptedServer({
    script: Array.isArray(script) ? scenes({ go: script }) : script,
    apiKey: KEY,
  })
  onTestFinished(() => server.close())
  const sdk = new Anthropic({ apiKey: KEY, authToken: null, baseURL: server.url, maxRetries: 0 })
  const body = (fields: object) =>
    ({
      model: 'claude-sonnet-5-6',
      max_tokens: 1000,
      messages: [user('go')],
      ...fields,
    }) as Anthropic.MessageCreateParamsNonStreaming
  return {
    server,
    sdk,
    body,
    create: (fields = {}) => sdk.messages.create(body(fields), { timeout: 60_000 }),
    stream: (fields = {}) => sdk.messages.stream(body(fields)),
  }
}

describe('replies', () => {
  test('streams thinking, text and calls in several deltas that add up to the plain answer', async () => {
    const reply = {
      thinking: 'Look first.',
      text: '읽어 볼게요 🌲🌲🌲',
      ...call('Read', { file_path: '/a.ts' }),
    }
    const { create, stream } = await serve([reply])
    const fields = { thinking: { type: 'adaptive', display: 'summarized' } }
    const deltas: string[] = []
    const streamed = await stream(fields)
      .on('streamEvent', (event) => event.type === 'content_block_delta' && deltas.push(event.delta.type))
      .finalMessage()

    const content = [
      { type: 'thinking', thinking: 'Look first.', signature: expect.stringMatching(/\S/) },
      { type: 'text', text: reply.text },
      { type: 'tool_use', name: 'Read', input: { file_path: '/a.ts' } },
    ]
    expect(streamed).toMatchObject({ content, stop_reason: 'tool_use' })
    expect(await create(fields)).toMatchObject({ content, stop_reason: 'tool_use', usage: streamed.usage })
    for (const type of ['thinking_delta', 'text_delta', 'input_json_delta']) {
      expect(deltas.filter((delta) => delta === type).length).toBeGreaterThan(1)
    }
  })

  test('leaves the thinking text empty unless a summary is asked for', async () => {
    const { create } = await serve([{ thinking: 'Private.', text: 'Hi' }])
    expect((await create()).content[0]).toMatchObject({ type: 'thinking', thinking: '' })
  })

  test('paces text word by word', async () => {
    const { stream } = await serve([{ text: 'one two three four five', pace: 1 }])
    const deltas: string[] = []
    await stream()
      .on('text', (delta) => deltas.push(delta))
      .done()
    expect(deltas).toEqual(['one', ' two', ' three', ' four', ' five'])
  })

  test('sends raw blocks as they are and takes them back', async () => {
    const blocks = [
      { type: 'redacted_thinking', data: 'opaque' },
      { type: 'hologram', depth: 3 },
      { type: 'server_tool_use', id: 'srvtoolu_1', name: 'web_search', input: { query: 'trees' } },
    ]
    const { stream } = await serve([{ blocks, stopReason: 'pause_turn' }, say('Resumed.')])
    const paused = await stream().finalMessage()
    expect(paused.content.slice(1)).toEqual(blocks)
    expect(await stream({ messages: [user('go'), assistant(paused.content)] }).finalText()).toBe('Resumed.')
  })
})

describe('scenes', () => {
  test('picks the key that comes first, the longest on a tie, and records it', async () => {
    const { server, stream } = await serve(
      scenes({ tests: [say('A')], Fix: [say('B')], 'Fix the': [say('C')] }),
    )
    expect(await stream({ messages: [user('Fix the tests')] }).finalText()).toBe('C')
    expect(await stream({ messages: [user('The tests: Fix them')] }).finalText()).toBe('A')
    expect(await stream({ messages: [user('Other')] }).finalText()).toBe('Done.')
    expect(server.requests.map(({ scene }) => scene)).toEqual(['Fix the', 'tests', undefined])
  })

  test('shows a step the last user message, and ends with a plain answer', async () => {
    let seen: Turn | undefined
    const { create, stream } = await serve([
      calls(['Read', {}], ['Read', {}]),
      (turn) => ((seen = turn), say('Read.')),
    ])
    const { content } = await create()
    const [first, second] = content.filter((block) => block.type === 'tool_use')
    const messages = [
      user('go'),
      assistant(content),
      user([result(first!.id), result(second!.id, { content: [text('gone')], is_error: true })]),
      user('Hurry.'),
    ]
    const reply = await create({ messages })
    expect(seen).toMatchObject({
      lastUserText: 'ok\n\ngone\n\nHurry.',
      results: [
        { text: 'ok', isError: false },
        { text: 'gone', isError: true },
      ],
    })
    expect(
      await stream({ messages: [...messages, assistant(reply.content), user('More')] }).finalText(),
    ).toBe('Done.')
  })

  test('reports a step that throws', async () => {
    const { server, create } = await serve([() => Promise.reject(new Error('oops'))])
    await expect(create()).rejects.toMatchObject({ status: 400 })
    expect(server.rejections).toEqual(['The script failed: oops'])
  })
})

describe('refusals', () => {
  test('takes the key in either header, and no other key', async () => {
    const { server, sdk, body } = await serve()
    const send = (headers: Record<string, string | null>) => sdk.messages.create(body({}), { headers })
    await send({ authorization: null, 'x-api-key': KEY })
    await expect(send({ authorization: 'Bearer wrong' })).rejects.toMatchObject({
      status: 401,
      type: 'authentication_error',
    })
    expect(server.rejections).toEqual(['invalid API key'])
  })

  test('knows no other model and no other endpoint', async () => {
    const { sdk, create } = await serve()
    await expect(create({ model: 'claude-nope' })).rejects.toMatchObject({
      status: 404,
      type: 'not_found_error',
    })
    await expect(sdk.models.list()).rejects.toMatchObject({ status: 404 })
  })

  const afterCalls = (...later: object[]) => ({
    messages: [user('go'), assistant([use('a'), use('b')]), ...later],
  })
  test.each<[string, object, string]>([
    ['temperature', { temperature: 0 }, 'temperature'],
    ['a thinking budget', { thinking: { type: 'enabled', budget_tokens: 2000 } }, 'thinking.type'],
    ['thinking turned off', { thinking: { type: 'disabled' } }, 'cannot be disabled'],
    ['a forced tool', { tools: [TOOL], tool_choice: { type: 'any' } }, 'tool_choice.type'],
    ['a dotted tool name', { tools: [{ ...TOOL, name: 'a.b' }] }, 'tools.0.name'],
    ['two tools of one name', { tools: [TOOL, TOOL] }, 'must be unique'],
    ['a tool without a schema', { tools: [{ name: 'Read' }] }, 'input_schema'],
    ['too many output tokens', { max_tokens: 128_001 }, 'max_tokens'],
    ['a prompt past the context', { system: 'four'.repeat(1_000_001) }, 'prompt is too long'],
    ['prefill', { messages: [user('go'), assistant('Sure')] }, 'prefill'],
    ['blank text', { messages: [user(' \n')] }, 'non-whitespace'],
    ['a blank system prompt', { system: [text('')] }, 'non-whitespace'],
    [
      'blank text in a result',
      afterCalls(user([result('a'), result('b', { content: [text('')] })])),
      'non-whitespace',
    ],
    ['an empty message', { messages: [user('go'), assistant([]), user('and?')] }, 'non-empty content'],
    ['a stray field in a block', { messages: [user([text('go', { summary: 'x' })])] }, 'summary'],
    ['a missing result', afterCalls(user([result('a')])), 'immediately after: b'],
    [
      'text before results',
      afterCalls(user([text('hi'), result('a'), result('b')])),
      'immediately after: a, b',
    ],
    [
      'a late result',
      afterCalls(user([result('a')]), assistant('Hm'), user([result('b')])),
      'immediately after: b',
    ],
    ['a duplicate result', afterCalls(user([result('a'), result('b'), result('b')])), 'answers no open'],
    ['an orphan result', { messages: [user([result('a')])] }, 'answers no open'],
    [
      'a reused call id',
      afterCalls(user([result('a'), result('b')]), assistant([use('a')]), user([result('a')])),
      'must be unique',
    ],
    ['a call from the user', { messages: [user([use('a')])] }, 'cannot be in user messages'],
    ['five marks', { system: ['a', 'b', 'c', 'd'].map(marked), cache_control: MARK }, 'Found 5'],
    [
      'a long-lived mark after a short one',
      { system: [marked('a')], cache_control: { ...MARK, ttl: '1h' } },
      '1h marks',
    ],
    [
      'a mark on thinking',
      {
        messages: [
          user('go'),
          assistant([{ type: 'thinking', thinking: '', signature: 's', cache_control: MARK }]),
          user('on'),
        ],
      },
      'cache_control',
    ],
    ['a system message first', { messages: [system('Be brief'), user('go')] }, 'system message'],
    [
      'a system message after the assistant',
      { messages: [user('go'), assistant('Hi'), system('Be brief')] },
      'system message',
    ],
    [
      'a system message before the user',
      { messages: [user('go'), system('Be brief'), user('on')] },
      'system message',
    ],
  ])('refuses %s', async (_, fields, message) => {
    const { server, create } = await serve()
    await expect(create(fields)).rejects.toMatchObject({ status: 400, type: 'invalid_request_error' })
    expect(server.rejections).toEqual([expect.stringContaining(message)])
    expect(server.requests).toEqual([])
  })

  test('takes a system message after the newest user message', async () => {
    const { stream } = await serve()
    expect(await stream({ messages: [user('go'), system('Be brief')] }).finalText()).toBe('Done.')
  })
})

describe('thinking signatures', () => {
  async function converse() {
    const { create } = await serve()
    const fields = {
      system: 'Be kind.',
      tools: [TOOL],
      messages: [user('go')] as { role: string; content: any }[],
    }
    for (const next of ['two', 'three', 'four']) {
      fields.messages.push(assistant((await create(fields)).content), user(next))
    }
    return { create, fields }
  }
  type Fields = Awaited<ReturnType<typeof converse>>['fields']
  const strip =
    (...indexes: number[]) =>
    (fields: Fields) => {
      for (const index of indexes) fields.messages[index]!.content.shift()
    }

  test.each<[string, (fields: Fields) => unknown]>([
    [
      'another model and effort',
      (fields) => Object.assign(fields, { model: 'claude-opus-5-6', output_config: { effort: 'max' } }),
    ],
    ['a new cache mark', (fields) => (fields.messages[0] = user([marked('go')]))],
    [
      'another key order',
      (fields) => (fields.tools = [{ input_schema: TOOL.input_schema, name: TOOL.name }]),
    ],
    ['the oldest thinking left out', strip(1)],
    ['the newest thinking left out', strip(5)],
    ['all thinking left out', strip(1, 3, 5)],
  ])('hold with %s', async (_, change) => {
    const { create, fields } = await converse()
    change(fields)
    expect((await create(fields)).stop_reason).toBe('end_turn')
  })

  const BOUND = 'bound to a different conversation'
  test.each<[string, (fields: Fields) => unknown, string]>([
    ['another system prompt', (fields) => (fields.system = 'Be kind!'), BOUND],
    ['other tools', (fields) => (fields.tools = []), BOUND],
    ['an edited message', (fields) => (fields.messages[2] = user('2')), BOUND],
    ['a middle block left out', strip(3), BOUND],
    ['edited thinking', (fields) => (fields.messages[5]!.content[0].thinking = 'x'), 'Invalid `signature`'],
  ])('break with %s', async (_, change, message) => {
    const { create, fields } = await converse()
    change(fields)
    await expect(create(fields)).rejects.toThrow(message)
  })
})

describe('prompt cache', () => {
  const cached = { system: LONG, cache_control: MARK }

  test('writes at a mark, and reads that prefix on the next turn', async () => {
    const { create } = await serve()
    const uncached = await create({ system: LONG })
    const first = await create(cached)
    const second = await create({ ...cached, messages: [user('go'), assistant(first.content), user('on')] })
    const size = uncached.usage.input_tokens
    expect(first.usage).toMatchObject({
      input_tokens: 0,
      cache_creation_input_tokens: size,
      cache_read_input_tokens: 0,
    })
    expect(second.usage.cache_read_input_tokens).toBe(size)
    expect(second.usage.cache_creation_input_tokens).toBeGreaterThan(0)
  })

  test('leaves a short prefix uncached', async () => {
    const { create } = await serve()
    expect((await create({ cache_control: MARK })).usage.cache_creation_input_tokens).toBe(0)
  })

  test.each([
    ['other tools', { tools: [TOOL] }],
    ['another model', { model: 'claude-opus-5-6' }],
    ['another effort', { output_config: { effort: 'low' } }],
    [
      'an entry too far back',
      { messages: [user([text('go'), ...Array.from({ length: 20 }, () => text('on'))])] },
    ],
  ])('misses with %s', async (_, change) => {
    const { create } = await serve()
    await create(cached)
    expect((await create({ ...cached, ...change })).usage.cache_read_input_tokens).toBe(0)
  })

  test('counts a run of calls, or of results, as one position', async () => {
    const { create } = await serve()
    await create(cached)
    const ids = Array.from({ length: 30 }, (_, index) => `call${index}`)
    const messages = [user('go'), assistant(ids.map(use)), user(ids.map((id) => result(id)))]
    expect((await create({ ...cached, messages })).usage.cache_read_input_tokens).toBeGreaterThan(0)
  })

  test('forgets an entry five minutes after its last use', async () => {
    vi.useFakeTimers({ toFake: ['Date'] })
    onTestFinished(() => void vi.useRealTimers())
    const { create } = await serve()
    const hits = []
    for (const minutes of [0, 4, 4, 6]) {
      vi.setSystemTime(Date.now() + minutes * 60_000)
      hits.push((await create(cached)).usage.cache_read_input_tokens !== 0)
    }
    expect(hits).toEqual([false, true, true, false])
  })

  test('has no entry until the first response begins', async () => {
    const begin = Promise.withResolvers<void>()
    const { server, create } = await serve([() => begin.promise.then(() => say('Hi'))])
    const both = Promise.all([create(cached), create(cached)])
    await expect.poll(() => server.requests.length).toBe(2)
    begin.resolve()
    expect((await both).map(({ usage }) => usage.cache_read_input_tokens)).toEqual([0, 0])
    expect(server.peakInFlight).toBe(2)
  })
})

describe('faults', () => {
  test('gives an HTTP error, then the next attempt', async () => {
    const { server, stream } = await serve([
      attempts({ error: { status: 429, retryAfter: 7 } }, say('Through.')),
    ])
    const error = await stream()
      .finalText()
      .catch((thrown) => thrown)
    expect(error).toMatchObject({ status: 429, type: 'rate_limit_error' })
    expect(error.headers.get('retry-after')).toBe('7')
    expect([await stream().finalText(), await stream().finalText()]).toEqual(['Through.', 'Through.'])
    expect(server.rejections).toEqual([])
  })

  test('gives an error event in the stream', async () => {
    const { stream } = await serve([{ text: 'Half', streamError: 'overloaded_error' }])
    await expect(stream().finalMessage()).rejects.toMatchObject({
      status: undefined,
      type: 'overloaded_error',
    })
  })

  test.each(['end', 'reset'] as const)('cuts the stream after its text by %s', async (cut) => {
    const { stream } = await serve([{ text: 'Half', cut }])
    let received = ''
    await expect(
      stream()
        .on('text', (delta) => (received += delta))
        .finalMessage(),
    ).rejects.toThrow()
    expect(received).toBe('Half')
  })

  test('refuses with a category', async () => {
    const { stream } = await serve([{ stopReason: 'refusal', refusalCategory: 'cyber' }])
    expect(await stream().finalMessage()).toMatchObject({
      stop_reason: 'refusal',
      stop_details: { category: 'cyber' },
    })
  })

  test('cuts the last call in the middle of its input', async () => {
    const input = { file_path: '/a', content: 'x'.repeat(100) }
    const { stream } = await serve([{ ...calls(['Write', input], ['Write', input]), cutCall: true }])
    const { content, stop_reason } = await stream().finalMessage()
    expect(stop_reason).toBe('max_tokens')
    expect(content.flatMap((block) => (block.type === 'tool_use' ? [block.input] : []))).toEqual([
      input,
      { file_path: '/a' },
    ])
  })

  test('holds a stream after its text until released', async () => {
    const hold = Promise.withResolvers<void>()
    const { server, stream } = await serve([{ text: 'Wait', ...call('Read', {}), hold: hold.promise }])
    const open = stream()
    await expect.poll(() => open.currentMessage?.content.at(-1)).toEqual({ type: 'text', text: 'Wait' })
    expect(server.inFlight).toBe(1)
    hold.resolve()
    expect((await open.finalMessage()).stop_reason).toBe('tool_use')
  })

  test('tells the script when the client hangs up', async () => {
    let signal: AbortSignal | undefined
    const { server, stream } = await serve([
      (turn) => ((signal = turn.signal), { text: 'Wait', hold: new Promise(() => {}) }),
    ])
    const open = stream()
    await open.emitted('text')
    expect(signal?.aborted).toBe(false)
    open.abort()
    await expect(open.done()).rejects.toThrow()
    await expect.poll(() => [signal?.aborted, server.inFlight]).toEqual([true, 0])
  })
})
