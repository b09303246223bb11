import { join } from 'node:path'
import { expect, test } from 'vitest'
import { fileIn } from '#testing/probes'
import { startTreeline } from '#testing/vitest'
import { json, startOnTerminal, touch } from '#testing/cli'

test('rule lists split on commas and spaces outside parentheses, and may repeat', async () => {
  const treeline = await startTreeline()
  const rules = [
    ...['--allowedTools', 'Bash(make a,b *) Edit,Bash(cargo build)', '--allowed-tools', 'Bash(go vet)'],
    ...['--disallowedTools', 'Bash(make a,b clean), WebFetch'],
  ]
  const decide = async (tool: string, input: object) =>
    (await json(treeline, 'check', ...rules, tool, JSON.stringify(input))).decision

  expect(await decide('Bash', { command: 'make a,b all && cargo build && go vet' })).toBe('allow')
  expect(await decide('Edit', { file_path: join(treeline.project, 'a.ts') })).toBe('allow')
  expect(await decide('Bash', { command: 'make a,b clean' })).toBe('deny')
  expect(await decide('Bash', { command: 'make other' })).toBe('ask')
})

test("several rules may follow one flag, and leave the prompt and check's tool alone", async () => {
  const treeline = await startTreeline({ scenes: { 'Read it': [touch] } })
  const rules = ['--disallowedTools', 'WebFetch', 'Task', '--allowedTools', 'Edit', 'mcp__x', 'Bash(touch *)']
  expect(await json(treeline, 'run', ...rules, 'Read it')).toMatchObject({
    title: 'Read it',
    state: 'completed',
  })
  expect(fileIn(treeline, 'mark')).toBe('')
  expect((await json(treeline, 'check', ...rules, 'Bash', '{"command": "make"}')).decision).toBe('ask')
  expect((await json(treeline, 'check', ...rules, 'Agent', '{}')).decision).toBe('deny')
  expect((await json(treeline, 'run', ...rules, '--', 'Read')).title).toBe('Read')
  expect((await json(treeline, 'run', ...rules)).error.message).toContain('what the agent should do')
  expect((await json(treeline, 'run', '--add-dir', 'a', 'b', 'Hi')).error.message).toContain(
    'repeat an option',
  )
})

test("a folder's allow rules count only while it is trusted", async () => {
  const treeline = await startTreeline({
    files: { '.claude/settings.json': JSON.stringify({ permissions: { allow: ['Bash(make *)'] } }) },
  })
  const check = async () => (await treeline.cli(['check', 'Bash', '{"command": "make all"}'])).stdout

  expect(await check()).toMatch(/^ask: /)
  expect(await json(treeline, 'trust', '.')).toEqual({ folder: treeline.project, trusted: true })
  expect(await check()).toMatch(/^allow: .*Bash\(make \*\)/)
  await treeline.cli(['trust', '--revoke'])
  expect(await check()).toMatch(/^ask: /)
})

test('trust lists what it turns on and where, and at a terminal asks first', async () => {
  const treeline = await startTreeline({
    files: { '.mcp.json': JSON.stringify({ mcpServers: { db: { command: './db.sh' } } }), 'docs/a.md': '' },
  })
  const dryRun = () => json(treeline, 'trust', '--dry-run')
  const asking = startOnTerminal(treeline, ['trust', 'docs'])
  await expect.poll(asking.output).toContain('Type yes to trust it')
  expect(asking.output()).toContain(
    `That is the whole repository, not only ${join(treeline.project, 'docs')}.`,
  )
  asking.type('no\r')
  expect((await asking.child).exitCode).not.toBe(0)
  expect(await dryRun()).toMatchObject({
    trusted: false,
    grants: [{ kind: 'server', text: 'db: ./db.sh', file: '.mcp.json' }],
  })

  expect((await treeline.cli(['trust'])).stderr).toContain(
    'MCP servers that start (.mcp.json)\n  db: ./db.sh',
  )
  expect(await dryRun()).toMatchObject({ trusted: true })
  await treeline.cli(['trust', '..'])
  expect((await treeline.cli(['trust', '--revoke'])).stdout).toContain('is still trusted')
})

test('agents lists the definitions in force and the files with faults', async () => {
  const treeline = await startTreeline({
    files: {
      '.claude/agents/reviewer.md':
        '---\nname: reviewer\ndescription: Reviews\ntools: Read, Grep\n---\nReview.',
      '.claude/agents/nameless.md': '---\ndescription: Has no name\n---\nHelp.',
    },
  })
  const given = JSON.stringify({ tester: { description: 'Tests', prompt: 'Test.', model: 'haiku' } })
  const { agents, problems } = await json(treeline, 'agents', '--agents', given)
  expect(agents).toContainEqual(
    expect.objectContaining({ name: 'reviewer', scope: 'project', tools: ['Read', 'Grep'], model: null }),
  )
  expect(agents).toContainEqual(expect.objectContaining({ name: 'tester', scope: 'cli', model: 'haiku' }))
  expect(problems).toMatchObject([{ path: join(treeline.project, '.claude/agents/nameless.md') }])

  const { stdout } = await treeline.cli(['agents', '--cwd', 'project'], { cwd: treeline.root })
  expect(stdout).toMatch(/^reviewer +project +inherit +Reviews$/m)
  expect(stdout).toContain('nameless.md')
})
