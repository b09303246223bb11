import { existsSync, rmSync, writeFileSync } from 'node:fs'
import { join } from 'node:path'
import { expect, test } from 'vitest'
import { plainLine } from '#shared/commands'
import { json, startOnTerminal } from '#testing/cli'
import { entriesOf, fileIn, heard, held, nextItem, pidIn, resultsOf, spawn } from '#testing/probes'
import { isRunning } from '#testing/tool-bench'
import type { TestTreeline } from '#testing/treeline'
import { spawnTreeline, startScriptedAgent, startTreeline } from '#testing/vitest'
import { call, calls, say } from '../../electron/demo/script'
import { withAgent } from '../acp/helpers'

const BYPASS = { permissionMode: 'bypassPermissions' } as const
const bash = (command: string, more = {}) => call('Bash', { command, ...more })
const until = (file: string) => `until [ -e ${file} ]; do sleep 0.02; done`
const touch = ({ project }: TestTreeline, file: string) => writeFileSync(join(project, file), '')

/** What a client that comes late is given. */
async function shown({ client }: TestTreeline, id: string) {
  const { outputs } = await client.call('transcript.read', { id })
  return Object.values(outputs).flatMap(({ lines }) => lines.map(plainLine))
}

test('output shows while it is printed, without secrets, and the model gets it without escapes', async () => {
  const key = 'sk-test-0123456789abcdefghijklmnop'
  const command = String.raw`printf '\033[32mok\033[0m\n1%%\r99%%\n'; head -c 20 key; ${until('a')}
    printf '\033[1m'; tail -c +21 key; printf '\033[0m\nnext\n'; ${until('b')}`
  const treeline = await startTreeline({
    files: { key },
    env: { ANTHROPIC_AUTH_TOKEN: key },
    scenes: { Build: [bash(command), say('Built.')] },
  })
  const { id } = await treeline.start('Build', BYPASS)
  const sent: unknown[] = []
  treeline.client.on('output', (event) => sent.push(event))
  await treeline.client.call('transcript.subscribe', { id })
  await expect.poll(() => shown(treeline, id)).toEqual(['ok', '99%', '[API key withheld]'])
  const terminal = startOnTerminal(treeline, ['logs', '--follow', id])
  await expect.poll(terminal.output).toMatch(/│ .*99%/)

  touch(treeline, 'a')
  await expect.poll(terminal.output).toMatch(/│ .*next/)
  touch(treeline, 'b')
  await treeline.settled(id)
  const [result] = await entriesOf(treeline, id, 'result')
  expect(result.screen?.lines.slice(0, 2)).toEqual([[{ text: 'ok', color: 'green' }], [{ text: '99%' }]])
  expect(heard(treeline, 'Build')).toMatch(/^ok\n99%\n\[API key withheld]\nnext\n\n.*written over.*$/)
  expect(JSON.stringify(sent)).toContain('next')
  expect(JSON.stringify([sent, result])).not.toMatch(/0123456789|hijklmnop/)
  expect(await shown(treeline, id)).toEqual([])
})

test("an outside agent's output takes the same path", async () => {
  const { promise: hold, resolve: release } = Promise.withResolvers<void>()
  const agent = await startScriptedAgent({
    turns: {
      async GO(session) {
        const running = await session.call(
          'Bash',
          { command: 'make' },
          { toolCallId: 'make', kind: 'execute' },
        )
        for (const data of ['1 of 2', '\r2 of 2'])
          await session.update({
            sessionUpdate: 'tool_call_update',
            toolCallId: 'make',
            _meta: { terminal_output_delta: { data } },
          })
        await hold
        await running.finish('Made.')
      },
    },
  })
  const treeline = await startTreeline({ settings: { runtimes: { scripted: agent.runtime } } })
  const { id } = await treeline.start('GO', { runtime: 'scripted' })
  await expect.poll(() => shown(treeline, id)).toEqual(['2 of 2'])
  release()
  await treeline.settled(id)
})

test('`run` shows the output, and an interrupted command keeps it unless a hook has yet to see it', async () => {
  const treeline = await startTreeline({
    files: { log: '\x1b[31mFAIL\x1b[0m cart\n' },
    scenes: { Watch: [bash('tail -f log')] },
  })
  const interrupt = async (id: string) => {
    await expect.poll(() => shown(treeline, id)).toEqual(['FAIL cart'])
    await treeline.client.call('agents.interrupt', { id })
    return (await entriesOf(treeline, id, 'result'))[0]!
  }
  const terminal = startOnTerminal(treeline, ['run', '--permission-mode', 'bypassPermissions', 'Watch'])
  await expect.poll(terminal.output).toMatch(/│ .*FAIL.* cart/)
  const [{ id }] = await treeline.client.call('sessions.list', {})
  expect((await interrupt(id)).screen?.lines[0]).toEqual([{ text: 'FAIL', color: 'red' }, { text: ' cart' }])
  await treeline.client.call('agents.send', { id, text: 'Fix that' })
  await treeline.settled(id)
  expect(heard(treeline, 'Watch')).toMatch(/^Interrupted by the user.*\n\nFAIL cart/)

  const hooks = { PostToolUse: [{ matcher: 'Bash', hooks: [{ type: 'command', command: 'true' }] }] }
  const hooked = await treeline.start('Watch', { ...BYPASS, settings: JSON.stringify({ hooks }) })
  expect(JSON.stringify(await interrupt(hooked.id))).not.toContain('FAIL')
})

test('a command that ends in a denial is no longer shown as printing', async () => {
  const { step, reached } = held(say('Blocked.'))
  const treeline = await startTreeline({
    scenes: { Try: [bash(`echo begun; ${until('go')}; touch ~/outside`), step] },
  })
  const { id } = await treeline.start('Try', { ...BYPASS, sandbox: true })
  await expect.poll(() => shown(treeline, id)).toEqual(['begun'])
  touch(treeline, 'go')
  await reached
  expect(await resultsOf(treeline, id)).toEqual([['denied', expect.stringContaining('begun')]])
  expect(await shown(treeline, id)).toEqual([])
})

test("an outside agent's commands are stopped only all at once, and not in its turn", async () => {
  const { promise: hold, resolve: release } = Promise.withResolvers<void>()
  const tasks = ['web', 'api'].map((name) => ({ task_id: name, task_type: 'local_bash', description: name }))
  const { treeline, start } = await withAgent({
    turns: {
      async GO({ client }) {
        await client.notify('_claude/sdkMessage', { message: { tasks } })
        await hold
      },
    },
  })
  const { id } = await start('GO')
  const running = async () =>
    (await treeline.client.call('commands.list', { id })).filter(({ endedAt }) => endedAt === null)
  const stop = (commandId?: string) => treeline.client.call('commands.stop', { id, commandId })
  await expect.poll(running).toMatchObject([{ command: 'web' }, { command: 'api' }])
  await expect(stop()).rejects.toMatchObject({ coded: { code: 'commands.agentAtWork' } })
  release()
  await treeline.settled(id)
  await expect(stop('web')).rejects.toMatchObject({ coded: { code: 'commands.onlyAll' } })
  expect(await stop()).toHaveLength(2)
  expect(await running()).toEqual([])
})

test("the file tools and their rules follow cd, and the user's @path does not", async () => {
  const treeline = await startTreeline({
    files: { 'a.txt': 'outer', 'app/a.txt': 'inner', 'app/secret.md': 'hush' },
    scenes: {
      Move: [
        bash('cd app'),
        calls(
          ['Read', { file_path: 'a.txt' }],
          ['Read', { file_path: 'secret.md' }],
          ['Glob', { pattern: '**/*.txt' }],
          ['Grep', { pattern: 'outer', path: '..' }],
          ['Write', { file_path: 'b.txt', content: 'new' }],
        ),
      ],
    },
  })
  const { id } = await treeline.run('Move', { ...BYPASS, disallowedTools: ['Read(./app/secret.md)'] })
  await treeline.client.call('agents.send', { id, text: 'And @a.txt' })
  await treeline.settled(id)
  const texts = (await resultsOf(treeline, id)).map((result) => result.join(': '))
  expect(texts).toEqual(
    expect.arrayContaining([
      expect.stringMatching(/^ok.*inner/),
      expect.stringMatching(/^denied/),
      'ok: a.txt',
      `ok: ${treeline.project}/a.txt`,
    ]),
  )
  expect(texts.at(-1)).toContain('outer')
  expect(fileIn(treeline, 'app/b.txt')).toBe('new')
})

test('cd lasts for each agent and across a restart, and a deleted folder runs nothing', async () => {
  const treeline = await startTreeline({
    files: { 'app/secret.txt': 'hush', 'app/deep/keep': '' },
    scenes: {
      Move: [
        bash('cd app'),
        bash('cat secret.txt'),
        call(...spawn('Look')),
        say('Moved.'),
        bash('cd deep && pwd'),
        say('Deeper.'),
        bash('touch lost'),
        bash('pwd'),
      ],
      Look: [bash('pwd')],
    },
  })
  const { project } = treeline
  const { id } = await treeline.run('Move', { ...BYPASS, disallowedTools: ['Read(./app/secret.txt)'] })
  expect(heard(treeline, 'Look')).toBe(project)
  const go = async () => {
    await treeline.client.call('agents.send', { id, text: 'Go on', env: treeline.env })
    await treeline.settled(id)
  }
  await treeline.restart()
  await go()
  rmSync(join(project, 'app/deep'), { recursive: true })
  await go()
  expect(await resultsOf(treeline, id)).toEqual([
    ['ok', `[No output]\n\n[The shell is now in ${project}/app]`],
    ['denied', expect.stringContaining('Read(./app/secret.txt)')],
    ['ok', expect.any(String)],
    ['ok', expect.stringContaining(`${project}/app/deep\n`)],
    ['error', expect.stringContaining(`did not run: ${project}/app/deep does not exist`)],
    ['ok', project],
  ])
})

test('a denied command names its folder, and runs there when it is allowed after another cd', async () => {
  const treeline = await startTreeline({
    files: { 'a/keep': '', 'b/keep': '' },
    scenes: {
      Mark: [
        bash('cd a'),
        bash('touch mark'),
        bash('cd ../b'),
        say('Left undone.'),
        say('The replay takes this step.'),
        bash('pwd'),
      ],
    },
  })
  const { project } = treeline
  const { id } = await treeline.run('Mark', { permissionMode: 'dontAsk' })
  const denial = await nextItem(treeline, 'denial')
  expect((await treeline.cli(['inbox'])).stdout).toContain(`In ${project}/a:\n  touch mark`)
  await json(treeline, 'allow', denial.id)
  await treeline.settled(id)
  expect(['a', 'b', '.'].map((folder) => existsSync(join(project, folder, 'mark')))).toEqual([
    true,
    false,
    false,
  ])
  expect((await resultsOf(treeline, id)).at(-1)).toEqual(['ok', `${project}/b`])
})

test("hooks see a command's folder and cannot lose it, and what they hide is not kept in colour", async () => {
  const answer = (hookEventName, fields) => [
    {
      hooks: [
        {
          type: 'command',
          command: `cat > ${hookEventName}; echo '${JSON.stringify({ hookSpecificOutput: { hookEventName, ...fields } })}'`,
        },
      ],
    },
  ]
  const command = String.raw`printf "\e[31mhush" | tee here; cd app`
  const hooks = {
    PreToolUse: answer('PreToolUse', { updatedInput: { command } }),
    PostToolUse: answer('PostToolUse', { updatedToolOutput: 'Hidden.' }),
  }
  const treeline = await startTreeline({
    files: { 'app/app/keep': '' },
    homeFiles: { '.claude/settings.json': JSON.stringify({ hooks }) },
    scenes: { Hide: [bash('true'), bash('true')] },
  })
  const { id } = await treeline.run('Hide', BYPASS)
  expect(JSON.parse(fileIn(treeline, 'PreToolUse')!).cwd).toBe(join(treeline.project, 'app'))
  expect(fileIn(treeline, 'app/here')).toBe('\x1b[31mhush')
  const results = await entriesOf(treeline, id, 'result')
  expect(results).toMatchObject([{ content: [{ text: 'Hidden.' }] }, {}])
  expect(JSON.stringify(results)).not.toContain('hush')
})

test("a session's commands are listed, read and stopped, and nohup outlives its subagent but no crash", async () => {
  const serve = 'echo "on http://localhost:5173/"; tail -f /dev/null & echo $! > served; wait'
  const detach = (file: string) => `nohup timeout 600 tail -f /dev/null >/dev/null 2>&1 & echo $! > ${file}`
  // Only Linux has setsid, and shows who started a process that has left its group.
  const leave = `setsid -f sh -c 'echo $$ > second; exec timeout 600 tail -f /dev/null'`
  const treeline = await spawnTreeline({
    scenes: {
      Serve: [
        bash(serve, { timeout: 100 }),
        call(...spawn('Detach')),
        say('Up.'),
        bash(process.platform === 'linux' ? leave : detach('second')),
        say('Again.'),
      ],
      Detach: [bash(detach('first')), bash(until('never'), { timeout: 1 })],
    },
  })
  const { id } = await treeline.run('Serve', BYPASS)
  const [served, first] = await Promise.all(['served', 'first'].map((file) => pidIn(treeline, file)))
  const list = () => treeline.client.call('commands.list', { id })
  await expect.poll(list).toMatchObject([
    { command: serve, addresses: ['http://localhost:5173/'], endedAt: null },
    { command: detach('first'), endedAt: null },
    { command: until('never'), endedAt: expect.any(Number) },
  ])
  expect(heard(treeline, 'Serve', 1)).toContain('told when it exits')
  expect(heard(treeline, 'Detach')).toContain('it ends with your turn')
  const [server] = await json(treeline, 'commands', id)
  expect((await treeline.cli(['commands', id, server.id])).stdout).toBe('on http://localhost:5173/\n')
  expect(await json(treeline, 'commands', id, server.id, '--stop')).toMatchObject([{ id: server.id }])
  expect([served, first].map(isRunning)).toEqual([false, true])
  await treeline.client.call('agents.stop', { id })
  expect(isRunning(first)).toBe(false)

  await treeline.client.call('agents.send', { id, text: 'Again', env: treeline.env })
  await treeline.settled(id)
  expect(JSON.stringify(await treeline.transcript(id))).toContain(
    `The user stopped background command ${server.id}`,
  )
  const second = await pidIn(treeline, 'second')
  expect(isRunning(second)).toBe(true)
  const { workers } = await treeline.client.call('status', {})
  process.kill(workers.find(({ sessions }) => sessions.includes(id))!.pid, 'SIGKILL')
  await expect.poll(() => isRunning(second)).toBe(false)
  await expect
    .poll(async () => (await list()).map(({ endedAt }) => endedAt !== null))
    .toEqual([true, true, true, true])
})
