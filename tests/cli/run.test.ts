import { existsSync } from 'node:fs'
import { join } from 'node:path'
import { describe, expect, test } from 'vitest'
import { prepareSandbox, startTreeline } from '#testing/vitest'
import { writeFiles } from '../../electron/demo/sandbox'
import { call, say, type Step } from '../../electron/demo/script'
import { json } from '#testing/cli'

const repeatResult: Step = ({ results }) => say(results[0]!.text)

describe('run', () => {
  test("starts a supervisor, prints only the result, and gives a later session's tools their own caller's environment", async () => {
    const sandbox = await prepareSandbox({
      scenes: {
        Greet: [say('Hello, 世界.')],
        Show: [call('Bash', { command: 'echo "$COLOUR $PATH"' }), repeatResult],
      },
    })
    expect(await sandbox.cli(['run', 'Greet me'], { env: { COLOUR: 'red' } })).toEqual({
      exitCode: 0,
      stdout: 'Hello, 世界.\n',
      stderr: '',
    })

    const env = { COLOUR: 'green', PATH: '/usr/bin:/bin' }
    const { stdout } = await sandbox.cli(['run', '--allowedTools', 'Bash', 'Show it'], { env })
    expect(stdout.trim()).toBe('green /usr/bin:/bin')
  })

  test('prints the session with --json, set up as the options say', async () => {
    const treeline = await startTreeline({ files: { 'api/a.txt': '' } })
    const options = ['--cwd', 'api', '--name', 'Audit', '--model', 'opus', '--effort', 'low']
    expect(await json(treeline, 'run', ...options, '--permission-mode', 'plan', 'Look')).toMatchObject({
      title: 'Audit',
      cwd: join(treeline.project, 'api'),
      state: 'completed',
      result: 'Done.',
      model: expect.stringContaining('opus'),
      effort: 'low',
      permissionMode: 'plan',
      source: 'treeline',
      usage: { outputTokens: expect.any(Number), costUsd: expect.any(Number) },
    })
  })

  test('exits with 3 at a prompt, and names the command that settles it', async () => {
    const treeline = await startTreeline({ scenes: { Mark: [call('Bash', { command: 'touch mark' })] } })
    const { exitCode, stdout, stderr } = await treeline.cli(['run', 'Mark it'])
    expect({ exitCode, stdout }).toEqual({ exitCode: 3, stdout: '' })
    expect(stderr).toContain('touch mark')

    await treeline.cli(/treeline (allow \w+)/.exec(stderr)![1]!.split(' '))
    expect((await treeline.cli(['wait', /Session (\w+)/.exec(stderr)![1]!])).exitCode).toBe(0)
    expect(existsSync(join(treeline.project, 'mark'))).toBe(true)
  })

  test('exits with 1 when the session fails, with the cause on standard error', async () => {
    const treeline = await startTreeline({ script: () => ({ error: { status: 400 } }) })
    const { exitCode, stdout, stderr } = await treeline.cli(['run', 'Hi'])
    expect({ exitCode, stdout }).toEqual({ exitCode: 1, stdout: '' })
    expect(stderr).toContain('invalid_request_error')
  })

  test('exits with 1 when there is no key, and with 3 when it is rejected, since a good one lets the session go on', async () => {
    const treeline = await startTreeline({ key: false })
    const stderr = expect.stringMatching(/key/i)
    expect(await treeline.cli(['run', 'Hi'])).toMatchObject({ exitCode: 1, stderr })

    const env = { ANTHROPIC_API_KEY: 'wrong' }
    expect(await treeline.cli(['run', 'Hi'], { env })).toEqual({ exitCode: 3, stdout: '', stderr })
    treeline.model.rejections.length = 0
  })

  test('tells of faulty files and of what awaits trust, until the folder is trusted', async () => {
    const treeline = await startTreeline({
      files: {
        '.claude/settings.json': JSON.stringify({ permissions: { allow: ['Bash(make *)'] } }),
        '.claude/agents/nameless.md': '---\ndescription: Has no name\n---\nHelp.',
      },
    })
    const before = await treeline.cli(['run', 'Hi'])
    expect(before.stdout).toBe('Done.\n')
    expect(before.stderr).toContain('nameless.md')
    expect(before.stderr).toContain(`treeline trust ${treeline.project}`)

    await treeline.cli(['trust'])
    expect((await treeline.cli(['run', 'Hi'])).stderr).not.toContain('treeline trust')
  })

  test('a bare --worktree does not take the prompt for its name', async () => {
    const treeline = await startTreeline()
    expect(await json(treeline, 'run', '--worktree', 'Fix the build')).toMatchObject({
      title: 'Fix the build',
    })
    expect((await json(treeline, 'run', '--worktree', 'fix')).error.message).toContain("worktree's name")
  })
})

describe('run --batch', () => {
  test.each(['utf8', 'utf16le'] as const)(
    'starts a session for each line of a %s file from Windows',
    async (encoding) => {
      const jobs = '\uFEFF{"prompt":"Один"}\r\n\r\n  \r\n{"prompt":"Two","cwd":"api","name":"Second"}\r\n'
      const treeline = await startTreeline({
        files: { 'api/a.txt': '', 'jobs.jsonl': Buffer.from(jobs, encoding) },
      })
      const sessions = await json(treeline, 'run', '--bg', '--batch', 'jobs.jsonl', '--model', 'haiku')
      expect(sessions).toMatchObject([
        { title: 'Один', cwd: treeline.project, model: expect.stringContaining('haiku') },
        { title: 'Second', cwd: join(treeline.project, 'api') },
      ])
      const settled = await json(treeline, 'wait', sessions[0].id, sessions[1].id.slice(0, 8))
      expect(settled).toMatchObject([{ state: 'completed' }, { state: 'completed' }])
    },
  )

  test('names a bad line by its number, and starts nothing', async () => {
    const treeline = await startTreeline()
    for (const [line, cause] of [
      ['{"prompt": "cut', 'JSON'],
      ['{"prompt": " "}', 'The prompt is empty'],
      ['{"promt": "Hi"}', '"prompt"'],
      ['["Hi"]', 'is an object'],
      ['{"prompt": "Hi", "cwd": "nowhere"}', 'There is no folder'],
    ]) {
      await writeFiles(treeline.project, { 'jobs.jsonl': `{"prompt": "Fine"}\n\n${line}\n` })
      const { exitCode, stderr } = await treeline.cli(['run', '--bg', '--batch', 'jobs.jsonl'])
      expect(exitCode).toBe(2)
      expect(stderr).toContain('jobs.jsonl, line 3: ')
      expect(stderr).toContain(cause)
    }
    expect(await json(treeline, 'ls')).toEqual([])
  })
})

test('wrong usage exits with 2, and with --json prints the error as its one value', async () => {
  const treeline = await startTreeline({
    files: { 'empty.jsonl': '\n', 'long.jsonl': '{"prompt":"Hi"}\n'.repeat(1001) },
  })
  for (const [args, cause] of [
    [['run'], 'what the agent should do'],
    [['run', '  '], 'The prompt is empty'],
    [['run', 'two', 'words'], 'quotes'],
    [['run', '--demo', 'Hi'], '--demo'],
    [['run', '--cwd', 'nowhere', 'Hi'], 'nowhere'],
    [['run', '--cwd', '', 'Hi'], 'The path is empty'],
    [['run', '--model', 'gpt', 'Hi'], 'Unknown model'],
    [['run', '--permission-mode', 'yolo', 'Hi'], 'acceptEdits'],
    [['run', '--max-budget-usd', 'lots', 'Hi'], 'above zero'],
    [['run', '--agents', '{oops', 'Hi'], 'not JSON'],
    [['run', '--batch', 'missing.jsonl'], 'missing.jsonl'],
    [['run', '--batch', 'empty.jsonl'], '0 sessions'],
    [['run', '--batch', 'long.jsonl'], '1 to 1000'],
    [['check', 'Bash', '"ls"'], 'JSON object'],
    [['check', 'bash', '{}'], 'Write Bash'],
    [['task'], 'Name one of the commands'],
    [['import', ''], 'The path is empty'],
    [['tree', 'ffffffff'], 'ffffffff'],
    [['allow', 'ffffffff'], 'ffffffff'],
    [['stauts'], 'Did you mean status'],
  ] as const) {
    const { exitCode, stdout, stderr } = await treeline.cli([...args, '--json'])
    const { error } = JSON.parse(stdout)
    expect({ args, exitCode, message: error.message }).toEqual({
      args,
      exitCode: 2,
      message: expect.stringContaining(cause),
    })
    expect(stderr).toContain(error.message)
  }
  expect(await json(treeline, 'ls')).toEqual([])
})

test('wait says why a session failed', async () => {
  const treeline = await startTreeline({ scenes: { Refuse: [{ text: 'No.', stopReason: 'refusal' }] } })
  const { id } = await treeline.start('Refuse this')
  const { exitCode, stderr } = await treeline.cli(['wait', id])
  expect(exitCode).toBe(1)
  expect(stderr).toContain('failed: The model refused')
})
