import { join } from 'node:path'
import { expect, test } from 'vitest'
import { fileIn } from '#testing/probes'
import { prepareSandbox } from '#testing/vitest'
import { json, startOnTerminal, touch } from '#testing/cli'

test('rule lists split on commas and spaces outside parentheses, and may repeat', async () => {
  const sandbox = await prepareSandbox()
  const rules = [
    ...['--allowedTools', 'Bash(make a,b *) Edit,Bash(cargo build)', '--allowed-tools', 'Bash(go vet)'],
    ...['--disallowedTools', 'Bash(make a,b clean), WebFetch'],
  ]
  const decide = async (tool: string, input: object) =>
    (await json(sandbox, 'check', ...rules, tool, JSON.stringify(input))).decision

  expect(await decide('Bash', { command: 'make a,b all' })).toBe('allow')
  expect(await decide('Bash', { command: 'cargo build' })).toBe('allow')
  expect(await decide('Bash', { command: 'go vet' })).toBe('allow')
  expect(await decide('Edit', { file_path: join(sandbox.project, 'a.ts') })).toBe('allow')
  expect(await decide('Bash', { command: 'make a,b clean' })).toBe('deny')
  expect(await decide('Bash', { command: 'make other' })).toBe('ask')
})

test("several rules may follow one flag, and leave the prompt and check's tool alone", async () => {
  const sandbox = await prepareSandbox({ scenes: { 'Read it': [touch] } })
  const rules = ['--disallowedTools', 'WebFetch', 'Task', '--allowedTools', 'Edit', 'mcp__x', 'Bash(touch *)']
  expect(await json(sandbox, 'run', ...rules, 'Read it')).toMatchObject({
    title: 'Read it',
    state: 'completed',
  })
  expect(fileIn(sandbox, 'mark')).toBe('')
  expect((await json(sandbox, 'check', ...rules, 'Bash', '{"command": "make"}')).decision).toBe('ask')
  expect((await json(sandbox, 'check', ...rules, 'Agent', '{}')).decision).toBe('deny')
  expect((await json(sandbox, 'run', ...rules, '--', 'Read')).title).toBe('Read')
  expect((await json(sandbox, 'run', ...rules)).error.message).toContain('what the agent should do')
  expect((await json(sandbox, 'run', '--add-dir', 'a', 'b', 'Hi')).error.message).toContain(
    'repeat an option',
  )
})

test("a folder's allow rules count only while it is trusted", async () => {
  const sandbox = await prepareSandbox({
    files: { '.claude/settings.json': JSON.stringify({ permissions: { allow: ['Bash(make *)'] } }) },
  })
  const check = async () => (await sandbox.cli(['check', 'Bash', '{"command": "make all"}'])).stdout

  expect(await check()).toMatch(/^ask: /)
  expect(await json(sandbox, 'trust', '.')).toEqual({ folder: sandbox.project, trusted: true })
  expect(await check()).toMatch(/^allow: .*Bash\(make \*\)/)
  await sandbox.cli(['trust', '--revoke'])
  expect(await check()).toMatch(/^ask: /)
})

test('trust lists what it turns on and where, and at a terminal asks first', async () => {
  const sandbox = await prepareSandbox({
    files: { '.mcp.json': JSON.stringify({ mcpServers: { db: { command: './db.sh' } } }), 'docs/a.md': '' },
  })
  const dryRun = () => json(sandbox, 'trust', '--dry-run')
  const asking = startOnTerminal(sandbox, ['trust', 'docs'])
  await expect.poll(asking.output).toContain('Type yes to trust it')
  expect(asking.output()).toContain(
    `That is the whole repository, not only ${join(sandbox.project, 'docs')}.`,
  )
  asking.type('no\r')
  expect((await asking.child).exitCode).not.toBe(0)
  expect(await dryRun()).toMatchObject({
    trusted: false,
    grants: [{ kind: 'server', text: 'db: ./db.sh', file: '.mcp.json' }],
  })

  expect((await sandbox.cli(['trust'])).stderr).toContain('MCP servers that start (.mcp.json)\n  db: ./db.sh')
  expect(await dryRun()).toMatchObject({ trusted: true })
  await sandbox.cli(['trust', '..'])
  expect((await sandbox.cli(['trust', '--revoke'])).stdout).toContain('is still trusted')
})

test('agents lists the definitions in force and the files with faults', async () => {
  const sandbox = await prepareSandbox({
    files: {
      '.claude/agents/reviewer.md':
        '---\nname: reviewer\ndescription: Reviews\ntools: Read, Grep\n---\nReview.',
      '.claude/agents/nameless.md': '---\ndescription: Has no name\n---\nHelp.',
    },
  })
  const given = JSON.stringify({ tester: { description: 'Tests', prompt: 'Test.', model: 'haiku' } })
  const { agents, problems } = await json(sandbox, 'agents', '--agents', given)
  expect(agents).toContainEqual(
    expect.objectContaining({ name: 'reviewer', scope: 'project', tools: ['Read', 'Grep'], model: null }),
  )
  expect(agents).toContainEqual(expect.objectContaining({ name: 'tester', scope: 'cli', model: 'haiku' }))
  expect(problems).toMatchObject([{ path: join(sandbox.project, '.claude/agents/nameless.md') }])

  const { stdout } = await sandbox.cli(['agents', '--cwd', 'project'], { cwd: sandbox.root })
  expect(stdout).toMatch(/^reviewer +project +inherit +Reviews$/m)
  expect(stdout).toContain('nameless.md')
})
