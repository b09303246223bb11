import { fileURLToPath } from 'node:url'
import { expect, test } from 'vitest'
import {
  agentFile,
  entriesOf,
  fileIn,
  firstRequest,
  heard,
  resultsOf,
  spawn,
  systemOf,
  toolsOf,
} from '#testing/probes'
import { isRunning, serve } from '#testing/tool-bench'
import { startTreeline } from '#testing/vitest'
import { call, calls } from '../../electron/demo/script'

const EVERYTHING = fileURLToPath(
  new URL('../../node_modules/@modelcontextprotocol/server-everything/dist/index.js', import.meta.url),
)

/** The real server, which notes its process id each time it is started. */
const everything = {
  command: 'bash',
  args: ['-c', 'echo $$ >> "${CLAUDE_PROJECT_DIR:?}/pids"; exec node "$0" stdio', EVERYTHING],
}
const echo = (message: string) => call('mcp__every__echo', { message })
const waitForServers = call('WaitForMcpServers', {})

test("a session's subagents share its MCP server, which ends with it, and a broken one is only reported", async () => {
  const treeline = await startTreeline({
    homeFiles: {
      ...agentFile('plain', 'disallowedTools: mcp__*'),
      ...agentFile('narrow', 'tools: mcp__every__*\ndisallowedTools: mcp__every__echo'),
      ...agentFile('whole', 'tools: mcp__every'),
    },
    scenes: {
      LEAD: [
        waitForServers,
        calls(
          spawn('CHILD'),
          ...['plain', 'narrow', 'whole'].map((type) => spawn(type.toUpperCase(), { subagent_type: type })),
        ),
      ],
      CHILD: [echo('안녕')],
      PLAIN: [],
      NARROW: [],
      WHOLE: [],
    },
  })
  const mcpServers = {
    every: everything,
    broken: { command: 'bash', args: ['-c', 'echo out of cheese >&2; exit 3'] },
  }
  const { id, state } = await treeline.run('LEAD', {
    mcpConfigs: [JSON.stringify({ mcpServers })],
    allowedTools: ['mcp__every'],
  })

  expect([state, heard(treeline, 'CHILD')]).toEqual(['completed', expect.stringContaining('안녕')])
  expect(toolsOf(firstRequest(treeline, 'PLAIN')).join()).not.toContain('mcp__')
  expect(systemOf(firstRequest(treeline, 'PLAIN'))).not.toContain('# MCP server')
  expect(systemOf(firstRequest(treeline, 'CHILD'))).toMatch(/# MCP server: every\n[^]*Everything Server/)
  const served = toolsOf(firstRequest(treeline, 'CHILD')).filter((name) => name.startsWith('mcp__every__'))
  expect(toolsOf(firstRequest(treeline, 'WHOLE'))).toEqual(served)
  expect(toolsOf(firstRequest(treeline, 'NARROW'))).toEqual(served.filter((name) => !name.endsWith('__echo')))
  expect(fileIn(treeline, 'pids')!.trim().split('\n').map(Number).map(isRunning)).toEqual([false])
  expect((await entriesOf(treeline, id, 'notice')).map(({ text }) => text)).toContainEqual(
    expect.stringMatching(/broken[^]*out of cheese/),
  )
})

test("an agent's own MCP server is its alone, and its tools ask like any other", async () => {
  const treeline = await startTreeline({
    homeFiles: agentFile('helper', `mcpServers:\n  - every: ${JSON.stringify(everything)}`),
    scenes: { LEAD: [calls(spawn('CHILD', { subagent_type: 'helper' }))], CHILD: [echo('hi')] },
  })
  const { id } = await treeline.run('LEAD')
  expect(await treeline.inbox()).toMatchObject([{ kind: 'permission', tool: 'mcp__every__echo' }])
  expect(toolsOf(firstRequest(treeline, 'LEAD')).join()).not.toContain('mcp__')
  await treeline.client.call('agents.stop', { id })
  expect(isRunning(Number(fileIn(treeline, 'pids')))).toBe(false)
})

test('WebFetch follows a redirect only where the rules allow it', async () => {
  const visited: string[] = []
  const origin = await serve(({ url = '' }, response) => {
    visited.push(url)
    const location = { '/near': '/page', '/far': `${origin.replace('127.0.0.1', 'localhost')}/secret` }[url]
    if (location) response.writeHead(302, { location }).end()
    else response.end('The page.')
  })
  const fetchOf = (path: string) => call('WebFetch', { url: origin + path })

  const treeline = await startTreeline({ scenes: { GO: [fetchOf('/near'), fetchOf('/far')] } })
  const { id } = await treeline.run('GO', { allowedTools: ['WebFetch(domain:127.0.0.1)'] })
  expect(await resultsOf(treeline, id)).toEqual([
    ['ok', expect.stringContaining('The page.')],
    ['error', expect.stringContaining('not followed')],
  ])
  expect(visited).toEqual(['/near', '/page', '/far'])
})
