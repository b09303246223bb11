import { execFileSync } from 'node:child_process'
import { existsSync } from 'node:fs'
import { appendFile, mkdir, utimes } from 'node:fs/promises'
import { join } from 'node:path'
import { expect, test, vi } from 'vitest'
import { jsonl, reply, toolResult, toolUse, user } from '#testing/claude-files'
import { standInForClaude } from '#testing/claude-process'
import { startTreeline } from '#testing/vitest'
import { bash, bypass, finish, sh } from '#testing/worktrees'
import { writeFiles } from '../../electron/demo/sandbox'

const eventually = (check: () => Promise<void>) => vi.waitFor(check, { timeout: 15_000 })
const transcript = (id: string) => `.claude/projects/shop/${id}.jsonl`
const running = (title: string) => [user(title), reply(toolUse('a', 'Bash', { command: 'make all' }))]

async function watching(options = {}) {
  const treeline = await startTreeline(options)
  await treeline.client.call('watch.set', { on: true, env: treeline.env })
  const states = async () =>
    Object.fromEntries(
      (await treeline.client.call('sessions.list', {})).map((each) => [each.title, each.state]),
    )
  return {
    treeline,
    shows: (expected: object) => eventually(async () => expect(await states()).toEqual(expected)),
    write: (id: string, lines = running(id), cwd = treeline.project) =>
      writeFiles(treeline.home, { [transcript(id)]: jsonl(lines, { cwd }) }),
  }
}

test('a session’s state is that of its process, however old its transcript', async () => {
  const { treeline, shows, write } = await watching()
  await write('one')
  await utimes(join(treeline.home, transcript('one')), 1, 1)
  const claude = await standInForClaude(treeline, { sessionId: 'one', status: 'busy' })
  await shows({ one: 'working' })

  await claude.say({ status: 'waiting', waitingFor: 'permission prompt' })
  await shows({ one: 'needs-input' })
  expect((await treeline.cli(['ls'])).stdout).toMatch(/needs-input .* claude-code /)
  const [item] = await treeline.inbox()
  expect((await treeline.cli(['inbox'])).stdout).toMatch(
    /Waiting in its terminal.*\n +make all\n.*permission/,
  )
  for (const method of ['inbox.allow', 'inbox.deny'] as const)
    await expect(treeline.client.call(method, { id: item!.id })).rejects.toThrow('only in the terminal')

  // Neither a restart nor a half-written file makes it a new item.
  await treeline.restart()
  await write('two')
  await standInForClaude(treeline, { sessionId: 'two', status: 'busy' })
  await shows({ one: 'needs-input', two: 'working' })
  await writeFiles(treeline.home, { [claude.file]: '{"pid":' })
  await write('three', [user('three'), reply('Done.')])
  await shows({ one: 'needs-input', two: 'working', three: 'completed' })
  expect(await treeline.inbox()).toEqual([item])

  await claude.say({ status: 'busy' })
  await shows({ one: 'working', two: 'working', three: 'completed' })
  expect(await treeline.inbox()).toEqual([])

  // The process goes on to another session, as after /resume, and works before it writes a line.
  await claude.say({ sessionId: 'three' })
  await shows({ one: 'stopped', two: 'working', three: 'working' })
  await claude.say({ status: 'waiting', waitingFor: 'dialog open' })
  await shows({ one: 'stopped', two: 'working', three: 'completed' })
  await claude.say({ status: 'waiting', waitingFor: 'input needed' })
  await shows({ one: 'stopped', two: 'working', three: 'needs-input' })

  await appendFile(join(treeline.home, transcript('three')), jsonl([toolResult('a', 'Yes')]))
  await claude.kill()
  await shows({ one: 'stopped', two: 'working', three: 'stopped' })
  expect(await treeline.inbox()).toEqual([])
})

test('a waiting session names its call, though the transcript has it only later', async () => {
  const { treeline, write } = await watching()
  await write('one', [user('one')])
  await standInForClaude(treeline, { sessionId: 'one', status: 'waiting', waitingFor: 'permission prompt' })
  await expect.poll(() => treeline.inbox()).toMatchObject([{ input: { call: null } }])

  await write('one')
  await expect
    .poll(() => treeline.inbox())
    .toMatchObject([{ input: { call: { input: { command: 'make all' } } } }])
})

test('only a file whose own process runs makes a session working, and odd files harm nothing', async () => {
  const { treeline, shows, write } = await watching()
  const cases = {
    reused: { status: 'busy', procStart: '1' },
    'reused-without-ticks': { status: 'busy', procStart: undefined },
    idle: { status: 'idle' },
    shell: { status: 'shell' },
    // These say nothing, so the transcript decides.
    older: {},
    container: { status: 'idle', pidDomain: 'linux:0:pid:[1]' },
    odd: { status: { is: 'new' }, waitingFor: 7, cwd: null },
  }
  for (const [sessionId, file] of Object.entries(cases)) {
    await standInForClaude(treeline, { sessionId, ...file })
    await write(sessionId)
  }
  const marked = await standInForClaude(treeline, {})
  await writeFiles(treeline.home, {
    [marked.file]: '\uFEFF{\r\n"sessionId": "marked", "status": "waiting"\r\n}\r\n',
    '.claude/sessions/7.json': 'null',
    '.claude/sessions/8.json/file': '',
    '.claude/sessions/99999999999999.json': '{"sessionId":"other"}',
    [`.claude/sessions/${process.pid}.key`]: '{"sessionId":"idle","status":"busy"}',
  })
  execFileSync('mkfifo', [join(treeline.home, '.claude/sessions/9.json')])
  await write('marked')

  await shows({
    reused: 'stopped',
    'reused-without-ticks': 'stopped',
    idle: 'stopped',
    shell: 'stopped',
    older: 'working',
    container: 'working',
    odd: 'working',
    marked: 'needs-input',
  })
  await treeline.client.call('watch.set', { on: false })
  await shows({})
  expect(await treeline.client.call('sessions.list', { all: true })).not.toContainEqual(
    expect.objectContaining({ state: 'needs-input' }),
  )
})

test('the resume command survives a shell, whatever its folder is called', async () => {
  const { treeline, shows, write } = await watching()
  const folder = join(treeline.root, `it's $(touch x) "a\\b" 한글!`)
  await mkdir(folder)
  await write('one', running('one'), folder)
  await write('--help', running('flag'))
  await shows({ one: 'working', flag: 'working' })
  const { stdout: command } = await treeline.cli(['resume-command', 'one'])
  expect(await sh(treeline, `claude() { echo "$PWD" "$@"; }; ${command}`)).toBe(`${folder} --resume one`)
  expect(await treeline.client.call('sessions.get', { id: '--help' })).toMatchObject({ resumeCommand: null })
})

test('a worktree that Treeline did not make is merged only when nobody is in the way, and stays whole', async () => {
  const { treeline, shows, write } = await watching()
  const { client } = treeline
  const path = join(treeline.root, 'feature')
  await sh(treeline, `git worktree add -q --lock -b feature ${path}; echo .env >> .git/info/exclude`)
  await sh(treeline, 'echo a > a; git add a; git commit -qm a; echo staged > b; git add b; echo b > b', path)
  await sh(treeline, 'echo secret > .env; mkdir deep', path)
  const inside = await standInForClaude(treeline, {
    sessionId: 'one',
    status: 'idle',
    cwd: join(path, 'deep'),
  })
  await write('one', [user('one'), reply('Done.')], join(path, 'deep'))
  await shows({ one: 'completed' })
  await eventually(async () =>
    expect(await treeline.tree('one')).toMatchObject([{ worktree: path, work: { files: 2 } }]),
  )

  await expect(finish(treeline, 'one', 'merge')).rejects.toThrow(`(process ${inside.pid})`)
  await inside.kill()
  for (const action of ['keep', 'discard'] as const)
    await expect(finish(treeline, 'one', action)).rejects.toThrow('did not make')
  const inMain = await standInForClaude(treeline, { sessionId: 'two', status: 'busy' })
  await expect(finish(treeline, 'one', 'merge')).rejects.toThrow('is at work in')
  await inMain.say({ status: 'idle' })

  const { saved } = await finish(treeline, 'one', 'merge')
  expect(await sh(treeline, `cat a b; git show ${saved![0]}:b; ls .env || true`)).toBe('a\nb\nstaged')
  expect(await sh(treeline, 'git status -sb; cat a b .env', path)).toBe('## feature\na\nb\nsecret')
  expect(await client.call('sessions.get', { id: 'one' })).toMatchObject({ merged: true })

  await sh(treeline, 'echo more >> b', path)
  expect(await client.call('changes.list', { id: 'one' })).toMatchObject({ files: [{ path: 'b' }] })
  expect(await client.call('sessions.get', { id: 'one' })).toMatchObject({ merged: false })
  await finish(treeline, 'one', 'merge')
  expect(await sh(treeline, 'cat b')).toBe('b\nmore')

  await client.call('sessions.delete', { id: 'one' })
  expect(existsSync(join(path, '.env'))).toBe(true)
})

test('Treeline’s own worktree is not removed under a terminal session, though nothing is watched', async () => {
  const treeline = await startTreeline({ scenes: { WORK: [bash('touch made')] } })
  const { id, cwd } = await treeline.run('WORK', { ...bypass, worktree: true })
  const claude = await standInForClaude(treeline, { sessionId: 'one', status: 'idle', cwd })
  await expect(finish(treeline, id, 'discard')).rejects.toThrow('Claude Code is running in this worktree')
  await claude.kill()
  await finish(treeline, id, 'discard')
  expect(existsSync(cwd)).toBe(false)
})
