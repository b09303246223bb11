import { randomUUID } from 'node:crypto'
import { fileURLToPath } from 'node:url'
import { StreamableHTTPServerTransport } from '@modelcontextprotocol/sdk/server/streamableHttp.js'
import { createServer as createEverything } from '@modelcontextprotocol/server-everything/dist/server/index.js'
import { expect, onTestFinished, test } from 'vitest'
import type { McpServer } from '#shared/definitions'
import { isRunning, serve, toolBench } from '#testing/tool-bench'
import { McpServers } from './servers'
import { waitForMcpServersTool } from './wait-tool'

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
    onProblem: (text) => problems.push(text),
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
  expect(summary).toBe('1 of 5 connected')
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
