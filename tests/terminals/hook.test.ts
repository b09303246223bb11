import { existsSync } from 'node:fs'
import { lstat, readFile, rm, symlink, writeFile } from 'node:fs/promises'
import { join } from 'node:path'
import { expect, test } from 'vitest'
import { Client } from '#shared/client'
import { reply, toolResult, toolUse, user } from '#testing/claude-files'
import { standInForClaude } from '#testing/claude-process'
import { suggesting, terminalSession } from '#testing/terminal-hook'
import type { SandboxOptions, TestTreeline } from '#testing/treeline'
import { spawnTreeline, startTreeline } from '#testing/vitest'
import { HOOK_SCRIPT } from '../../electron/config/terminal-hook'
import { call } from '../../electron/demo/script'

const MAKE = { command: 'make' }

async function connected(options?: SandboxOptions, start = startTreeline) {
  const treeline = await start(options)
  await treeline.client.call('terminals.connect', { env: treeline.env })
  return { treeline, terminal: terminalSession(treeline) }
}

async function onlyItem(treeline: TestTreeline) {
  await expect.poll(() => treeline.inbox()).toHaveLength(1)
  return (await treeline.inbox())[0]!
}

test('connect and disconnect change only their own entry, through a link, and after the data has moved', async () => {
  const own = '\ufeff{"model":"opus",  "hooks": { },\r\n\t"env":{"GREETING":"안녕 \\u00e9"}}\r\n\r\n'
  const treeline = await startTreeline({
    homeFiles: { 'dotfiles/claude.json': own, '.claude/CLAUDE.md': '' },
  })
  const file = join(treeline.home, '.claude/settings.json')
  await symlink('../dotfiles/claude.json', file)
  const run = async (command: string) =>
    JSON.parse((await treeline.cli([command, 'claude-code', '--json'])).stdout)

  expect(await run('connect')).toEqual({ connected: true, file })
  const once = await readFile(file, 'utf8')
  expect(once).toContain(treeline.dataFolder)
  expect(once).not.toContain(new URL(treeline.url).searchParams.get('token'))
  expect(await treeline.client.call('archive.status', {})).toMatchObject({ watching: true })
  await run('connect')
  expect(await readFile(file, 'utf8')).toBe(once)

  await writeFile(file, once.replace(treeline.dataFolder, '/old/place'))
  await run('connect')
  expect(await readFile(file, 'utf8')).toBe(once)
  await writeFile(file, once.replace(treeline.dataFolder, '/old/place'))
  expect(await run('disconnect')).toEqual({ connected: false, file })
  expect(await readFile(file, 'utf8')).toBe(own)
  expect((await lstat(file)).isSymbolicLink()).toBe(true)
})

test('connect follows CLAUDE_CONFIG_DIR, and turns nothing on if the settings cannot be read', async () => {
  const { client, env, home } = await startTreeline({ homeFiles: { '.claude/settings.json': '{,}' } })
  await expect(client.call('terminals.connect', { env })).rejects.toThrow('line 1 is not valid JSON')
  expect(await client.call('archive.status', {})).toMatchObject({ watching: false })

  const elsewhere = { env: { ...env, CLAUDE_CONFIG_DIR: join(home, 'work') } }
  const { file } = await client.call('terminals.connect', elsewhere)
  expect([file, existsSync(file)]).toEqual([join(home, 'work/settings.json'), true])
  await client.call('terminals.disconnect', elsewhere)
  expect(existsSync(file)).toBe(false)
})

test('a prompt is on its subagent before any transcript is there, and the transcript then fills the tree in', async () => {
  const { treeline, terminal } = await connected()
  const decision = terminal.ask('Bash', MAKE, { agent_id: 'a1', agent_type: 'builder' })
  const item = await onlyItem(treeline)
  expect(await treeline.tree(item.sessionId)).toMatchObject([
    { kind: 'lead' },
    { id: item.agentId, type: 'builder', state: 'needs-input' },
  ])

  const task = { description: 'Build it', prompt: 'Build', subagent_type: 'builder' }
  await terminal.write([user('Build'), reply(toolUse('make', 'Bash', MAKE))], 'a1', { toolUseId: 'spawn' })
  await terminal.write([user('Ship the release'), reply(toolUse('spawn', 'Agent', task))])
  await expect
    .poll(() => treeline.tree(item.sessionId))
    .toMatchObject([
      { description: 'Ship the release' },
      { id: item.agentId, description: 'Build it', state: 'needs-input' },
    ])
  expect(await treeline.client.call('sessions.list', {})).toMatchObject([{ title: 'Ship the release' }])
  expect(await treeline.inbox()).toMatchObject([{ id: item.id, callId: 'make' }])

  expect((await treeline.cli(['allow', item.id, '--note', 'Quietly'])).stderr).toContain(
    'only with a refusal',
  )
  await treeline.cli(['allow', item.id])
  expect(await decision).toEqual({ behavior: 'allow' })
})

test("rules go to Claude Code as they were shown, and those of Treeline's own sessions answer none of its prompts", async () => {
  const { treeline, terminal } = await connected({ scenes: { Build: [call('Bash', MAKE)] } })
  const { client } = treeline
  const content = 'make "$(nproc)" a\\b *'
  const forSession = terminal.ask('Bash', MAKE, suggesting(content))
  const first = await onlyItem(treeline)
  expect(first.grants).toEqual(['Bash(make "$\\(nproc\\)" a\\\\b *)'])
  await client.call('inbox.allow', { id: first.id, scope: 'session' })
  expect((await forSession).updatedPermissions).toMatchObject([
    { destination: 'session', rules: [{ toolName: 'Bash', ruleContent: content }] },
  ])

  const always = terminal.ask('Bash', MAKE, suggesting('make *'))
  const { id } = await onlyItem(treeline)
  const native = await treeline.run('Build')
  const own = (await treeline.inbox()).find(({ sessionId }) => sessionId === native.id)!
  expect((await client.call('inbox.proposeAlways', { id: own.id })).items).toMatchObject([{ id: own.id }])
  await expect(client.call('inbox.allowAlways', { id, rules: ['Bash(make'] })).rejects.toThrow('Bash(make')
  await client.call('inbox.allowAlways', { id, rules: ['Bash(make)'] })
  expect((await always).updatedPermissions).toMatchObject([
    { destination: 'localSettings', rules: [{ toolName: 'Bash', ruleContent: 'make' }] },
  ])
  expect(await treeline.inbox()).toMatchObject([{ id: own.id }])
})

test('a prompt leaves the inbox when its call starts, though the terminal goes on waiting', async () => {
  const { treeline, terminal } = await connected()
  await standInForClaude(treeline, {
    sessionId: terminal.id,
    status: 'waiting',
    waitingFor: 'permission prompt',
  })
  const start = (toolUseId: string) => terminal.write([{ type: 'call-started', toolUseId }])
  const waitingAt = (command: string) =>
    expect
      .poll(() => treeline.inbox())
      .toMatchObject([{ type: 'terminal', input: { call: { input: { command } } } }])
  await terminal.write([user('Build'), reply(toolUse('first', 'Bash', MAKE))])
  const decision = terminal.ask('Bash', MAKE)
  await expect.poll(() => treeline.inbox()).toMatchObject([{ type: 'permission', callId: 'first' }])
  await terminal.write([reply(toolUse('second', 'Bash', { command: 'make docs' }))])
  await start('first')
  expect(await decision).toBeUndefined()

  await waitingAt('make docs')
  await terminal.write([reply(toolUse('third', 'Bash', { command: 'make test' }))])
  await start('second')
  await waitingAt('make test')
})

test('an edit shows its diff, and a question that no card can show is left to the terminal', async () => {
  const { treeline, terminal } = await connected({ files: { 'a.txt': 'one\r\ntwo\r\n' } })
  expect(await terminal.ask('AskUserQuestion', { questions: 'Well?' })).toBeUndefined()
  const edit = { file_path: join(treeline.project, 'a.txt'), old_string: 'two', new_string: '$& 둘' }
  const decision = terminal.ask('Edit', edit)
  const { id, diff } = await onlyItem(treeline)
  expect(diff).toContain(' one\n-two\n+$& 둘\n')
  await treeline.client.call('inbox.deny', { id, note: 'Leave it' })
  expect(await decision).toEqual({ behavior: 'deny', message: expect.stringContaining('Leave it') })
})

test("a prompt leaves the inbox with its call's result, whatever calls like it come before and after", async () => {
  const { treeline, terminal } = await connected()
  const past = { timestamp: new Date(Date.now() - 60_000).toISOString() }
  await terminal.write([user('Build', past), reply(toolUse('first', 'Bash', MAKE), {}, past)])
  const decision = terminal.ask('Bash', MAKE)
  await onlyItem(treeline)
  await terminal.write([toolResult('first', 'Built', past), reply(toolUse('second', 'Bash', MAKE))])
  await expect.poll(() => treeline.inbox()).toMatchObject([{ callId: 'second' }])
  await terminal.write([toolResult('second', 'Built'), reply(toolUse('third', 'Bash', MAKE))])
  expect(await decision).toBeUndefined()
  expect(await treeline.inbox()).toEqual([])
})

test("a background subagent's prompt goes back to the terminal in the stated time", async () => {
  const { treeline, terminal } = await connected({
    settings: { handBackSeconds: 2, unreadHandBackSeconds: 1 },
  })
  await treeline.client.call('overview.subscribe', {})
  const lead = terminal.ask('Bash', MAKE)
  const { id, sessionId } = await onlyItem(treeline)
  expect(await terminal.ask('Bash', MAKE, { agent_id: 'a1' })).toBeUndefined()
  const [, child] = await treeline.tree(sessionId)
  const { items } = await treeline.client.call('transcript.read', { id: child!.id })
  expect(items).toMatchObject([{ status: 'dismissed', reason: expect.stringContaining('within 2 seconds') }])
  expect(items[0]!.resolvedAt! - items[0]!.createdAt).toBeGreaterThan(1500)
  await treeline.client.call('inbox.allow', { id })
  expect(await lead).toEqual({ behavior: 'allow' })
})

test("a background subagent's prompt is held only while someone knows of it", async () => {
  const settings = { handBackSeconds: 3600, unreadHandBackSeconds: 1 }
  const { treeline, terminal } = await connected({ settings })
  const ask = (agent: string) => terminal.ask('Bash', MAKE, { agent_id: agent })
  const overview = () => treeline.client.call('overview.subscribe', { followsInbox: false })
  const shown = async () => (await overview()).items
  expect(await ask('unattended')).toBeUndefined()

  const window = await Client.connect(treeline.url)
  await window.call('overview.subscribe', {})
  const listed = ask('listed')
  const { id } = await onlyItem(treeline)
  const unlisted = ask('unlisted')
  await expect.poll(shown).toHaveLength(2)
  // Waiting on another session reads none of this one's prompts.
  expect(await treeline.client.call('inbox.list', { sessions: ['other'] })).toEqual([])
  window.close()
  expect(await unlisted).toBeUndefined()
  await treeline.cli(['allow', id])
  expect(await listed).toEqual({ behavior: 'allow' })
})

test("a prompt that went back is shown as waiting, while another subagent's is still in the inbox", async () => {
  const { treeline, terminal } = await connected()
  const claude = await standInForClaude(treeline, { sessionId: terminal.id, status: 'busy' })
  const agents = ['a1', 'a2']
  for (const agent of agents) {
    const lines = [user('Build'), reply(toolUse(`make-${agent}`, 'Bash', { command: `make ${agent}` }))]
    await terminal.write(lines, agent, { toolUseId: agent, requestShape: 'background' })
  }
  const spawns = agents.map((agent) => toolUse(agent, 'Agent', { prompt: 'Build', run_in_background: true }))
  await terminal.write([user('Ship'), ...spawns.map((spawn) => reply(spawn))])
  await expect.poll(() => treeline.client.call('sessions.list', {})).toMatchObject([{ agents: 3 }])

  const first = terminal.ask('Bash', { command: 'make a1' }, { agent_id: 'a1' })
  const { id, agentId } = await onlyItem(treeline)
  const second = terminal.ask('Bash', { command: 'make a2' }, { agent_id: 'a2' })
  await expect.poll(() => treeline.inbox()).toHaveLength(2)
  await treeline.client.call('terminals.handBack', { id })
  await first
  await claude.say({ status: 'waiting', waitingFor: 'permission prompt' })
  await expect
    .poll(() => treeline.inbox())
    .toMatchObject([
      { type: 'permission', input: { command: 'make a2' } },
      { type: 'terminal', agentId, input: { call: { input: { command: 'make a1' } } } },
    ])
  await treeline.client.call('inbox.allow', { id: (await treeline.inbox())[0]!.id })
  expect(await second).toEqual({ behavior: 'allow' })
})

test("a watched session's own shell can neither answer a terminal's prompt nor see the token", async () => {
  const { treeline, terminal } = await connected()
  const decision = terminal.ask('Bash', MAKE, suggesting('make *'))
  const item = await onlyItem(treeline)
  const env = { CLAUDE_CODE_SESSION_ID: terminal.id }
  const short = item.id.slice(0, 8).toUpperCase()
  for (const args of [
    ['allow', item.id],
    ['allow', '--always', short],
    ['deny', short],
    ['answer', short, 'Yes'],
  ])
    expect(await treeline.cli(args, { env })).toMatchObject({
      exitCode: 1,
      stderr: expect.stringContaining("agent's shell"),
    })
  expect(await treeline.inbox()).toMatchObject([{ id: item.id }])
  const { stdout } = await treeline.cli(['status', '--json'], { env })
  expect(JSON.parse(stdout).url).toBe(new URL('/', treeline.url).href)
  await treeline.cli(['allow', item.id])
  expect(await decision).toEqual({ behavior: 'allow' })
})

test.each<[string, (treeline: TestTreeline, sessionId: string) => Promise<unknown>]>([
  ['watching is turned off', ({ client }) => client.call('watch.set', { on: false })],
  ['Claude Code is disconnected', ({ client, env }) => client.call('terminals.disconnect', { env })],
  ['the supervisor is replaced', (treeline) => treeline.restart()],
])('a waiting prompt goes back when %s', async (_when, act) => {
  const { treeline, terminal } = await connected()
  const decision = terminal.ask('Bash', MAKE)
  await act(treeline, (await onlyItem(treeline)).sessionId)
  expect(await decision).toBeUndefined()
  expect(await treeline.inbox()).toEqual([])
})

test("Treeline's own agents, headless runs and unwatched folders are not asked about", async () => {
  const { treeline, terminal } = await connected()
  for (const variables of [{ TREELINE_AGENT_ID: 'a' }, { CLAUDE_CODE_ENTRYPOINT: 'sdk-cli' }])
    expect(await terminal.ask('Bash', MAKE, {}, variables)).toBeUndefined()
  expect(await terminal.ask('Bash', MAKE, { transcript_path: '/elsewhere/a.jsonl' })).toBeUndefined()
  expect(await terminal.ask('Bash', MAKE, { session_id: 7 })).toBeUndefined()
  expect(await treeline.client.call('sessions.list', { all: true })).toEqual([])
})

test("Treeline's own sessions do not run the hook", async () => {
  const { treeline } = await connected({ scenes: { Build: [call('Bash', MAKE)] } })
  await writeFile(join(treeline.dataFolder, HOOK_SCRIPT), 'touch "$HOME/ran"')
  const { id, leadId } = await treeline.run('Build')
  expect(await treeline.inbox()).toMatchObject([{ agentId: leadId, type: 'permission' }])
  expect((await treeline.transcript(id)).map(({ kind }) => kind)).not.toContain('notice')
  expect(existsSync(join(treeline.home, 'ran'))).toBe(false)
})

test("a foreground subagent's prompt has a time limit too, unless the terminal shows it", async () => {
  const { treeline, terminal } = await connected()
  const claude = await standInForClaude(treeline, { sessionId: terminal.id, status: 'busy' })
  await terminal.write([user('Build')], 'a1', { toolUseId: 'spawn', requestShape: 'foreground' })
  await terminal.write([user('Ship'), reply(toolUse('spawn', 'Agent', { prompt: 'Build' }))])
  await expect.poll(() => treeline.client.call('sessions.list', {})).toMatchObject([{ agents: 2 }])
  const moved = terminal.ask('Bash', MAKE, { agent_id: 'a1' })
  const { id, why } = await onlyItem(treeline)
  expect(why.code).toBe('terminal.asksUnseen')
  await treeline.client.call('terminals.handBack', { id })
  expect(await moved).toBeUndefined()

  await claude.say({ status: 'waiting', waitingFor: 'permission prompt' })
  await expect.poll(() => treeline.inbox()).toMatchObject([{ type: 'terminal' }])
  const shown = terminal.ask('Bash', MAKE, { agent_id: 'a1' })
  await expect.poll(() => treeline.inbox()).toMatchObject([{ why: { code: 'terminal.asks' } }])
  await claude.say({ status: 'busy' })
  expect(await shown).toBeUndefined()
})

test('the hook, which starts for every prompt, loads neither the messages nor a schema', async () => {
  const { treeline } = await connected()
  const files = new Set(['hook.js'])
  let code = ''
  for (const file of files) {
    const text = await readFile(join(treeline.programs, file), 'utf8')
    for (const [, name] of text.matchAll(/require\("\.\/(.+?)"\)/g)) files.add(name!)
    code += text
  }
  expect(code).toContain('Sec-WebSocket-Key')
  expect(code.match(/terminal\.asksUnseen|ZodError/)?.[0]).toBeUndefined()
})

test('the hook ends without a decision when the supervisor hangs, dies, is absent or is uninstalled', async () => {
  const { treeline, terminal } = await connected({}, spawnTreeline)
  const address = join(treeline.dataFolder, 'supervisor.json')
  const { pid } = JSON.parse(await readFile(address, 'utf8'))
  const whileHanging = terminal.ask('Bash', MAKE)
  await onlyItem(treeline)
  process.kill(pid, 'SIGSTOP')
  const decisions = await Promise.all([whileHanging, terminal.ask('Bash', MAKE)]).finally(() =>
    process.kill(pid, 'SIGCONT'),
  )
  expect(decisions).toEqual([undefined, undefined])
  await expect.poll(() => treeline.inbox()).toEqual([])

  const whileDying = terminal.ask('Bash', MAKE)
  await onlyItem(treeline)
  await treeline.restart({ kill: true })
  expect(await whileDying).toBeUndefined()
  expect(await treeline.inbox()).toEqual([])

  await treeline.stop()
  const stopped = await readFile(address, 'utf8')
  expect(await terminal.ask('Bash', MAKE)).toBeUndefined()
  expect(await readFile(address, 'utf8')).toBe(stopped)
  await rm(treeline.dataFolder, { recursive: true })
  expect(await terminal.ask('Bash', MAKE)).toBeUndefined()
  expect(existsSync(treeline.dataFolder)).toBe(false)
})
