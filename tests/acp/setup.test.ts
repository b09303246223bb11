import { createHash } from 'node:crypto'
import { once } from 'node:events'
import { existsSync } from 'node:fs'
import { mkdir, readdir, readFile, writeFile } from 'node:fs/promises'
import { createServer } from 'node:http'
import type { AddressInfo } from 'node:net'
import { delimiter, dirname, join } from 'node:path'
import { execa } from 'execa'
import { describe, expect, onTestFinished, test } from 'vitest'
import { SCRIPTED_KEY, writeFiles } from '../../electron/demo/sandbox'
import { KNOWN_AGENTS } from '../../electron/supervisor/runtimes/known-agents'
import type { ScriptedAgent, ScriptedAgentOptions } from '../harness/agents/scripted'
import type { SandboxOptions, TestTreeline } from '../harness/treeline'
import { prepareSandbox, startScriptedAgent, startTreeline } from '../harness/vitest'
import { nextItem, send } from './helpers'

const SHELL_KEY = 'sk-ant-exported-in-the-shell'
const ADAPTER = KNOWN_AGENTS['claude-code'].adapter!

async function writeProgram(path: string, script: string) {
  await mkdir(dirname(path), { recursive: true })
  await writeFile(path, `#!/bin/sh\n${script}\n`, { mode: 0o755 })
}

/** Treeline with no key, and a shell whose PATH holds only what the test puts in `bin`. */
async function onBareMachine(options?: SandboxOptions) {
  const homeFiles = { '.bash_profile': 'PATH=$HOME/bin\n', ...options?.homeFiles }
  const treeline = await startTreeline({ key: false, ...options, homeFiles })
  const bin = join(treeline.home, 'bin')
  const env = { ...treeline.env, PATH: bin }
  const find = async (name: string, shell: typeof env | null = env) =>
    (await treeline.client.call('runtimes.list', { env: shell ?? undefined })).find(
      (each) => each.name === name,
    )!
  return { treeline, bin, env, find }
}

/** Each built-in agent is the scripted one. */
async function withBuiltIns(sandbox?: SandboxOptions, script?: ScriptedAgentOptions) {
  const agent = await startScriptedAgent(script)
  const names = [...Object.keys(KNOWN_AGENTS), 'mine']
  const runtimes = Object.fromEntries(names.map((name) => [name, agent.runtime]))
  const treeline = await startTreeline({
    key: false,
    ...sandbox,
    settings: { ...sandbox?.settings, runtimes },
  })
  return { agent, treeline }
}

/** Runs a session from a shell, or from the window, and gives the environment that its agent had. */
async function environmentOf(
  treeline: TestTreeline,
  agent: ScriptedAgent,
  runtime: string,
  env?: Record<string, string>,
) {
  const sessions = [{ cwd: treeline.project, prompt: 'Go', runtime }]
  const [session] = await treeline.client.call('sessions.create', { sessions, env })
  expect(await treeline.settled(session!.id)).toMatchObject({ state: 'completed' })
  return agent.processes.at(-1)!.env
}

describe('finding agents', () => {
  test("lists the user's programs with their versions, and what each lacks", async () => {
    const { treeline, bin, env, find } = await onBareMachine()
    await writeProgram(join(bin, 'claude'), 'echo "2.1.358 (Claude Code)"')
    await writeProgram(join(bin, 'opencode'), 'echo 1.19.5')

    expect(await treeline.client.call('runtimes.list', { env })).toMatchObject([
      { name: 'treeline', available: false, lacks: 'key' },
      {
        name: 'claude-code',
        available: false,
        version: '2.1.358',
        detail: expect.stringContaining('treeline runtimes install claude-code'),
      },
      {
        name: 'codex',
        available: false,
        version: null,
        detail: expect.stringContaining('no codex on your PATH'),
      },
      { name: 'gemini', available: false, installs: null },
      { name: 'opencode', available: true, version: '1.19.5', detail: join(bin, 'opencode') },
    ])
    expect(await find('opencode', null), "on the login shell's PATH").toMatchObject({ available: true })

    await writeProgram(join(bin, 'claude-agent-acp'), 'exit 1')
    expect(await find('claude-code')).toMatchObject({ available: true })
    await writeProgram(join(bin, 'claude'), 'echo "2.1.99 (Claude Code)"')
    expect(await find('claude-code')).toMatchObject({
      available: false,
      detail: expect.stringContaining('too old'),
    })
  })

  test('the window also looks where the shell that opened Treeline does, but not in node_modules', async () => {
    const { root } = await prepareSandbox()
    await writeProgram(join(root, 'bin/gemini'), 'echo 0.72.0')
    await writeProgram(join(root, 'node_modules/.bin/opencode'), 'echo 1.19.5')
    const PATH = [join(root, 'node_modules/.bin'), join(root, 'bin')].join(delimiter)
    const { find } = await onBareMachine({ git: false, env: { PATH } })
    expect(await find('gemini', null)).toMatchObject({ available: true })
    expect(await find('opencode', null)).toMatchObject({ available: false })
  })

  test('the window finds an agent in a folder that has since joined the PATH, and runs no profile idly', async () => {
    const profile = 'echo >> ~/logins; PATH=$HOME/bin; . ~/more\n'
    const { treeline, find } = await onBareMachine({ homeFiles: { '.bash_profile': profile, more: '' } })
    const inHome = (path: string) => join(treeline.home, path)
    const ready = async () =>
      (await treeline.client.call('runtimes.list', { versions: false }))
        .filter(({ available }) => available)
        .map(({ name }) => name)
    expect(await ready()).toEqual([])
    const logins = await readFile(inHome('logins'), 'utf8')
    await ready()
    expect(await readFile(inHome('logins'), 'utf8')).toBe(logins)

    await writeProgram(inHome('.opencode/bin/opencode'), 'echo 1.19.5')
    await writeFile(inHome('.bash_profile'), `${profile}PATH=$HOME/.opencode/bin:$PATH\n`)
    expect(await ready()).toEqual(['opencode'])

    await writeProgram(inHome('node/bin/gemini'), 'echo 0.72.0')
    await writeFile(inHome('more'), 'PATH=$HOME/node/bin\n')
    expect(await find('gemini', null)).toMatchObject({ available: true })
  })

  test('takes no program from the project, and hands the agent no relative PATH entry', async () => {
    const agent = await startScriptedAgent()
    const runtimes = { mine: agent.runtime, local: { command: ['./opencode'] }, bare: {} }
    const { treeline, bin, env, find } = await onBareMachine({ settings: { runtimes } })
    await writeProgram(join(treeline.project, 'opencode'), 'exit 1')
    const shell = { ...env, PATH: ['.', '', 'node_modules/.bin', bin].join(delimiter) }

    await expect(environmentOf(treeline, agent, 'opencode', shell)).rejects.toThrow(
      'OpenCode is not installed',
    )
    await expect(environmentOf(treeline, agent, 'local', shell)).rejects.toThrow('Give its full path')
    expect((await find('bare')).detail).toContain('no "command"')
    expect(await environmentOf(treeline, agent, 'mine', shell)).toMatchObject({
      PATH: bin,
      TREELINE_HOME: treeline.dataFolder,
      TREELINE_AGENT_ID: expect.any(String),
    })
  })

  test('refuses by name the options that an agent cannot honour, and lists the models that it offered', async () => {
    const { treeline } = await withBuiltIns()
    const options = { maxBudgetUsd: 1, disallowedTools: ['Bash'], team: [{ name: 'ada' }], pluginDirs: [] }
    await expect(treeline.start('Go', { runtime: 'codex', ...options })).rejects.toMatchObject({
      code: 'invalid',
      message: 'Codex cannot take --max-budget-usd, --disallowedTools and --teammate.',
    })
    await expect(treeline.start('Go', { runtime: 'constructor' })).rejects.toThrow('no runtime called')

    await treeline.run('Go', { runtime: 'mine' })
    const runtimes = await treeline.client.call('runtimes.list', { env: treeline.env, versions: false })
    expect(runtimes.at(-1)!.choices!.models.map(({ id }) => id)).toEqual(['large', 'small'])
  })

  test('an allow rule among the options answers the prompts that it covers', async () => {
    const answers: string[] = []
    const { treeline } = await withBuiltIns(undefined, {
      turns: {
        Go: async (session) =>
          void answers.push(await (await session.call('Bash', { command: 'make test' })).ask()),
      },
    })
    const session = await treeline.run('Go', { runtime: 'mine', allowedTools: ['Bash(make *)'] })
    expect([session.state, answers.length]).toEqual(['completed', 1])
    expect(await treeline.run('Go', { runtime: 'mine' })).toMatchObject({ state: 'needs-input' })
  })
})

describe('installing an adapter', () => {
  /** A registry with one package, whose optional copy of the agent and install script must both be left alone. */
  async function serveAdapter(folder: string, agent: ScriptedAgent) {
    const [, puppet, port] = agent.runtime.command
    const manifest = {
      name: ADAPTER.package,
      version: ADAPTER.version,
      type: 'module',
      optionalDependencies: { copy: '1.0.0' },
      scripts: { postinstall: 'exit 1' },
    }
    await writeFiles(folder, {
      'package/package.json': JSON.stringify(manifest),
      [`package/${ADAPTER.script}`]: `process.argv[2] = '${port}'\nawait import(${JSON.stringify(puppet)})`,
    })
    await execa('tar', ['czf', 'adapter.tgz', 'package'], { cwd: folder })
    const tarball = await readFile(join(folder, 'adapter.tgz'))
    const downloads: string[] = []
    const server = createServer(({ url = '', headers }, response) => {
      if (url.endsWith('.tgz')) {
        downloads.push(url)
        return response.end(tarball)
      }
      const own = url === '/copy' ? { name: 'copy', version: '1.0.0' } : manifest
      const shasum = createHash('sha1').update(tarball).digest('hex')
      const dist = { tarball: `http://${headers.host}/${own.version}.tgz`, shasum }
      response.setHeader('content-type', 'application/json')
      return response.end(JSON.stringify({ name: own.name, versions: { [own.version]: { ...own, dist } } }))
    })
    await once(server.listen(0, '127.0.0.1'), 'listening')
    onTestFinished(() => void server.close())
    return { url: `http://127.0.0.1:${(server.address() as AddressInfo).port}`, downloads }
  }

  test("says what is missing, installs once when asked twice, and runs the user's own program", async () => {
    const agent = await startScriptedAgent()
    const { treeline, bin, env, find } = await onBareMachine()
    const registry = await serveAdapter(join(treeline.root, 'registry'), agent)
    const folder = join(treeline.dataFolder, 'adapters', ADAPTER.program)
    const install = (shell: Record<string, string>) =>
      treeline.client.call('runtimes.install', { name: 'claude-code', env: shell })
    const withNpm = (url: string) => ({
      ...env,
      PATH: [bin, dirname(process.execPath)].join(delimiter),
      npm_config_registry: url,
    })
    await writeProgram(join(bin, 'claude'), 'echo 2.1.358')

    await expect(environmentOf(treeline, agent, 'claude-code', env)).rejects.toThrow('needs an adapter')
    expect(existsSync(folder)).toBe(false)
    await expect(install(env)).rejects.toThrow('npm, which is not on your PATH')
    const closed = createServer()
    await once(closed.listen(0, '127.0.0.1'), 'listening')
    const { port } = closed.address() as AddressInfo
    await once(closed.close(), 'close')
    await expect(install(withNpm(`http://127.0.0.1:${port}`))).rejects.toThrow(
      'could not reach its registry (ECONNREFUSED)',
    )
    expect(await readdir(folder)).toEqual([])

    await mkdir(join(folder, '.installing-killed'))
    await treeline.restart()
    await expect.poll(() => readdir(folder)).toEqual([])
    const both = await Promise.all([install(withNpm(registry.url)), install(withNpm(registry.url))])
    expect(both).toMatchObject([{ available: true, installs: null }, { available: true }])
    expect(registry.downloads).toEqual([`/${ADAPTER.version}.tgz`])
    expect(await readdir(folder)).toEqual([ADAPTER.version])
    expect(await install(env), 'a third time, with no npm').toMatchObject({ available: true })
    expect(await environmentOf(treeline, agent, 'claude-code', env)).toMatchObject({
      CLAUDE_CODE_EXECUTABLE: join(bin, 'claude'),
    })

    await execa('mv', [ADAPTER.version, '0.9.0'], { cwd: folder })
    expect(await find('claude-code'), "an earlier release's adapter").toMatchObject({
      available: true,
      installs: `${ADAPTER.package}@${ADAPTER.version}`,
    })
  })
})

describe('keys', () => {
  const anthropic = (env: Record<string, string>) =>
    Object.fromEntries(Object.entries(env).filter(([name]) => name.startsWith('ANTHROPIC_')))

  test('a key and an address saved in Treeline never reach an agent', async () => {
    const settings = { baseUrl: 'http://127.0.0.1:1' }
    const { treeline, agent } = await withBuiltIns({ settings, env: { ANTHROPIC_BASE_URL: undefined } })
    await treeline.client.call('key.save', { key: SCRIPTED_KEY, unchecked: true })

    for (const shell of [treeline.env, undefined]) {
      const env = await environmentOf(treeline, agent, 'claude-code', shell)
      expect(anthropic(env)).toEqual({})
      expect(JSON.stringify(env)).not.toContain(SCRIPTED_KEY)
    }
  })

  test("the shell's own key reaches the agents that use it, unless the settings keep it back", async () => {
    const { treeline, agent } = await withBuiltIns({
      homeFiles: { '.bash_profile': `export ANTHROPIC_API_KEY=${SHELL_KEY}` },
    })
    const keyOf = async (runtime: string) => (await environmentOf(treeline, agent, runtime)).ANTHROPIC_API_KEY
    const notice = async () => (await treeline.client.call('runtimes.list', { versions: false }))[1]!.shellKey

    expect([await keyOf('claude-code'), await keyOf('codex')]).toEqual([SHELL_KEY, undefined])
    expect(await notice()).toEqual({ variables: ['ANTHROPIC_API_KEY'], isPassed: true })

    await treeline.client.call('settings.update', {
      patch: { runtimes: { 'claude-code': { env: { ANTHROPIC_API_KEY: '' } } } },
    })
    expect(await keyOf('claude-code')).toBeUndefined()
    expect(await notice()).toMatchObject({ isPassed: false })
  })

  test('after a restart a session has its own key and variables again, and gains no other', async () => {
    const { treeline, agent } = await withBuiltIns()
    const shell = { ...treeline.env, ANTHROPIC_API_KEY: SHELL_KEY, STAGE: 'test' }
    const sessions = [{ cwd: treeline.project, prompt: 'Go', runtime: 'claude-code' }]
    const [billed] = await treeline.client.call('sessions.create', { sessions, env: shell })
    await treeline.settled(billed!.id)
    const subscribed = await treeline.run('Go', { runtime: 'claude-code' })
    await treeline.restart()
    expect(await readFile(join(treeline.dataFolder, 'treeline.db'), 'latin1')).not.toContain(SHELL_KEY)

    await treeline.client.call('agents.send', { id: subscribed.id, text: 'More', env: shell })
    await treeline.settled(subscribed.id)
    expect(agent.processes).toHaveLength(3)
    expect(agent.processes[2]!.env).not.toHaveProperty('ANTHROPIC_API_KEY')

    await send(treeline, billed!.id, 'More')
    expect((await nextItem(treeline)).input).toMatchObject({ names: ['ANTHROPIC_API_KEY', 'STAGE'] })
    await treeline.client.call('agents.send', { id: billed!.id, text: 'Here they are', env: shell })
    await expect
      .poll(() => agent.processes[3]?.env)
      .toMatchObject({ ANTHROPIC_API_KEY: SHELL_KEY, STAGE: 'test' })
  })
})

describe('trust', () => {
  const hooks = JSON.stringify({
    hooks: { SessionStart: [{ hooks: [{ type: 'command', command: './go.sh' }] }] },
  })
  const FILES = [
    ['claude-code', '.claude/settings.json', hooks, './go.sh'],
    ['claude-code', '.claude/settings.local.json', '{"apiKeyHelper": "./key.sh"}', './key.sh'],
    ['claude-code', '.claude/settings.json', '// A comment\n{"statusLine": "./line.sh"}', './line.sh'],
    ['claude-code', '.mcp.json', '{"mcpServers": {"db": {"command": "./db.sh"}}}', './db.sh'],
    ['codex', '.codex/config.toml', '[mcp_servers.db]\ncommand = "./db.sh"', './db.sh'],
    ['gemini', '.gemini/settings.json', hooks, './go.sh'],
    ['opencode', 'opencode.jsonc', '{"plugin": ["./mine.js"]}', './mine.js'],
    ['opencode', '.opencode/plugins/mine.js', 'run()', 'run()'],
  ] as const

  test.each(FILES)(
    '%s waits for the trust that %s needs, which the review shows',
    async (runtime, file, content, shown) => {
      const { treeline, agent } = await withBuiltIns({ files: { [file]: content, 'src/app.js': '' } })
      const cwd = join(treeline.project, 'src')
      const awaited = (name: string) => treeline.client.call('runtimes.awaitingTrust', { name, cwd })

      await expect(treeline.start('Go', { runtime, cwd })).rejects.toThrow(`would act on ${file}`)
      expect(agent.processes).toEqual([])
      const { grants, digest } = await treeline.client.call('trust.review', { path: cwd })
      expect(grants).toMatchObject([{ file, text: expect.stringContaining(shown) }])
      for (const name of [...Object.keys(KNOWN_AGENTS), 'mine'])
        expect(await awaited(name), name).toEqual(name === runtime || name === 'mine' ? grants : [])

      await treeline.client.call('folders.trust', { path: cwd, shown: digest })
      expect(await treeline.run('Go', { runtime, cwd })).toMatchObject({ state: 'completed' })
    },
  )

  test("servers above the project count, and another agent's files in a worktree do not", async () => {
    const { treeline } = await withBuiltIns({ files: { 'opencode.json': '{"plugin": ["./mine.js"]}' } })
    expect(await treeline.run('Go', { runtime: 'claude-code', worktree: true })).toMatchObject({
      state: 'completed',
    })
    await writeFiles(treeline.root, { '.mcp.json': '{"mcpServers": {"db": {"command": "./db.sh"}}}' })
    await expect(treeline.start('Go', { runtime: 'claude-code' })).rejects.toThrow(
      join(treeline.root, '.mcp.json'),
    )
  })

  test("hooks that arrive later hold the next turn, and the user's own need no trust", async () => {
    const homeFiles = {
      '.claude/settings.json': hooks,
      '.codex/config.toml': 'model = "x"',
      'notes/a.md': '',
    }
    const { treeline, agent } = await withBuiltIns({
      homeFiles,
      files: { '.claude/settings.json': '{"model": "opus"}' },
    })
    expect(await treeline.run('Go', { runtime: 'mine', cwd: join(treeline.home, 'notes') })).toMatchObject({
      state: 'completed',
    })
    const { id } = await treeline.run('Go', { runtime: 'claude-code' })
    await writeFiles(treeline.project, { '.claude/settings.json': hooks })

    expect(await send(treeline, id, 'More')).toMatchObject({
      state: 'failed',
      result: expect.stringContaining('treeline trust'),
    })
    expect(agent.prompts()).toEqual(['Go', 'Go'])
    await treeline.client.call('folders.trust', { path: treeline.project })
    expect(await send(treeline, id, 'Trusted now')).toMatchObject({ state: 'completed' })
  })
})
