import { execFileSync } from 'node:child_process'
import { appendFile, utimes } from 'node:fs/promises'
import { join } from 'node:path'
import { expect, test, vi } from 'vitest'
import { jsonl, reply, toolResult, toolUse, user } from '#testing/claude-files'
import { standInForClaude } from '#testing/claude-process'
import { startTreeline } from '#testing/vitest'
import { writeFiles } from '../../electron/demo/sandbox'

const eventually = (check: () => Promise<void>) => vi.waitFor(check, { timeout: 15_000 })
const transcript = (id: string) => `.claude/projects/shop/${id}.jsonl`
const running = (title: string) => [user(title), reply(toolUse('a', 'Bash', { command: 'make all' }))]

async function watching() {
  const treeline = await startTreeline({ key: false })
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
