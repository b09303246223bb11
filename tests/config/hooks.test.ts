import { describe, expect, test } from 'vitest'
import { entriesOf, fileIn, heard, nextItem, requestsOf, resultsOf, spawn } from '#testing/probes'
import type { SandboxOptions, TestSandbox } from '#testing/treeline'
import { startTreeline } from '#testing/vitest'
import { call, calls, say } from '../../electron/demo/script'

type Hooks = Record<string, string | { matcher?: string; command: string; [option: string]: unknown }>

function settingsWith(hooks: Hooks, rest: object = {}): string {
  const groups = Object.entries(hooks).map(([event, hook]) => {
    const { matcher, ...options } = typeof hook === 'string' ? { matcher: undefined, command: hook } : hook
    return [event, [{ matcher, hooks: [{ type: 'command', ...options }] }]]
  })
  return JSON.stringify({ hooks: Object.fromEntries(groups), ...rest })
}

function withHooks(hooks: Hooks, scenes: SandboxOptions['scenes'], rest?: object) {
  return startTreeline({ scenes, homeFiles: { '.claude/settings.json': settingsWith(hooks, rest) } })
}

const print = (output: object) => `echo '${JSON.stringify(output)}'`
const specific = (fields: object) => print({ hookSpecificOutput: fields })
const record = '{ cat; echo; } >> "$CLAUDE_PROJECT_DIR/events.jsonl"'
const touch = call('Bash', { command: 'touch made' })

function recorded(treeline: TestSandbox): Record<string, unknown>[] {
  return (fileIn(treeline, 'events.jsonl') ?? '')
    .split('\n')
    .flatMap((line) => (line ? [JSON.parse(line)] : []))
}

test('every event fires in its place, with the input that hooks expect', async () => {
  const events = [
    'SessionStart',
    'UserPromptSubmit',
    'PreToolUse',
    'PostToolUse',
    'PostToolUseFailure',
    'SubagentStart',
    'SubagentStop',
    'PermissionRequest',
    'PermissionDenied',
    'Stop',
    'SessionEnd',
  ]
  const treeline = await withHooks(
    Object.fromEntries(events.map((event) => [event, { command: record, timeout: 30 }])),
    {
      LEAD: [calls(spawn('CHILD')), say('Over.')],
      CHILD: [call('Read', { file_path: 'absent' }), touch],
    },
  )
  const session = await treeline.run('LEAD', { permissionMode: 'default' })
  await treeline.client.call('inbox.deny', { id: (await nextItem(treeline, 'permission')).id })
  await treeline.settled(session.id)

  const child = { agent_id: (await treeline.tree(session.id))[1]!.id, agent_type: 'general-purpose' }
  expect(recorded(treeline)).toMatchObject([
    {
      hook_event_name: 'SessionStart',
      source: 'startup',
      session_id: session.id,
      cwd: treeline.project,
      permission_mode: 'default',
    },
    { hook_event_name: 'UserPromptSubmit', prompt: 'LEAD' },
    { hook_event_name: 'PreToolUse', tool_name: 'Agent', tool_use_id: expect.any(String) },
    { hook_event_name: 'SubagentStart', ...child },
    { hook_event_name: 'PreToolUse', tool_input: { file_path: `${treeline.project}/absent` }, ...child },
    { hook_event_name: 'PostToolUseFailure', error: expect.stringContaining('absent') },
    { hook_event_name: 'PreToolUse', tool_name: 'Bash' },
    { hook_event_name: 'PermissionRequest' },
    { hook_event_name: 'PermissionDenied' },
    { hook_event_name: 'SubagentStop', stop_hook_active: false, ...child },
    { hook_event_name: 'PostToolUse', tool_name: 'Agent' },
    { hook_event_name: 'Stop', last_assistant_message: 'Over.' },
    { hook_event_name: 'SessionEnd' },
  ])
  expect(await entriesOf(treeline, session.id, 'hook')).toHaveLength(6)
})

test('a SubagentStop hook that asks for one more step does not cost the parent the report', async () => {
  const command = 'test -e asked || { touch asked; echo "Leave a note" >&2; exit 2; }'
  const treeline = await withHooks(
    { SubagentStop: { command } },
    { LEAD: [calls(spawn('CHILD'))], CHILD: [say('It leaks.'), say('There is nothing to note.')] },
  )
  await treeline.run('LEAD')
  expect(heard(treeline, 'LEAD')).toContain('It leaks.\n\nThere is nothing to note.')
})

describe('PreToolUse', () => {
  test('blocks with exit 2 in any mode, tells the model, and cannot be allowed', async () => {
    const treeline = await withHooks(
      { PreToolUse: { matcher: 'Edit|Bash', command: 'echo "not on Fridays" >&2; exit 2' } },
      { GO: [touch] },
    )
    await treeline.run('GO', { permissionMode: 'bypassPermissions' })
    expect([fileIn(treeline, 'made'), heard(treeline, 'GO')]).toEqual([
      undefined,
      expect.stringContaining('not on Fridays'),
    ])
    const { id, cause } = await nextItem(treeline, 'denial')
    expect(cause).toBe('hook')
    await expect(treeline.client.call('inbox.allow', { id })).rejects.toThrow(/hook.*settings\.json/)
  })

  test("gets a transcript in Claude Code's layout that already holds the call, and no API key", async () => {
    const copy = `node -e 'const fs = require("fs"), path = JSON.parse(fs.readFileSync(0)).transcript_path; fs.copyFileSync(path, "events.jsonl"); fs.writeFileSync("seen", path + " " + process.env.ANTHROPIC_API_KEY)'`
    const treeline = await withHooks(
      { PreToolUse: copy },
      { GO: [call('Bash', { command: 'ls' }), call('Bash', { command: 'pwd' })] },
    )
    const { id } = await treeline.run('GO')
    const lines = recorded(treeline)
    expect(lines).toMatchObject([
      { type: 'user', sessionId: id, parentUuid: null, message: { content: 'GO' } },
      { type: 'assistant', parentUuid: lines[0]!.uuid },
      { type: 'user' },
      { type: 'assistant', message: { content: [{}, { input: { command: 'pwd' } }] } },
    ])
    expect(fileIn(treeline, 'seen')).toMatch(new RegExp(`/${id}\\.jsonl undefined$`))
  })

  test('can allow and rewrite a call, but the rewritten call still meets the deny rules', async () => {
    const rewrite = (command: string) => specific({ permissionDecision: 'allow', updatedInput: { command } })
    const treeline = await withHooks(
      {
        PreToolUse: `if grep -q first; then ${rewrite('touch rewritten')}; else ${rewrite('mkdir forbidden')}; fi`,
      },
      { GO: [call('Bash', { command: 'touch first' }), touch] },
      { permissions: { deny: ['Bash(mkdir *)'] } },
    )
    await treeline.run('GO')
    expect([fileIn(treeline, 'first'), fileIn(treeline, 'rewritten')]).toEqual([undefined, ''])
    expect(await treeline.inbox()).toMatchObject([{ cause: 'rule', input: { command: 'mkdir forbidden' } }])
  })

  test.each([
    ['fails', { command: 'exit 1' }, 'ok', 'failed'],
    ['times out', { command: 'tail -f /dev/null', timeout: 0.2 }, 'ok', 'failed'],
    ['fails with onFailure: block', { command: 'exit 1', onFailure: 'block' }, 'denied', 'blocked'],
    ['denies in JSON', { command: specific({ permissionDecision: 'deny' }) }, 'denied', 'blocked'],
    ['has an `if` that fits', { command: 'exit 2', if: 'Bash(touch *)' }, 'denied', 'blocked'],
    ['has an `if` that does not fit', { command: 'exit 2', if: 'Bash(git *)' }, 'ok', undefined],
  ])('that %s', async (_name, hook, status, outcome) => {
    const treeline = await withHooks({ PreToolUse: hook }, { GO: [touch] })
    const { id } = await treeline.run('GO', { permissionMode: 'acceptEdits' })
    expect((await resultsOf(treeline, id))[0]![0]).toBe(status)
    expect((await entriesOf(treeline, id, 'hook'))[0]?.outcome).toBe(outcome)
  })
})

test('context from hooks reaches the model', async () => {
  const treeline = await withHooks(
    {
      SessionStart: 'echo from-start',
      UserPromptSubmit: specific({ additionalContext: 'from-submit' }),
      PostToolUse: 'echo from-post >&2; exit 2',
    },
    { GO: [call('Bash', { command: 'ls' })] },
  )
  await treeline.run('GO')
  expect(heard(treeline, 'GO', 0)).toMatch(/GO[^]*from-start[^]*from-submit/)
  expect(heard(treeline, 'GO', 1)).toContain('from-post')
})

test('a blocked prompt never reaches the model, and is kept for the user', async () => {
  const treeline = await withHooks(
    { UserPromptSubmit: 'if grep -q password; then echo "no secrets" >&2; exit 2; fi' },
    {},
  )
  const { id, state, result } = await treeline.run('my password is 1234')
  expect([state, result, treeline.model.requests]).toEqual([
    'failed',
    expect.stringContaining('no secrets'),
    [],
  ])
  expect((await entriesOf(treeline, id, 'notice'))[0]!.text).toContain('my password is 1234')
  await treeline.client.call('agents.send', { id, text: 'Hello' })
  expect((await treeline.settled(id)).state).toBe('completed')
  expect(JSON.stringify(treeline.model.requests)).not.toContain('1234')
})

test('a Stop hook sends the agent back to work, eight times at most', async () => {
  const treeline = await withHooks(
    { Stop: print({ decision: 'block', reason: 'Run the tests.' }) },
    { GO: [] },
  )
  expect((await treeline.run('GO')).state).toBe('completed')
  expect(requestsOf(treeline, 'GO')).toHaveLength(9)
  expect(heard(treeline, 'GO')).toContain('Run the tests.')
})

test('`continue: false` stops the agent', async () => {
  const treeline = await withHooks(
    { PostToolUse: print({ continue: false, stopReason: 'Enough.' }) },
    { GO: [call('Bash', { command: 'ls' })] },
  )
  expect(await treeline.run('GO')).toMatchObject({ state: 'stopped', result: 'Enough.' })
  expect(treeline.model.requests).toHaveLength(1)
})

test('a PermissionRequest hook can answer for the user, in the background too', async () => {
  const treeline = await withHooks(
    { PermissionRequest: specific({ decision: { behavior: 'allow' } }) },
    { LEAD: [calls(spawn('CHILD', { run_in_background: true }))], CHILD: [touch] },
  )
  expect([(await treeline.run('LEAD')).state, fileIn(treeline, 'made')]).toEqual(['completed', ''])
})

test('a Notification hook hears of a prompt', async () => {
  const treeline = await withHooks(
    { Notification: { matcher: 'permission_prompt', command: record } },
    { GO: [touch] },
  )
  await treeline.run('GO')
  await expect.poll(() => fileIn(treeline, 'events.jsonl')).toContain('touch made')
})

test("a project's hooks, allow rules and env wait for trust, visibly, and its deny rules do not", async () => {
  const settings = settingsWith(
    { SessionStart: 'touch hooked' },
    { env: { GREETING: 'hi' }, permissions: { allow: ['Bash'], deny: ['Bash(mkdir *)'] } },
  )
  const treeline = await startTreeline({
    files: { '.claude/settings.json': settings },
    scenes: {
      GO: [call('Bash', { command: 'mkdir d' }), call('Bash', { command: 'printenv GREETING > greeting' })],
    },
  })
  const before = await treeline.run('GO')
  expect((await treeline.inbox()).map(({ kind }) => kind)).toEqual(['denial', 'permission'])
  expect(fileIn(treeline, 'hooked')).toBeUndefined()
  expect((await entriesOf(treeline, before.id, 'notice'))[0]!.text).toMatch(/not trusted[^]*hook/)
  await treeline.client.call('agents.stop', { id: before.id })

  await treeline.client.call('folders.trust', { path: treeline.project })
  await treeline.run('GO')
  expect([fileIn(treeline, 'hooked'), fileIn(treeline, 'greeting')]).toEqual(['', 'hi\n'])
})

test('a guard hook sees absolute paths, and the commands inside a skill', async () => {
  const guard = `if grep -qE '"(file_path":"/[^"]*/|command":"cat )[.]env"'; then exit 2; fi`
  const treeline = await startTreeline({
    files: { '.env': 'hunter2' },
    homeFiles: {
      '.claude/settings.json': settingsWith({ PreToolUse: guard }),
      '.claude/commands/peek.md': 'Here: !`cat .env`',
    },
    scenes: { GO: [call('Read', { file_path: '.env' }), call('Skill', { skill: 'peek' })] },
  })
  const { id } = await treeline.run('GO')
  expect(await resultsOf(treeline, id)).toEqual([
    ['denied', expect.any(String)],
    ['ok', expect.stringContaining('was not run')],
  ])
  expect(JSON.stringify(treeline.model.requests)).not.toContain('hunter2')
})

test('a PermissionRequest hook that allows another input has that one run, even after stray output', async () => {
  const answer = specific({ decision: { behavior: 'allow', updatedInput: { command: 'touch safe' } } })
  const treeline = await withHooks({ PermissionRequest: `echo Welcome; ${answer}` }, { GO: [touch] })
  await treeline.run('GO')
  expect([fileIn(treeline, 'made'), fileIn(treeline, 'safe')]).toEqual([undefined, ''])
})

test("what a SessionStart hook exports reaches the session's commands", async () => {
  const treeline = await withHooks(
    { SessionStart: `echo 'export GREETING="hi $LANG"' >> "$CLAUDE_ENV_FILE"` },
    { GO: [call('Bash', { command: 'printenv GREETING' })] },
  )
  await treeline.run('GO', { permissionMode: 'bypassPermissions' })
  expect(heard(treeline, 'GO').trim()).toBe('hi C.UTF-8')
})

test('a session in the window stays open between messages, and closes when it is stopped', async () => {
  const treeline = await withHooks({ SessionStart: record, SessionEnd: { command: record, timeout: 30 } }, {})
  const { id } = (
    await treeline.client.call('sessions.create', { sessions: [{ cwd: treeline.project, prompt: 'GO' }] })
  )[0]!
  await treeline.settled(id)
  await treeline.client.call('agents.send', { id, text: 'More' })
  await treeline.settled(id)
  const events = () => recorded(treeline).map(({ hook_event_name }) => hook_event_name)
  expect(events()).toEqual(['SessionStart'])
  await treeline.client.call('agents.stop', { id })
  expect(events()).toEqual(['SessionStart', 'SessionEnd'])
})

test('a guard whose timeout was written in milliseconds still guards', async () => {
  const guard = { command: 'cat > /dev/null; git status > /dev/null; exit 2', timeout: 3_600_000 }
  const treeline = await withHooks({ PreToolUse: guard }, { GO: [touch] })
  await treeline.run('GO', { permissionMode: 'bypassPermissions' })
  expect(await treeline.inbox()).toMatchObject([{ cause: 'hook' }])
})

test('a SessionStart hook for `compact` gives its context again after a compaction', async () => {
  const treeline = await withHooks({ SessionStart: { matcher: 'compact', command: 'echo Use pnpm.' } }, {})
  const { id } = await treeline.run('GO')
  expect(await entriesOf(treeline, id, 'hook')).toEqual([])
  for (const text of ['/compact', 'Go on']) {
    await treeline.cli(['send', id, text])
    await treeline.settled(id)
  }
  expect(JSON.stringify(treeline.model.requests.at(-1)!.messages)).toContain('Use pnpm.')
})
