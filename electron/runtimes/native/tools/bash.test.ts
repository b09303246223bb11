import { readFileSync } from 'node:fs'
import { expect, onTestFinished, test } from 'vitest'
import type { OutputPatch } from '#shared/commands'
import { word } from '#shared/language/coded'
import { isRunning, toolBench } from '#testing/tool-bench'
import type { CommandProgress } from '../../host'
import { BackgroundCommands } from './background-commands'
import { bashTool } from './bash'
import { MAX_KEPT_CHARS } from '../../../platform/processes/bounded-output'

function shell() {
  const bench = toolBench({ pid: '' })
  const events: unknown[][] = []
  const listed = new Map<string, string[]>()
  const progress: CommandProgress[] = []
  const patches: OutputPatch[] = []
  const commands = new BackgroundCommands({
    async commandsChanged(owner, running) {
      events.push([owner, running.length])
      listed.set(
        owner,
        running.map(({ command }) => command),
      )
    },
    commandProgress: async (_owner, _id, each) => void progress.push(each),
    tell: async (id, report) => void events.push([id, word(report)]),
    outputSaved: async () => undefined,
  })
  const toolOf = (owner) =>
    bashTool({
      commands: commands.forOwner(owner),
      showOutput: async (_id, patch) => void patches.push(patch),
      extraFolders: () => [],
      outlivesTurn: true,
    })
  onTestFinished(() => commands.stopAll())
  const run = (command: string, input = {}, changes = {}) =>
    bench.call(toolOf('lead'), { command, ...input }, changes)
  const start = async (command: string, owner = 'lead') => {
    const { text } = await bench.call(toolOf(owner), {
      command,
      run_in_background: true,
    })
    return { id: /task id (\S+)\./.exec(text)![1], file: /is in (\S+)/.exec(text)![1] }
  }
  const writtenPid = async () => {
    await expect.poll(() => bench.text('pid')).toMatch(/^\d+\n/)
    return bench.text('pid')
  }
  return { ...bench, commands, events, listed, progress, patches, run, start, writtenPid }
}

test('runs in the folder with only the given environment and no input', async () => {
  const { run, context } = shell()
  expect((await run('pwd; cat; echo "[$VITEST]" $HOME')).text).toBe(`${context.cwd}\n[] ${context.env.HOME}`)
})

test('reports where cd leads, within the working folders, and keeps no variable', async () => {
  const { run, context, path } = shell()
  const sub = path('한 글\n')
  const moved = await run(`mkdir '${sub}'; cd '${sub}'; export A=1; trap 'echo bye' EXIT; false`)
  expect(moved).toMatchObject({ status: 'error', shellFolder: sub, text: expect.stringMatching(/^bye\n/) })
  expect(await run('echo "[$A$*]"; (cd ..)', { cwd: sub })).toMatchObject({
    text: '[]',
    shellFolder: undefined,
  })
  expect((await run('cd ..', { cwd: sub })).shellFolder).toBe(null)
  expect(await run('ln -s .. out; cd out')).toMatchObject({
    shellFolder: null,
    text: expect.stringContaining(`outside the working folders, so the shell is back in ${context.cwd}`),
  })
  expect((await run('touch here', { cwd: 'out' })).text).toContain('did not run')
  expect((await run('rmdir "$PWD"', { cwd: sub })).shellFolder).toBe(null)
  expect((await run('set -x; echo a\nnosuch')).text).toMatch(
    /^\++ echo a\na\n\++ nosuch\n.*line 2: nosuch.*\n\n\[Exit code 127]$/,
  )
})

test('keeps both streams in order, also when they are opened by name', async () => {
  const { text } = await shell().run('echo 1; echo 2 >&2; echo 3 > /dev/stderr; echo 4 > /dev/stdout')
  expect(text).toBe('1\n2\n3\n4')
})

test('reports an exit code or a signal as an error', async () => {
  const { run } = shell()
  expect(await run('echo no; exit 3')).toMatchObject({ status: 'error', text: 'no\n\n[Exit code 3]' })
  expect(await run('kill -TERM $$')).toMatchObject({ status: 'error', text: '[Exit code 143]' })
})

test('strips terminal escapes', async () => {
  const { text, screen } = await shell().run(
    String.raw`printf '\033[1;31mred\033[0m \033]0;title\007日本\0\007'`,
  )
  expect(text).toBe('red 日本')
  expect(screen?.lines).toEqual([[{ text: 'red', color: 'red', bold: true }, { text: ' 日本' }]])
})

test('gives the last state of a progress line, and leaves CRLF alone', async () => {
  const { run, start, events } = shell()
  const progress = String.raw`printf 'get\n'; printf '%s%%\r' {1..100}; printf '    \r\ndone\n'`
  expect((await run(progress)).text).toMatch(/^get\n100%\ndone\n\n.*left out.]$/)
  expect((await run(String.raw`printf 'a\r\n\r\nb\r\n'`)).text).toBe('a\r\n\r\nb')
  await start(progress)
  await expect.poll(() => events[1]?.[1]).toContain('get\n100%\ndone')
})

test('returns when the shell exits, and keeps what it left running until that ends or is stopped', async () => {
  const { run, commands, listed, put, events } = shell()
  const pidOf = async (command) => (await run(`${command} & echo $!`)).text.split('\n')[0]!
  const [stray, lasting] = [await pidOf('sleep 600'), await pidOf('nohup sleep 600 >/dev/null 2>&1')]
  await run('until [ -e go ]; do sleep 0.02; done &')
  expect(listed.get('lead')).toHaveLength(3)
  put('go', '')
  await expect.poll(() => listed.get('lead')).toHaveLength(2)
  expect([stray, lasting].map(isRunning)).toEqual([true, true])
  await commands.stop('lead', 'attached')
  expect([stray, lasting].map(isRunning)).toEqual([false, true])
  await commands.stop('lead', 'all')
  expect(isRunning(lasting)).toBe(false)
  expect(events.map(([, count]) => count)).toEqual([1, 2, 3, 2, 1, 0])
})

test('gives a program no child that it did not start', async () => {
  const { text } = await shell().run(`perl -e 'fork or exit; $n++ while wait != -1; print $n'`)
  expect(text).toBe('1')
})

test('never waits for an editor, a pager or a password, and says that git had none', async () => {
  const { run, context } = shell()
  const stuck = 'tail -f /dev/null'
  const names = ['EDITOR', 'VISUAL', 'GIT_EDITOR', 'PAGER', 'SSH_ASKPASS', 'GPG_TTY']
  const env = { ...context.env, ...Object.fromEntries(names.map((name) => [name, stuck])) }
  const sh = (command: string) => run(command, {}, { env })
  await sh(`git init; git config user.name A; git config user.email a@example.com
    git config sequence.editor '${stuck}'; git commit --allow-empty -m One`)
  for (const command of ['git commit --amend --allow-empty', 'git rebase -i --root']) {
    const { status, text } = await sh(command)
    expect([status, text]).toEqual([undefined, expect.stringContaining('There is no editor here')])
  }
  expect((await sh('git commit --allow-empty')).status).toBe('error')
  expect((await sh('$EDITOR file || $VISUAL file')).status).toBe('error')
  expect((await sh('echo "paged$SSH_ASKPASS$GPG_TTY" | $PAGER')).text).toBe('paged')
  expect((await sh('echo url=https://example.com | git credential fill')).text).toContain('prompts disabled')
  expect((await sh(`GIT_EDITOR='echo Two >' git commit -q --allow-empty; git log -1 --format=%s`)).text).toBe(
    'Two',
  )
})

test('Vim gives up where it would wait for keys, and still runs a script', async () => {
  const { run, text } = shell()
  const [waiting, scripted] = await Promise.all([
    run('vim notes', { timeout: 20_000 }),
    run(`vim -es -c 'normal ihello' -c wq pid`),
  ])
  expect(waiting).toMatchObject({
    summary: 'exit code 1',
    text: expect.stringContaining('Use Read and Edit'),
  })
  expect([scripted.text, text('pid')]).toEqual(['[No output]', 'hello\n'])
})

test('moves a command to the background at its timeout, with all its output, and takes a long timeout', async () => {
  const { run, put, events, progress } = shell()
  const command = 'echo at http://0.0.0.0:8000/; until [ -e go ]; do sleep 0.02; done; echo late'
  const { text, summary } = await run(command, { timeout: 200 })
  expect(summary).toBe('moved to the background')
  put('go', '')
  await expect.poll(() => events[1]?.[1]).toContain('exited with code 0')
  expect(readFileSync(/is in (\S+)]/.exec(text)![1], 'utf8')).toBe('at http://0.0.0.0:8000/\nlate\n')
  expect(progress.at(-1)).toMatchObject({ addresses: ['http://localhost:8000/'], exitCode: 0 })
  expect((await run('sleep 0.05; echo done', { timeout: 1e12 })).text).toBe('done')
})

test.each([
  ['a child', 'sleep 600 & echo $! > pid; wait'],
  ['a child that ignores TERM', `trap '' TERM; sleep 600 & echo $! > pid; wait`],
  ['a child in a group of its own', 'set -m; sleep 600 & echo $! > pid; wait'],
])('settles after an abort only once %s is gone', async (_, command) => {
  const { run, abort, writtenPid } = shell()
  const running = run(`echo started; ${command}`)
  const pid = await writtenPid()
  expect(isRunning(pid)).toBe(true)
  abort()
  expect((await running).text).toMatch(/^started\n[^]*Interrupted/)
  expect(isRunning(pid)).toBe(false)
})

test('keeps the start and the end of a flood', async () => {
  const { run, patches } = shell()
  const { text } = await run('echo first; yes | head -c 10000000; echo last')
  for (const { lines } of patches) expect(lines.length).toBeLessThanOrEqual(1000)
  expect(text.length).toBeLessThan(MAX_KEPT_CHARS + 21_000)
  expect([text.slice(0, 5), text.slice(-4)]).toEqual(['first', 'last'])
  expect(text).toContain('[1,980,011 characters dropped.]')
})

test('names the cause when a command cannot start', async () => {
  const { run, path, events } = shell()
  await expect(run('true', {}, { cwd: path('gone') })).rejects.toThrow('gone does not exist')
  await expect(run('true', { run_in_background: true }, { cwd: path('gone') })).rejects.toThrow(
    'gone does not exist',
  )
  await expect(run(`# ${'x'.repeat(200_000)}`)).rejects.toThrow('limit of 128 KB')
  expect(events).toEqual([])
})

test('a background command outlives its turn, shows its output, and reports its exit', async () => {
  const { start, abort, put, events } = shell()
  const { id, file } = await start('echo early; until [ -e go ]; do sleep 0.02; done; echo late; exit 4')
  abort()
  await expect.poll(() => readFileSync(file, 'utf8')).toBe('early\n')
  put('go', '')
  await expect.poll(() => events.length).toBe(3)
  const report = expect.stringMatching(new RegExp(`${id} \\(echo early.*code 4[^]*early\nlate$`))
  expect(events).toEqual([
    ['lead', 1],
    ['lead', report],
    ['lead', 0],
  ])
})

test('only its owner stops a background command, and hears of no exit', async () => {
  const { start, commands, events, writtenPid } = shell()
  const { id } = await start('sleep 600 & echo $! > pid; wait')
  const pid = await writtenPid()
  expect(await commands.forOwner('other').stop(id)).toBe(false)
  expect(await commands.forOwner('lead').stop(id)).toBe(true)
  expect(isRunning(pid)).toBe(false)
  expect(await commands.forOwner('lead').stop(id)).toBe(false)
  expect(events).toEqual([
    ['lead', 1],
    ['lead', 0],
  ])
})

test("stops only one owner's commands, and lists none that was starting as its turn was interrupted", async () => {
  const { start, run, abort, commands, listed } = shell()
  await Promise.all([start('sleep 600', 'other'), start('sleep 600')])
  const starting = run('sleep 600', { run_in_background: true })
  abort()
  await commands.stop('lead', 'all')
  expect((await starting).text).toContain('Interrupted')
  expect(Object.fromEntries(listed)).toEqual({ lead: [], other: ['sleep 600'] })
})

test('runs in the foreground when background tasks are disabled', async () => {
  const { run, context } = shell()
  const env = { ...context.env, CLAUDE_CODE_DISABLE_BACKGROUND_TASKS: 'true' }
  expect((await run('echo here', { run_in_background: true }, { env })).text).toBe('here')
  expect((await run('sleep 600', { timeout: 200 }, { env })).text).toContain('Timed out after 0.2 s')
  const { text } = await run('sleep 600 & echo $!', {}, { env })
  expect(text).toContain('What it left running was ended')
  expect(isRunning(text.split('\n')[0]!)).toBe(false)
})
