import { mkdirSync, readFileSync, writeFileSync } from 'node:fs'
import { join } from 'node:path'
import { expect, onTestFinished, test } from 'vitest'
import { PRIVATE_HOST, startPrivateNetwork } from '#testing/network'
import { heard, held, statesOf } from '#testing/probes'
import { serve } from '#testing/tool-bench'
import type { TestTreeline } from '#testing/treeline'
import { startTreeline } from '#testing/vitest'
import { SCRIPTED_KEY } from '../../electron/demo/sandbox'
import { attempts, call, say } from '../../electron/demo/script'
import { startScriptedServer } from '../../electron/demo/server'

const WORKSPACE = 'wrkspc_01'

async function networkTo(origin: string) {
  const network = await startPrivateNetwork(origin)
  onTestFinished(network.close)
  return network
}

async function startWith(treeline: TestTreeline, changes: Record<string, string>, prompt = 'GO') {
  const sessions = [{ cwd: treeline.project, prompt, permissionMode: 'bypassPermissions' as const }]
  const env = { ...treeline.env, ...changes }
  return (await treeline.client.call('sessions.create', { sessions, env }))[0]!.id
}

function writeEnv(folder: string, env: object) {
  mkdirSync(join(folder, '.claude'), { recursive: true })
  writeFileSync(join(folder, '.claude/settings.json'), JSON.stringify({ env }))
}

const stateOf = async (treeline: TestTreeline, id: string) => (await treeline.settled(id)).state
const causes = async (treeline: TestTreeline) => (await treeline.inbox()).map(({ input }) => input.cause)

test("a token and custom headers serve the session that brought them, and no other's", async () => {
  const secret = 'a-password-for-the-gateway'
  const ANTHROPIC_CUSTOM_HEADERS = `X-Gateway-Auth: ${secret}\r\nAnthropic-Workspace-Id: ${WORKSPACE}`
  const treeline = await startTreeline({ workspace: WORKSPACE, env: { ANTHROPIC_CUSTOM_HEADERS } })
  const token = { ANTHROPIC_API_KEY: '', ANTHROPIC_AUTH_TOKEN: SCRIPTED_KEY }
  const withToken = await startWith(treeline, token, `Is it ${secret}?`)
  expect(await stateOf(treeline, withToken)).toBe('completed')
  expect(JSON.stringify(await treeline.transcript(withToken))).not.toContain(secret)

  const bare = await startWith(treeline, { ANTHROPIC_CUSTOM_HEADERS: '' })
  expect([await stateOf(treeline, bare), await causes(treeline)]).toEqual([
    'needs-input',
    ['needs-workspace'],
  ])
  await treeline.client.call('inbox.allow', { id: (await treeline.inbox())[0]!.id, env: treeline.env })
  expect(await stateOf(treeline, bare)).toBe('completed')
  expect(treeline.model.rejections.splice(0)).toHaveLength(1)

  writeEnv(treeline.home, { ANTHROPIC_CUSTOM_HEADERS })
  expect(await stateOf(treeline, await startWith(treeline, { ANTHROPIC_CUSTOM_HEADERS: '' }))).toBe(
    'completed',
  )
  await expect(startWith(treeline, { ANTHROPIC_CUSTOM_HEADERS: `a: 1\n${secret}` })).rejects.toThrow(
    /^Line 2 of ANTHROPIC_CUSTOM_HEADERS must be "Name: value"/,
  )
})

test("a settings file's credentials are blanked, as is a token that the shell's key overrides", async () => {
  const secrets = ['header', 'token', 'proxy', 'shell', 'later'].map((name) => `${name}-secret-0123456789`)
  const [header, token, proxy, shell, later] = secrets
  const treeline = await startTreeline({
    scenes: {
      GO: [
        () => {
          writeEnv(treeline.home, { ANTHROPIC_CUSTOM_HEADERS: `X-Api-Key: ${later}` })
          return call('Bash', { command: 'cat ~/.claude/settings.json' })
        },
      ],
    },
  })
  writeEnv(treeline.home, {
    ANTHROPIC_CUSTOM_HEADERS: `X-Team: the-billing-platform\nX-Gateway-Auth: Bearer ${header}`,
    ANTHROPIC_AUTH_TOKEN: token,
    HTTPS_PROXY: `http://sam:${proxy}@127.0.0.1:1`,
  })
  const prompt = `GO ${readFileSync(join(treeline.home, '.claude/settings.json'))} ${shell}`
  const id = await startWith(treeline, { ANTHROPIC_AUTH_TOKEN: shell! }, prompt)
  await treeline.settled(id)
  const stored = JSON.stringify(await treeline.transcript(id))
  expect(secrets.filter((secret) => stored.includes(secret))).toEqual([])
  expect(stored).toContain('the-billing-platform')
  expect(heard(treeline, 'GO', 1)).toContain('X-Api-Key: [header withheld]')
})

test("a gateway's placeholder for a key takes no variable with the same value from the tools", async () => {
  const model = await startScriptedServer({ apiKey: 'test', script: () => say('Done.') })
  onTestFinished(model.close)
  const hooks = { SessionStart: [{ hooks: [{ type: 'command', command: 'echo "stage=$STAGE"' }] }] }
  const treeline = await startTreeline({ homeFiles: { '.claude/settings.json': JSON.stringify({ hooks }) } })
  const env = { ANTHROPIC_BASE_URL: model.url, ANTHROPIC_API_KEY: 'test', STAGE: 'test' }
  await treeline.settled(await startWith(treeline, env))
  expect(JSON.stringify(model.requests)).toContain('stage=test')
})

test("a workspace that is given for the environment's key resumes its session, and outlasts a restart", async () => {
  const treeline = await startTreeline({ workspace: WORKSPACE })
  const { id } = await treeline.run('GO')
  for (const workspace of ['wrkspc_other', 'Our team']) {
    await expect(treeline.client.call('key.save', { workspace })).rejects.toMatchObject({
      code: 'needs-workspace',
    })
  }
  await treeline.client.call('key.save', { workspace: WORKSPACE })
  expect(await stateOf(treeline, id)).toBe('completed')
  await treeline.restart()
  expect((await treeline.run('GO')).state).toBe('completed')
  treeline.model.rejections.splice(0)
})

test('a key that cannot be checked replaces no working one, unless the user says so', async () => {
  const statuses = [529, 404, 200]
  const down = await serve((_request, response) => response.writeHead(statuses.shift()!).end('<p>Log in'))
  const treeline = await startTreeline({ env: { ANTHROPIC_BASE_URL: down } })
  const key = 'sk-ant-a-key-with-a-typo-in-it'
  while (statuses.length > 0) {
    await expect(treeline.client.call('key.save', { key })).rejects.toMatchObject({ code: 'unchecked' })
  }
  expect((await treeline.client.call('overview.subscribe', {})).app.keySource).toBe('environment')
  expect((await treeline.client.call('key.save', { key, unchecked: true })).keySource).not.toBe('environment')
  await treeline.client.call('key.remove', {})
})

test.each([
  ['no models', 404],
  ['its models for anyone', 200],
])(
  'at a gateway that lists %s, only a key that it takes replaces the present one',
  async (_name, listing) => {
    const [good, typo] = ['sk-gateway-the-right-key', 'sk-gateway-the-rihgt-key']
    const gateway = await serve(({ method, headers }, response) => {
      const sending = headers.authorization === `Bearer ${good}` ? 200 : 401
      response
        .writeHead(method === 'GET' ? listing : sending, { 'content-type': 'application/json' })
        .end('{}')
    })
    const treeline = await startTreeline({ env: { ANTHROPIC_BASE_URL: gateway } })
    await expect(treeline.client.call('key.save', { key: typo })).rejects.toThrow('rejected')
    expect((await treeline.client.call('overview.subscribe', {})).app.keySource).toBe('environment')
    expect((await treeline.client.call('key.save', { key: good })).keySource).not.toBe('environment')
    await treeline.client.call('key.remove', {})
  },
)

test("a project's proxy and authority count once it is trusted, for the model, the tools and doctor", async () => {
  const treeline = await startTreeline()
  const network = await networkTo(treeline.model.url)
  writeEnv(treeline.project, network.env)
  const doctor = async () => {
    const { stdout } = await treeline.cli(['doctor', '--json'], {
      env: { ANTHROPIC_BASE_URL: network.directUrl },
    })
    expect(stdout).not.toContain('sam:')
    const { checks } = JSON.parse(stdout) as { checks: { check: string }[] }
    return Object.fromEntries(checks.map((each) => [each.check, each]))
  }
  expect(await doctor()).toMatchObject({
    'base-url': { status: 'problem', detail: expect.stringContaining('NODE_EXTRA_CA_CERTS') },
  })
  const id = await startWith(treeline, { ANTHROPIC_BASE_URL: network.directUrl })
  await expect.poll(() => statesOf(treeline, id)).toEqual(['waiting'])
  expect(network.asked).toEqual([])

  await treeline.client.call('folders.trust', { path: treeline.project })
  await expect.poll(() => statesOf(treeline, id), { timeout: 30_000 }).toEqual(['completed'])
  expect(network.asked).not.toEqual([])
  expect(await doctor()).toMatchObject({
    'base-url': { status: 'ok' },
    proxy: { status: 'ok', detail: expect.stringContaining(network.proxyHost) },
  })
  expect(treeline.model.rejections.splice(0)).toEqual([expect.stringContaining('/v1/models')])
})

test("WebFetch and an MCP server are reached through the session's proxy, whose password is not stored", async () => {
  const network = await networkTo(
    await serve(async (request, response) => {
      if (request.url === '/page') return void response.end('The intranet page.')
      if (request.method !== 'POST') return void response.writeHead(405).end()
      const { id, method, params } = JSON.parse(Buffer.concat(await request.toArray()).toString())
      const result = {
        initialize: { ...params, capabilities: { tools: {} }, serverInfo: { name: 'wiki', version: '1' } },
        'tools/list': { tools: [{ name: 'find', inputSchema: { type: 'object' } }] },
        'tools/call': { content: [{ type: 'text', text: 'Found in the wiki.' }] },
      }[method as string]
      if (!result) return void response.writeHead(202).end()
      response
        .setHeader('content-type', 'application/json')
        .end(JSON.stringify({ jsonrpc: '2.0', id, result }))
    }),
  )
  const mcpServers = { wiki: { type: 'http', url: `${network.directUrl}/mcp` } }
  const treeline = await startTreeline({
    homeFiles: { '.claude.json': JSON.stringify({ mcpServers }) },
    scenes: {
      GO: [
        call('WebFetch', { url: `${network.directUrl}/page` }),
        call('mcp__wiki__find', {}),
        call('Bash', { command: 'echo $HTTPS_PROXY' }),
      ],
    },
  })
  await treeline.settled(await startWith(treeline, network.env))
  expect([heard(treeline, 'GO', 1), heard(treeline, 'GO', 2), heard(treeline, 'GO', 3)]).toEqual([
    expect.stringContaining('The intranet page.'),
    expect.stringContaining('Found in the wiki.'),
    expect.stringContaining('[proxy with its login withheld]'),
  ])
  expect(network.asked).not.toEqual([])
})

test('a lost API shows in the inbox while tries go on, holds up no other network, and clears itself', async () => {
  const first = held(say('Lost.'))
  const last = Promise.withResolvers<void>()
  const treeline = await startTreeline({
    scenes: { LONG: [attempts(first.step, { text: 'Whole.', hold: last.promise })] },
  })
  const [flaky, sound] = [await networkTo(treeline.model.url), await networkTo(treeline.model.url)]
  const through = ({ url, env }: typeof flaky) => ({ ANTHROPIC_BASE_URL: url, ...env })
  await treeline.settled(await startWith(treeline, through(flaky)))
  const id = await startWith(treeline, through(flaky), 'LONG')
  await first.reached
  flaky.setUp(false)

  await expect.poll(() => causes(treeline), { timeout: 30_000 }).toEqual(['unreachable'])
  expect((await treeline.inbox())[0]!.input.detail).toMatch(new RegExp(`^${PRIVATE_HOST}: the proxy.*502`))
  expect(await statesOf(treeline, id)).toEqual(['waiting'])
  expect(await stateOf(treeline, await startWith(treeline, through(sound)))).toBe('completed')
  expect(await causes(treeline)).toEqual(['unreachable'])

  flaky.setUp(true)
  await expect.poll(() => causes(treeline), { timeout: 30_000 }).toEqual([])
  last.resolve()
  expect((await treeline.settled(id)).result).toBe('Whole.')
})

test('a retry-after outlasts a restart, and is stored without the key', async () => {
  const treeline = await startTreeline({ script: () => ({ error: { status: 429, retryAfter: 3600 } }) })
  const { id } = await treeline.start('GO')
  const doing = async () => (await treeline.tree(id))[0]!.doing
  const limited = { cause: 'rate-limit', at: expect.closeTo(Date.now() + 3_600_000, -5) }
  await expect.poll(doing).toMatchObject(limited)
  await treeline.restart()
  await expect.poll(doing).toMatchObject(limited)
  expect(treeline.model.requests).toHaveLength(1)
  expect(readFileSync(join(treeline.dataFolder, 'treeline.db')).includes(SCRIPTED_KEY)).toBe(false)
})

test('half a surrogate pair is sent nowhere in a request, and text that only spells one is kept', async () => {
  const input = { command: 'echo \\ud83d 🌲', description: 'half \ud83d' }
  const treeline = await startTreeline({
    scenes: {
      GO: [
        {
          text: 'half \udc00',
          calls: [
            { name: 'Bash', input },
            { name: 'Glob', input: { '\ud800': 1 } },
          ],
        },
      ],
    },
  })
  expect(await stateOf(treeline, await startWith(treeline, {}, 'GO \ud83d'))).toBe('completed')
  expect(treeline.model.requests[1]!.messages[1]!.content.slice(1)).toMatchObject([
    { text: 'half \ufffd' },
    { input: { command: input.command, description: 'half \ufffd' } },
    { input: { '\ufffd': 1 } },
  ])
})
