import { expect, test } from 'vitest'
import { configFolders, like, loadFrom } from '#testing/config-folders'

const servers = (command, ...names) => ({
  mcpServers: Object.fromEntries(names.map((name) => [name, { command }])),
})
const listed = ({ mcpServers }) => mcpServers.map(({ name, command }) => `${name} ${command}`)

test('options go before local servers, then the project, then the user', async () => {
  const { at, write, load } = await configFolders({
    'repo/.mcp.json': servers('project', 'a', 'b', 'c', 'd'),
    'extra.json': servers('file', 'a', 'b'),
  })
  await write({
    'home/.claude.json': {
      history: 'x'.repeat(5_000_000),
      ...servers('user', 'd', 'e', 'off'),
      projects: {
        [at('repo')]: { ...servers('local', 'b', 'c'), disabledMcpServers: ['off'] },
        [at('other')]: servers('other', 'z'),
      },
    },
  })
  const profile = await load({ mcpConfigs: [at('extra.json'), JSON.stringify(servers('text', 'a'))] })
  expect(listed(profile)).toEqual(['a text', 'b file', 'c local', 'd project', 'e user'])
  expect(profile.problems).toEqual([])
})

test('variables stay unexpanded', async () => {
  const web = { type: 'streamable-http', url: '${URL}/mcp', headers: { Authorization: '${TOKEN}' } }
  const { mcpServers } = await loadFrom(
    { 'repo/.mcp.json': { mcpServers: { web } } },
    { env: { TOKEN: 'secret' } },
  )
  expect(mcpServers).toMatchObject([
    { transport: 'http', url: '${URL}/mcp', headers: { Authorization: '${TOKEN}' } },
  ])
})

test("an untrusted project's servers wait, and hide none of the user's", async () => {
  const profile = await loadFrom(
    {
      'repo/.mcp.json': servers('project', 'a', 'b'),
      'repo/.claude/settings.json': { enableAllProjectMcpServers: true },
      'home/.claude.json': servers('user', 'a'),
    },
    { trust: [] },
  )
  expect(listed(profile)).toEqual(['a user'])
  expect(profile.awaitingTrust).toEqual(['2 MCP servers in .mcp.json'])
})

test("settings choose among the project's servers", async () => {
  const choices = { enabledMcpjsonServers: ['a', 'b'], disabledMcpjsonServers: ['b'] }
  const files = { 'repo/.mcp.json': servers('p', 'a', 'b', 'c'), 'repo/.claude/settings.json': choices }
  const profile = await loadFrom(files)
  expect(listed(profile)).toEqual(['a p'])
  expect(profile.said).toEqual([like(/"c" does not start/)])
  const all = await loadFrom({ ...files, 'home/.claude/settings.json': { enableAllProjectMcpServers: true } })
  expect(listed(all)).toEqual(['a p', 'c p'])
})

test('each server or file that cannot be used is reported', async () => {
  const profile = await loadFrom(
    {
      'repo/.mcp.json': { mcpServers: { old: { type: 'sse', url: 'u' }, empty: {}, good: { command: 'c' } } },
    },
    { mcpConfigs: ['missing.json', '{"servers": {}}', '{oops'] },
  )
  expect(listed(profile)).toEqual(['good c'])
  expect(profile.said).toEqual(
    [
      /^--mcp-config.*no "mcpServers"/,
      /^--mcp-config.*not valid JSON/,
      /:3 warning: .*sse, which is unsupported/,
      /:7 error: .*no "command"/,
      /missing.json error: There is no such file/,
    ].map(like),
  )
})

test.each([
  ['its own', servers('managed', 'a'), ['a managed']],
  ['none if it is empty', servers('managed'), []],
  ['none if it is broken', '{"mcpServers": ', []],
])('with a managed-mcp.json the servers are %s, and each other one is reported', async (_, file, started) => {
  const profile = await loadFrom(
    {
      'managed/managed-mcp.json': file,
      'repo/.mcp.json': servers('project', 'b'),
      'home/.claude.json': servers('user', 'c'),
    },
    { mcpConfigs: [JSON.stringify(servers('text', 'd'))] },
  )
  expect(listed(profile)).toEqual(started)
  expect(profile.said.filter((line) => line.includes('does not start'))).toEqual([
    like(/^--mcp-config .*"d".*managed-mcp\.json/),
    like(/^home\/\.claude\.json .*"c"/),
    like(/^repo\/\.mcp\.json .*"b"/),
  ])
})

test("a server's cwd is read, and a key that has no effect is reported", async () => {
  const server = { command: 'serve', cwd: 'tools', description: 'Serves.', envFile: '.env' }
  const { mcpServers, problems } = await loadFrom({ 'repo/.mcp.json': { mcpServers: { server } } })
  expect(mcpServers).toMatchObject([{ cwd: 'tools' }])
  expect(problems).toMatchObject([{ message: expect.stringContaining('does not act on "envFile".') }])
})
