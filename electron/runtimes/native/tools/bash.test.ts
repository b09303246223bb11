import { readFileSync } from 'node:fs'
import { expect, onTestFinished, test } from 'vitest'
import { word } from '#shared/language/coded'
import { isRunning, toolBench } from '#testing/tool-bench'
import { BackgroundCommands } from './background-commands'
import { bashTool } from './bash'
import { MAX_KEPT_CHARS } from '../../../platform/processes/bounded-output'

function shell() {
  const bench = toolBench({ pid: '' })
  const events: unknown[][] = []
  const commands = new BackgroundCommands({
    onChange: (...event) => events.push(event),
    onExit: (id, report) => events.push([id, word(report)]),
    onSaved: () => undefined,
  })
  onTestFinished(() => commands.stopAll())
  const run = (command: string, input = {}, changes = {}) =>
    bench.call(bashTool(commands.forOwner('lead')), { command, ...input }, changes)
  const start = async (command: string, owner = 'lead') => {
    const { text } = await bench.call(bashTool(commands.forOwner(owner)), {
      command,
      run_in_background: true,
    })
    return { id: /task id (\S+)\./.exec(text)![1], file: /is in (\S+)/.exec(text)![1] }
  }
  const writtenPid = async () => {
    await expect.poll(() => bench.text('pid')).toMatch(/^\d+\n/)
    return bench.text('pid')
  }
  return { ...bench, commands, events, run, start, writtenPid }
}

test('runs in the folder with only the given environment and no input', async () => {
  const { run, context } = shell()
  expect((await run('pwd; cat; echo "[$VITEST]" $HOME')).text).toBe(`${context.cwd}\n[] ${context.env.HOME}`)
})

test('starts afresh each time', async () => {
  const { run, context } = shell()
  expect((await run('cd ..; export A=1')).text).toBe('[No output]')
  expect((await run('echo "$PWD[$A]"')).text).toBe(`${context.cwd}[]`)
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
  const { text } = await shell().run(String.raw`printf '\033[1;31mred\033[0m \033]0;title\007日本\0\007'`)
  expect(text).toBe('red 日本')
})

test('returns when the shell exits, and ends a stray that holds the output', async () => {
  const { text, status } = await shell().run('sleep 600 & echo $!')
  expect([status, text]).toEqual([undefined, expect.stringContaining('What it left running was ended')])
  expect(isRunning(text.split('\n')[0]!)).toBe(false)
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

test('says when a command timed out', async () => {
  const output = await shell().run('sleep 600', { timeout: 200 })
  expect(output).toMatchObject({ status: 'error', text: expect.stringContaining('Timed out after 0.2 s') })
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
  const { text } = await shell().run('echo first; yes | head -c 100000000; echo last')
  expect(text.length).toBeLessThan(MAX_KEPT_CHARS + 21_000)
  expect([text.slice(0, 5), text.slice(-4)]).toEqual(['first', 'last'])
  expect(text).toContain('[91,980,011 characters dropped.]')
})

test('names the cause when a command cannot start', async () => {
  const { run, path, commands } = shell()
  await expect(run('true', {}, { cwd: path('gone') })).rejects.toThrow('gone does not exist')
  await expect(run('true', { run_in_background: true }, { cwd: path('gone') })).rejects.toThrow(
    'gone does not exist',
  )
  await expect(run(`# ${'x'.repeat(200_000)}`)).rejects.toThrow('limit of 128 KB')
  await expect.poll(() => commands.size).toBe(0)
})

test('a background command outlives its turn, shows its output, and reports its exit', async () => {
  const { start, abort, put, events, commands } = shell()
  const { id, file } = await start('echo early; until [ -e go ]; do sleep 0.02; done; echo late; exit 4')
  abort()
  await expect.poll(() => readFileSync(file, 'utf8')).toBe('early\n')
  put('go', '')
  await expect.poll(() => commands.size).toBe(0)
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
  expect(await commands.stop('other', id)).toBe(false)
  expect(await commands.stop('lead', id)).toBe(true)
  expect(isRunning(pid)).toBe(false)
  expect(await commands.stop('lead', id)).toBe(false)
  expect(events).toEqual([
    ['lead', 1],
    ['lead', 0],
  ])
})

test("stops all of one owner's commands, even one that is still starting", async () => {
  const { start, commands } = shell()
  await start('sleep 600', 'other')
  const starting = start('sleep 600')
  await commands.stopAll('lead')
  await starting
  expect(commands.size).toBe(1)
  await commands.stopAll()
  expect(commands.size).toBe(0)
})

test('runs in the foreground when background tasks are disabled', async () => {
  const { run, context } = shell()
  const env = { ...context.env, CLAUDE_CODE_DISABLE_BACKGROUND_TASKS: 'true' }
  expect((await run('echo here', { run_in_background: true }, { env })).text).toBe('here')
})
