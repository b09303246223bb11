import { once } from 'node:events'
import { readdir, readFile, rm, stat, writeFile } from 'node:fs/promises'
import { get } from 'node:http'
import { join } from 'node:path'
import { describe, expect, test } from 'vitest'
import { WebSocket } from 'ws'
import type { Change } from '#shared/protocol'
import { heard, resultsOf, spawn } from '#testing/probes'
import { serve } from '#testing/tool-bench'
import { spawnTreeline, startTreeline } from '#testing/vitest'
import { SCRIPTED_KEY } from '../../electron/demo/sandbox'
import { call, calls, say } from '../../electron/demo/script'

function socketStatus(url: string, headers: Record<string, string>): Promise<number | undefined> {
  const socket = new WebSocket(url.replace('http:', 'ws:').replace('/?', '/rpc?'), { headers })
  return new Promise((resolve) => {
    socket.on('unexpected-response', (_request, response) => resolve(response.statusCode))
    socket.on('open', () => resolve(101))
    socket.on('error', () => {})
  }).finally(() => socket.terminate()) as Promise<number | undefined>
}

function pageStatus(url: string, headers: Record<string, string>): Promise<number | undefined> {
  return new Promise((resolve) => get(url, { headers }, (response) => resolve(response.resume().statusCode)))
}

describe('access', () => {
  test('needs the token, this host and this origin', async () => {
    const { url, dataFolder } = await startTreeline()
    const { origin } = new URL(url)
    expect(await socketStatus(url, {})).toBe(101)
    expect(await socketStatus(url, { origin })).toBe(101)
    for (const status of [socketStatus, pageStatus]) {
      expect(await status(`${origin}/?`, {})).toBe(401)
      expect(await status(`${url}x`, {})).toBe(401)
      expect(await status(url, { origin: 'http://127.0.0.1:1' })).toBe(403)
      expect(await status(url, { origin: 'null' })).toBe(403)
      expect(await status(url, { host: 'rebound.example' })).toBe(403)
    }
    for (const file of ['supervisor.json', 'treeline.db'])
      expect((await stat(join(dataFolder, file))).mode & 0o777).toBe(0o600)
  })

  test('a frame that makes no sense gets an error, and the connection goes on', async () => {
    const { url } = await startTreeline()
    const socket = new WebSocket(url.replace('http:', 'ws:').replace('/?', '/rpc?'))
    await once(socket, 'open')
    const answer = async (frame: string) => {
      socket.send(frame)
      return JSON.parse(String((await once(socket, 'message'))[0]))
    }
    expect(await answer('{')).toMatchObject({ id: null, error: { code: 'invalid' } })
    expect(await answer('{"id":"1","method":"constructor"}')).toMatchObject({
      id: '1',
      error: { code: 'invalid' },
    })
    expect(await answer('{"id":"2","method":"sessions.tree","params":{"id":7}}')).toMatchObject({
      error: { message: expect.stringMatching(/^id: /) },
    })
    expect(await answer('{"id":"3","method":"inbox.list"}')).toEqual({ id: '3', result: [] })
    socket.close()
  })
})

test('a command sent again under its id acts once, even across a restart', async () => {
  const treeline = await spawnTreeline()
  const create = () =>
    treeline.client.call(
      'sessions.create',
      { sessions: [{ cwd: treeline.project, prompt: 'GO' }], env: treeline.env },
      'same',
    )
  const first = await create()
  await treeline.restart({ kill: true })
  expect(await create()).toEqual(first)
  expect(await treeline.client.call('sessions.list', {})).toHaveLength(1)
})

test('a snapshot and its numbered changes add up to the next snapshot', async () => {
  const treeline = await startTreeline({
    scenes: {
      LEAD: [calls(spawn('CHILD', { run_in_background: true }), spawn('OTHER'))],
      CHILD: [call('Bash', { command: 'touch a' })],
    },
  })
  const changes: Change[] = []
  treeline.client.on('change', (change) => changes.push(change))
  const start = await treeline.client.call('overview.subscribe', {})
  await treeline.run('LEAD')
  const end = await treeline.client.call('overview.subscribe', {})

  expect(changes.map(({ seq }) => seq)).toEqual(changes.map((_change, index) => start.seq + index + 1))
  for (const key of ['sessions', 'agents', 'items'] as const) {
    const byId = (list: { id: string }[]) => Object.fromEntries(list.map((each) => [each.id, each]))
    expect(byId(changes.flatMap<{ id: string }>((change) => change[key]))).toEqual(byId(end[key]))
    expect(end[key]).not.toEqual([])
  }
})

describe('bad input', () => {
  test.each([
    [{ prompt: ' \n\u3000' }, /prompt is empty/],
    [{ prompt: 'x'.repeat(1_000_001) }, /over the limit/],
    [{ cwd: '/no/such/folder' }, /\/no\/such\/folder does not exist/],
    [{ addDirs: ['/no/such/extra'] }, /extra does not exist/],
    [{ model: 'gpt-9' }, /Unknown model "gpt-9"/],
    [{ model: 'constructor' }, /Unknown model/],
    [{ agent: 'wizard' }, /no agent named "wizard"/],
    [{ agents: { half: { prompt: 'No description.' } } }, /--agents.*description/],
  ])('is refused by name, and no session of its batch starts (%#)', async (fault, message) => {
    const { client, project, env } = await startTreeline()
    const good = { cwd: project, prompt: 'GO' }
    await expect(
      client.call('sessions.create', { sessions: [good, { ...good, ...fault }], env }),
    ).rejects.toThrow(message)
    expect(await client.call('sessions.list', {})).toEqual([])
  })

  test('no key says how to give one', async () => {
    const treeline = await startTreeline({ key: false })
    await expect(treeline.start('GO')).rejects.toMatchObject({
      code: 'no-key',
      message: expect.stringContaining('ANTHROPIC_API_KEY'),
    })
  })

  test.each([
    [{ ANTHROPIC_BASE_URL: 'localhost:4000' }, /whole address/],
    [{ ANTHROPIC_API_KEY: '“sk-ant-pasted”' }, /no spaces or special letters/],
  ])('%j is refused at once', async (fault, message) => {
    const treeline = await startTreeline()
    Object.assign(treeline.env, fault)
    await expect(treeline.start('GO')).rejects.toThrow(message)
  })

  test('a base URL that answers with a web page fails at once', async () => {
    const treeline = await startTreeline({
      env: { ANTHROPIC_BASE_URL: await serve((_request, response) => response.end('<html>Sign in')) },
    })
    expect(await treeline.run('GO')).toMatchObject({
      state: 'failed',
      result: expect.stringContaining('not from a Messages API'),
    })
  })

  test('an id may be any unique prefix, and is never a pattern', async () => {
    const treeline = await startTreeline()
    const { id, leadId } = await treeline.run('GO')
    expect((await treeline.client.call('agents.get', { id: id.slice(0, 8).toUpperCase() })).id).toBe(leadId)
    for (const wrong of ['%', '_', 'zz'])
      await expect(treeline.tree(wrong)).rejects.toMatchObject({ code: 'not-found' })
  })

  test('a folder that has gone since fails the resumed session by name', async () => {
    const treeline = await startTreeline()
    const { id } = await treeline.run('GO')
    await rm(treeline.project, { recursive: true })
    await treeline.client.call('agents.send', { id, text: 'More' })
    expect(await treeline.settled(id)).toMatchObject({
      state: 'failed',
      result: `The folder ${treeline.project} does not exist.`,
    })
  })

  test("Treeline's settings may have a byte-order mark and CRLF, and a wrong value is named", async () => {
    const treeline = await startTreeline()
    const path = join(treeline.dataFolder, 'settings.json')
    await writeFile(
      path,
      '\ufeff{\r\n"models": {"claude-sonnet-5-6": {"price": {"input":0,"output":0,"cacheWrite":0,"cacheRead":0}}}\r\n}\r\n',
    )
    expect((await treeline.run('GO')).usage.costUsd).toBe(0)
    await writeFile(path, '{"maxConcurrentRequests": 0}')
    await expect(treeline.start('GO')).rejects.toThrow(/settings\.json.*maxConcurrentRequests/)
    await writeFile(path, '{"dailyBudgetUSD": 5, "max_workers": 1, "theme": "dark"}')
    await expect(treeline.start('GO')).rejects.toThrow(
      /dailyBudgetUSD: Write it as dailyBudgetUsd; max_workers: Write it as maxWorkers\.$/,
    )
  })
})

describe("a session's environment", () => {
  const printEnv = call('Bash', { command: 'env' })

  test("is its client's less the key, and only what is no secret is stored", async () => {
    const treeline = await startTreeline({ scenes: { GO: [printEnv, say('One.'), printEnv], QUIET: [] } })
    const key = treeline.env.ANTHROPIC_API_KEY!
    const env = {
      ...treeline.env,
      MINE: 'client-only',
      COPY: key,
      CLAUDE_CODE_SWITCH: 'on',
      CLAUDE_CODE_OAUTH_TOKEN: 'hush',
    }
    const sessions = [{ cwd: treeline.project, prompt: 'GO', permissionMode: 'bypassPermissions' as const }]
    const { id } = (await treeline.client.call('sessions.create', { sessions, env }))[0]!
    await treeline.settled(id)
    expect(heard(treeline, 'GO')).toContain('MINE=client-only')
    expect(heard(treeline, 'GO')).not.toMatch(/ANTHROPIC_API_KEY|COPY=/)

    await treeline.restart()
    await treeline.client.call('agents.send', { id, text: 'Again' })
    await treeline.settled(id)
    const [pause] = await treeline.inbox()
    expect(pause!.input.names).toEqual(['CLAUDE_CODE_OAUTH_TOKEN', 'MINE'])
    await treeline.client.call('inbox.allow', { id: pause!.id })
    await treeline.settled(id)
    expect(heard(treeline, 'GO')).toContain('CLAUDE_CODE_SWITCH=on')
    expect(heard(treeline, 'GO')).not.toMatch(/client-only|hush|ANTHROPIC_API_KEY/)
  })

  test("is the login shell's when the window starts it", async () => {
    const profile = 'export FROM_PROFILE=yes\n'
    const treeline = await startTreeline({
      homeFiles: { '.bash_profile': profile },
      scenes: { GO: [printEnv] },
    })
    const sessions = [{ cwd: treeline.project, prompt: 'GO', permissionMode: 'bypassPermissions' as const }]
    await treeline.settled((await treeline.client.call('sessions.create', { sessions }))[0]!.id)
    expect(heard(treeline, 'GO')).toContain('FROM_PROFILE=yes')
    expect(heard(treeline, 'GO')).not.toContain('ANTHROPIC_API_KEY')
  })
})

test('the key reaches no file of the data folder, wherever it turns up', async () => {
  const key = SCRIPTED_KEY
  const edit = call('Edit', { file_path: 'leak.txt', old_string: 'old', new_string: 'new' })
  const treeline = await startTreeline({
    files: { 'leak.txt': `key=${key}\nold\n` },
    scenes: {
      GO: [{ ...call('Read', { file_path: 'leak.txt' }), text: key }, edit],
      ECHO: [{ error: { status: 401, message: key } }],
    },
  })
  await treeline.run(`GO with ${key}`)
  await treeline.run('ECHO')
  expect(heard(treeline, 'GO')).toContain('key=[API key withheld]')
  expect(await treeline.inbox()).toMatchObject([
    { diff: expect.stringContaining('withheld') },
    { reason: expect.stringContaining('withheld') },
  ])
  const files = (await readdir(treeline.dataFolder, { recursive: true, withFileTypes: true })).filter(
    // The copy of the build has the demo in it, whose key this is.
    (entry) => entry.isFile() && !entry.parentPath.startsWith(join(treeline.dataFolder, 'builds')),
  )
  expect(files.map(({ name }) => name)).toContain('treeline.db')
  for (const file of files)
    expect((await readFile(join(file.parentPath, file.name))).includes(key)).toBe(false)
})

test('a key that a client holds for another base URL is not sent to this one', async () => {
  const treeline = await startTreeline()
  const { id } = await treeline.run('GO')
  const env = { ANTHROPIC_API_KEY: 'sk-for-another-host', ANTHROPIC_BASE_URL: 'http://127.0.0.1:1' }
  await treeline.client.call('agents.send', { id, text: 'More', env })
  expect([(await treeline.settled(id)).state, treeline.model.requests.length]).toEqual(['completed', 2])
})

test('file tools cannot touch the data folder in any mode', async () => {
  const inData = (name: string) => join(treeline.dataFolder, name)
  const treeline = await startTreeline({
    scenes: {
      GO: [
        () =>
          calls(
            ['Read', { file_path: inData('supervisor.json') }],
            ['Write', { file_path: inData('settings.json'), content: '{}' }],
            ['Grep', { pattern: 'token', path: treeline.root }],
          ),
      ],
    },
  })
  const { id } = await treeline.run('GO', { permissionMode: 'bypassPermissions' })
  expect((await resultsOf(treeline, id)).map(([status]) => status)).toEqual(['denied', 'denied', 'ok'])
  expect((await resultsOf(treeline, id))[2]![1]).not.toContain('supervisor.json')
})
