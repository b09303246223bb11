import { randomUUID } from 'node:crypto'
import type { ServerResponse } from 'node:http'
import { json } from 'node:stream/consumers'
import { fileURLToPath } from 'node:url'
import { StreamableHTTPServerTransport } from '@modelcontextprotocol/sdk/server/streamableHttp.js'
import { createServer as createEverything } from '@modelcontextprotocol/server-everything/dist/server/index.js'
import { expect, onTestFinished, test } from 'vitest'
import type { McpServer } from '#shared/definitions'
import { word } from '#shared/language/coded'
import { isRunning, serve, toolBench } from '#testing/tool-bench'
import { McpServers, waitForMcpServersTool } from './servers'

const EVERYTHING = fileURLToPath(import.meta.resolve('@modelcontextprotocol/server-everything/dist/index.js'))
const FILESYSTEM = fileURLToPath(import.meta.resolve('@modelcontextprotocol/server-filesystem/dist/index.js'))

const stdio = (name: string, command: string, args: string[], rest = {}): McpServer => ({
  name,
  source: '.mcp.json',
  transport: 'stdio',
  command,
  args,
  env: {},
  ...rest,
})
const http = (url: string, headers = {}): McpServer => ({
  name: 'web',
  source: '.mcp.json',
  transport: 'http',
  url,
  headers,
})
const everything = (rest = {}) => stdio('all', process.execPath, [EVERYTHING, 'stdio'], rest)

/** Lists its tools a page at a time, logs to stdout, and has tools that misbehave. */
const ODD_SERVER = `
  const names = ['hang', 'die', 'grow']
  const send = (message) => console.log(JSON.stringify({ jsonrpc: '2.0', ...message }))
  console.log('Starting up')
  require('readline').createInterface({ input: process.stdin }).on('line', (line) => {
    const { id, method, params } = JSON.parse(line)
    if (method === 'initialize') {
      const serverInfo = { name: 'odd', version: '1' }
      send({ id, result: { protocolVersion: params.protocolVersion, capabilities: { tools: {} }, serverInfo } })
    } else if (method === 'tools/list') {
      const at = Number(params.cursor ?? 0)
      const tools = [{ name: names[at], inputSchema: { type: 'object' } }]
      send({ id, result: { tools, nextCursor: names[at + 1] && String(at + 1) } })
    } else if (params?.name === 'die') {
      console.error('out of memory')
      process.exit(7)
    } else if (params?.name === 'grow') {
      names.push('added')
      send({ method: 'notifications/tools/list_changed' })
      send({ id, result: { content: [] } })
    }
  })`
const odd = stdio('odd', process.execPath, ['-e', ODD_SERVER])

function start(definitions: McpServer[], env = {}) {
  const bench = toolBench({ 'note.txt': 'héllo', pid: '' })
  const problems: string[] = []
  const servers = new McpServers(definitions, {
    cwd: bench.context.cwd,
    env: { ...bench.context.env, ...env },
    onProblem: (text) => problems.push(word(text)),
  })
  onTestFinished(() => servers.close())
  const tool = (name: string) => servers.tools().find((each) => each.name === `mcp__${name}`)!
  return {
    ...bench,
    servers,
    problems,
    tool,
    use: (name: string, input = {}) => bench.call(tool(name), input),
  }
}

async function connected(definitions: McpServer[], env = {}) {
  const session = start(definitions, env)
  await session.servers.ready(session.context.signal)
  return session
}

test('maps the results of the reference server', async () => {
  const { use, tool } = await connected([everything()])
  expect((await use('all__echo', { message: '日本' })).text).toBe('Echo: 日本')
  expect((await use('all__get-tiny-image')).content.map(({ type }) => type)).toContain('image')
  expect((await use('all__get-resource-reference')).text).toMatch(/\[Resource demo:.*\]\nResource 1/)
  expect((await use('all__get-resource-links', { count: 1 })).text).toMatch(/\[Resource .*: demo:/)
  expect(JSON.parse((await use('all__get-structured-content', { location: 'Chicago' })).text)).toHaveProperty(
    'humidity',
  )
  expect(tool('all__get-sum').input.safeParse({ a: '1', b: 2 }).error?.issues).toMatchObject([
    { path: ['a'] },
  ])
})

test("gives a server the session's environment and its own, with variables filled in", async () => {
  const env = {
    A: '${TOKEN}',
    B: '${UNSET:-plan b}',
    C: '${UNSET}',
    D: '${CLAUDE_PLUGIN_ROOT}/bin',
    E: '${constructor}',
  }
  const { use, context } = await connected([everything({ env, pluginRoot: '/plugin' })], { TOKEN: '$&' })
  expect(JSON.parse((await use('all__get-env')).text)).toMatchObject({
    ...context.env,
    TOKEN: '$&',
    A: '$&',
    B: 'plan b',
    C: '${UNSET}',
    D: '/plugin/bin',
    E: '${constructor}',
  })
  expect((await use('all__get-env')).text).not.toContain('VITEST')
})

test('works with the filesystem server, in the folder of the session', async () => {
  const { use, tool, path, problems } = await connected([stdio('fs', process.execPath, [FILESYSTEM, '.'])])
  expect(await use('fs__read_text_file', { path: path('note.txt') })).toMatchObject({
    status: 'ok',
    text: 'héllo',
  })
  expect(await use('fs__read_text_file', { path: path('absent') })).toMatchObject({ status: 'error' })
  expect([tool('fs__read_text_file').concurrent, tool('fs__write_file').concurrent]).toEqual([true, false])
  expect(problems).toEqual([])
})

test('speaks streamable HTTP with its headers, and ends the session', async () => {
  const { server, cleanup } = createEverything()
  const transport = new StreamableHTTPServerTransport({ sessionIdGenerator: randomUUID })
  await server.connect(transport)
  onTestFinished(() => cleanup())
  const requests = new Set<string>()
  const ORIGIN = await serve((request, response) => {
    requests.add(`${request.method} ${request.headers.authorization}`)
    void transport.handleRequest(request, response)
  })
  const { use, servers } = await connected([http('${ORIGIN}/mcp', { Authorization: 'Bearer ${TOKEN}' })], {
    ORIGIN,
    TOKEN: 't',
  })
  expect((await use('web__get-sum', { a: 2, b: 3 })).text).toContain('5')
  await servers.close()
  expect([...requests]).toEqual(expect.arrayContaining(['POST Bearer t', 'DELETE Bearer t']))
})

test('reports each server that cannot start, and the rest go on', async () => {
  const locked = await serve((_, response) => response.writeHead(401).end('Sign in'))
  const { call, servers, problems } = await connected([
    odd,
    http(locked),
    { ...http('${UNSET}/mcp'), name: 'unset' },
    stdio('missing', './absent', []),
    stdio('crash', 'sh', ['-c', 'echo "no database" >&2; exit 3']),
  ])
  const { text, summary } = await call(waitForMcpServersTool(servers), {})
  expect(text.split('\n')).toEqual([
    'crash: failed. It exited with code 3.',
    'Its last error output:',
    'no database',
    'missing: failed. The program ./absent was not found.',
    'odd: connected, with 3 tools.',
    expect.stringMatching(/^unset: failed.*variable/),
    expect.stringMatching(/^web: failed.*HTTP 401.*Sign in/),
  ])
  expect(word(summary)).toBe('1 of 5 connected')
  expect(problems).toHaveLength(4)
  expect(problems).toContain('MCP server missing (.mcp.json): The program ./absent was not found.')
})

test('gives up on a server that never answers', async () => {
  const { servers } = await connected([stdio('mute', 'sleep', ['600']), http(await serve(() => {}))], {
    MCP_TIMEOUT: '300',
  })
  const failed = { state: 'failed', error: expect.stringContaining('within 0.3 s. MCP_TIMEOUT') }
  expect(servers.statuses()).toMatchObject([failed, failed])
})

test('can be interrupted and closed while connecting, which ends grandchildren and is no problem', async () => {
  const { servers, context, abort, text, problems } = start([
    stdio('wrapper', 'sh', ['-c', 'sleep 600 & echo $! > pid; wait']),
    http(await serve(() => {})),
  ])
  await expect.poll(() => text('pid')).toMatch(/^\d+\n/)
  const waiting = servers.ready(context.signal)
  abort()
  await expect(waiting).rejects.toThrow('aborted')
  expect(isRunning(text('pid'))).toBe(true)
  await servers.close()
  expect(isRunning(text('pid'))).toBe(false)
  expect(problems).toEqual([])
})

test('reads every page of the tool list, and follows a change to it', async () => {
  const { servers, use } = await connected([odd])
  const names = () => servers.tools().map(({ name }) => name.slice('mcp__odd__'.length))
  expect(names()).toEqual(['die', 'grow', 'hang'])
  await use('odd__grow')
  await expect.poll(names).toEqual(['added', 'die', 'grow', 'hang'])
})

test('ends a call that hangs, by its limit or by an interrupt, and keeps the server', async () => {
  const { use, abort, servers } = await connected([odd], { MCP_TOOL_TIMEOUT: '200' })
  await expect(use('odd__hang')).rejects.toThrow('within 0.2 s. MCP_TOOL_TIMEOUT')
  const hanging = use('odd__hang')
  abort()
  await expect(hanging).rejects.toThrow('aborted')
  expect(servers.statuses()).toMatchObject([{ state: 'connected' }])
})

test('explains a server that dies, to the user once and to every later call', async () => {
  const { use, problems } = await connected([odd])
  await expect(use('odd__die')).rejects.toThrow(/code 7[^]*out of memory/)
  await expect(use('odd__grow')).rejects.toThrow(/not running[^]*out of memory/)
  expect(problems).toEqual([expect.stringMatching(/^MCP server odd.*code 7[^]*out of memory/)])
})

/** A stdio server that answers each method with the given members of a reply. */
const canned = (replies: Record<string, object>, rest = {}) => {
  const serverInfo = { name: 'canned', version: '1' }
  const result = {
    protocolVersion: '2025-06-18',
    capabilities: { tools: {} },
    serverInfo,
    instructions: 'Ping first.',
  }
  const all = { initialize: { result }, 'tools/list': { result: { tools: [{ name: 'ping' }] } }, ...replies }
  const script = `require('readline').createInterface({ input: process.stdin }).on('line', (line) => {
    const { id, method } = JSON.parse(line)
    const reply = ${JSON.stringify(all)}[method] ?? { result: { content: [{ type: 'text', text: process.cwd() }] } }
    if (reply.closeOutput) return setInterval(() => {}, 1000), require('fs').closeSync(1)
    if (id !== undefined) require('fs').writeSync(1, JSON.stringify({ jsonrpc: '2.0', id, ...reply }) + '\\r\\n')
  })`
  return stdio('s', process.execPath, ['-e', script], rest)
}

test('an odd tool costs a server no other, and is itself kept where it can be', async () => {
  const tools = [
    { name: 'untyped', inputSchema: { anyOf: [{ type: 'object' }] } },
    { name: 'boolean', inputSchema: { type: 'object', properties: { value: true } } },
    {
      name: 'nulls',
      description: null,
      inputSchema: null,
      annotations: null,
      outputSchema: { type: 'array' },
    },
    { name: 'list', inputSchema: { type: 'array' } },
    { name: 'text', inputSchema: '{}' },
    null,
  ]
  const { servers, problems } = await connected([
    canned({ 'tools/list': { result: { tools, nextCursor: null } } }),
  ])
  expect(servers.tools().map(({ name }) => name)).toEqual([
    'mcp__s__boolean',
    'mcp__s__nulls',
    'mcp__s__untyped',
  ])
  expect(problems.join('\n')).toMatch(/no name.*\n.*tool list is left out.*\n.*tool text is left out/)
})

test.each([
  [
    {
      content: [
        { type: 'text', text: 'a', annotations: null },
        { type: 'new', x: 1 },
      ],
    },
    'a\n\n{"type":"new","x":1}',
  ],
  [{ content: 'a', structuredContent: null, isError: null }, 'a'],
  [{ content: [], structuredContent: 7 }, '{\n "result": 7\n}'],
  [{ toolResult: 'a' }, '{\n "toolResult": "a"\n}'],
])('keeps what the odd result %j says', async (result, text) => {
  const { use } = await connected([canned({ 'tools/call': { result } })])
  expect(await use('s__ping')).toMatchObject({ status: 'ok', text })
})

test.each([
  ['is malformed', { result: null }, 'breaks the protocol'],
  ['can never come', { closeOutput: true }, 'exited'],
])('fails a call at once when its reply %s', async (_, reply, reason) => {
  const { use } = await connected([canned({ 'tools/call': reply })])
  await expect(use('s__ping')).rejects.toThrow(reason)
})

test.each(['..', '${HOME}', '~'])('starts a server in its cwd, %s', async (cwd) => {
  const { use, root } = await connected([canned({}, { cwd })])
  expect((await use('s__ping')).text).toBe(root)
})

test("gives a server's instructions to those who have a tool of its", async () => {
  const { servers } = await connected([canned({})])
  expect(servers.instructionsFor(new Set(['mcp__s__ping']))).toEqual([
    expect.stringMatching(/: s\n[^]*Ping first.$/),
  ])
  expect(servers.instructionsFor(new Set(['Read']))).toEqual([])
})

/** An HTTP server whose answers to calls and to resumptions are up to the test. */
async function httpServer() {
  const state = {
    session: '',
    sessions: 0,
    calls: 0,
    isDown: false,
    unknownSession: 404,
    onCall: (response: ServerResponse, reply: string): unknown =>
      response.writeHead(200, { 'content-type': 'application/json' }).end(reply),
    onResume: (response: ServerResponse): unknown => response.writeHead(405).end(),
  }
  const url = await serve(async (request, response) => {
    if (request.headers['last-event-id']) return state.onResume(response)
    if (request.method !== 'POST') return response.writeHead(405).end()
    const { id, method, params }: any = await json(request)
    const reply = (result: object) => JSON.stringify({ jsonrpc: '2.0', id, result })
    const send = (result: object) =>
      response
        .writeHead(200, { 'content-type': 'application/json', 'mcp-session-id': state.session })
        .end(reply(result))
    if (method === 'initialize') {
      if (state.isDown) return response.writeHead(503).end()
      state.session = `session-${++state.sessions}`
      const serverInfo = { name: 'web', version: '1' }
      return send({ protocolVersion: params.protocolVersion, capabilities: { tools: {} }, serverInfo })
    }
    if (request.headers['mcp-session-id'] !== state.session)
      return response.writeHead(state.unknownSession).end('No valid session ID')
    if (id === undefined) return response.writeHead(202).end()
    if (method === 'tools/list') return send({ tools: [{ name: 'ping' }] })
    state.calls++
    return state.onCall(response, reply({ content: [{ type: 'text', text: 'pong' }] }))
  })
  const session = await connected([http(url)])
  return { ...session, state, ping: async () => (await session.use('web__ping')).text }
}

test.each([404, 400])(
  'opens one new session when a server answers %i to the old, and runs each call once',
  async (status) => {
    const { state, ping, problems } = await httpServer()
    Object.assign(state, { session: '', unknownSession: status })
    expect(await Promise.all([ping(), ping(), ping()])).toEqual(['pong', 'pong', 'pong'])
    expect([state.sessions, state.calls, problems]).toEqual([2, 3, []])
  },
)

test('tries again with the next call when a session could not be renewed', async () => {
  const { state, ping } = await httpServer()
  Object.assign(state, { session: '', isDown: true })
  await expect(ping()).rejects.toThrow('HTTP 503')
  state.isDown = false
  expect(await ping()).toBe('pong')
})

const stream = (response: ServerResponse) => response.writeHead(200, { 'content-type': 'text/event-stream' })
const RESUMABLE = 'id: 1\nretry: 1\ndata:\n\n'

test.each<[string, (response: ServerResponse) => unknown, ((response: ServerResponse) => unknown)?]>([
  ['ends early', (response) => stream(response).end(': nothing\n\n')],
  ['is reset', (response) => stream(response).write('data: {"json', () => response.destroy())],
  ['holds no valid reply', (response) => stream(response).end('data: <html>\n\n')],
  ['may not be resumed', (response) => stream(response).end(RESUMABLE)],
  ['cannot be resumed', (response) => stream(response).end(RESUMABLE), (response) => response.destroy()],
  [
    'resumes with nothing',
    (response) => stream(response).end(RESUMABLE),
    (response) => stream(response).end(),
  ],
])('fails a call at once, and does not repeat it, when its stream %s', async (_, onCall, onResume) => {
  const { state, ping } = await httpServer()
  Object.assign(state, { onCall }, onResume && { onResume })
  await expect(ping()).rejects.toThrow('may or may not have done the work')
  expect(state.calls).toBe(1)
})

test('takes a reply from a stream that is resumed', async () => {
  const { state, ping } = await httpServer()
  state.onCall = (response, reply) => {
    state.onResume = (resumed) => stream(resumed).end(`data: ${reply}\n\n`)
    stream(response).end(RESUMABLE)
  }
  expect(await ping()).toBe('pong')
})
