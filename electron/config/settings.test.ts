import { chmod } from 'node:fs/promises'
import { describe, expect, test } from 'vitest'
import { configFolders, like, loadFrom } from '#testing/config-folders'

const MANAGED = 'managed/managed-settings.json'
const LOCAL = 'repo/.claude/settings.local.json'
const PROJECT = 'repo/.claude/settings.json'
const USER = 'home/.claude/settings.json'
const hooks = (command) => ({ Stop: [{ hooks: [{ type: 'command', command }] }] })
const rulesOf = ({ rules }) => rules.map(({ verdict, text }) => `${verdict} ${text}`)
const commandsOf = (profile) => profile.hooks.map(({ command }) => command)

describe('merging', () => {
  test('lists merge, and each rule knows its source and root', async () => {
    const deny = (rule) => ({ permissions: { deny: [rule] } })
    const folders = await configFolders({
      [MANAGED]: deny('Read(m)'),
      'managed/managed-settings.d/10-more.json': deny('Read(d)'),
      'repo/app/.claude/settings.json': deny('Read(a)'),
      [LOCAL]: deny('Read(l)'),
      [PROJECT]: { permissions: { ask: ['Read(p)'], additionalDirectories: ['../docs', '~/notes'] } },
      [USER]: deny('Read(u)'),
    })
    const { at } = folders
    const profile = await folders.load({
      cwd: 'repo/app',
      allowedTools: ['Grep'],
      disallowedTools: ['Glob'],
      addDirs: [at('x')],
    })
    expect(profile.rules.map(Object.values)).toEqual([
      ['deny', 'Read(d)', at('managed/managed-settings.d/10-more.json'), at('repo')],
      ['deny', 'Read(m)', at(MANAGED), at('repo')],
      ['deny', 'Glob', '--disallowedTools', at('repo/app')],
      ['allow', 'Grep', '--allowedTools', at('repo/app')],
      ['deny', 'Read(a)', at('repo/app/.claude/settings.json'), at('repo/app')],
      ['deny', 'Read(l)', at(LOCAL), at('repo')],
      ['ask', 'Read(p)', at(PROJECT), at('repo')],
      ['deny', 'Read(u)', at(USER), at('home/.claude')],
    ])
    expect(profile.extraFolders).toEqual([at('x'), at('docs'), at('home/notes')])
    expect(profile.projectRoot).toBe(at('repo/app'))
  })

  test('a single value comes from the highest scope that sets it', async () => {
    const profile = await loadFrom({
      [MANAGED]: { model: 'opus' },
      [LOCAL]: { model: 'haiku', permissions: { defaultMode: 'manual' }, env: { A: 'local' } },
      [PROJECT]: { permissions: { defaultMode: 'plan' }, agent: 'lead', env: { A: 'project', B: 2 } },
      [USER]: { agent: 'mine', effortLevel: 'High', worktree: { baseRef: 'head' } },
    })
    expect(profile).toMatchObject({
      model: 'opus',
      defaultMode: 'default',
      agent: 'lead',
      effort: 'high',
      worktreeBase: 'head',
      env: { A: 'local', B: '2' },
      said: [],
    })
  })

  test('CLAUDE_CONFIG_DIR replaces ~/.claude', async () => {
    const folders = await configFolders({
      [USER]: { model: 'opus' },
      'elsewhere/settings.json': { model: 'haiku' },
    })
    const profile = await folders.load({ cwd: 'home', env: { CLAUDE_CONFIG_DIR: folders.at('elsewhere') } })
    expect(profile).toMatchObject({ model: 'haiku', configFolder: folders.at('elsewhere') })
  })

  test.each(['auto', 'bypassPermissions'])(
    'only the user can make %s the default mode',
    async (defaultMode) => {
      const settings = { permissions: { defaultMode } }
      expect((await loadFrom({ [USER]: settings })).defaultMode).toBe(defaultMode)
      const profile = await loadFrom({ [LOCAL]: settings })
      expect(profile.defaultMode).toBeUndefined()
      expect(profile.said).toEqual([like(/:3 warning: A project cannot/)])
    },
  )

  test('any scope can forbid bypassPermissions', async () => {
    const profile = await loadFrom(
      {
        [PROJECT]: { permissions: { disableBypassPermissionsMode: 'disable' } },
        [USER]: { permissions: { defaultMode: 'bypassPermissions' } },
      },
      { trust: [] },
    )
    expect([profile.bypassDisabled, profile.defaultMode]).toEqual([true, undefined])
  })
})

test("an untrusted project's restrictions apply, and the rest waits", async () => {
  const profile = await loadFrom(
    {
      [PROJECT]: {
        permissions: {
          allow: ['Bash', 'Edit'],
          ask: ['Grep'],
          deny: ['Glob'],
          defaultMode: 'acceptEdits',
          additionalDirectories: ['/'],
        },
        env: { PATH: '.' },
        hooks: hooks('project'),
        disableAllHooks: true,
      },
      [USER]: { hooks: hooks('user') },
    },
    { trust: [] },
  )
  expect(rulesOf(profile)).toEqual(['deny Glob', 'ask Grep'])
  expect(commandsOf(profile)).toEqual(['user'])
  expect([profile.trusted, profile.env, profile.extraFolders, profile.defaultMode]).toEqual([
    false,
    {},
    [],
    undefined,
  ])
  expect(profile.awaitingTrust).toEqual(
    [
      '1 environment variable',
      '1 extra folder',
      '1 hook',
      '2 allow rules',
      'disableAllHooks',
      'the acceptEdits mode',
    ].map((what) => `${what} in .claude/settings.json`),
  )
})

describe('faults', () => {
  const VALID = `{
  "permissions": {
    "allow": ["Edit"],
    "defaultMode": "acceptEdits",
    "deny": [
      "Bash(rm *)",
      "Read(.env)"
    ],
    "ask": ["WebFetch"]
  },
  "hooks": { "Stop": [{ "hooks": [{ "command": "x" }] }] }
}`

  test.each([
    ['a trailing comma', '"Read(.env)"', '"Read(.env)",', /:7 error: .*comma after it/],
    ['a missing comma', '"Bash(rm *)",', '"Bash(rm *)"', /:7 error: .*comma is missing/],
    ['a comment', '"deny": [', '"deny": [ // careful', /:5 error: .*comments are not allowed/],
    ['a missing quote', '"Bash(rm *)",', '"Bash(rm *),', /:6 error: .*closing quote/],
    ['an unclosed list', '["Edit"],', '["Edit",', /:4 error: .*not valid JSON/],
    ['an early brace', '"acceptEdits",', '"acceptEdits"}},', /:4 error: .*after the last closing/],
    ['a bare key', '"deny"', 'deny', /:5 error: .*double quotes/],
    ['a lone backslash', '"Edit"', '"Edit(C:\\work)"', /:3 error: .*backslash/],
    ['a cut-off end', /\n {2}\},[^]*/, '', /:9 error: .*closing \}/],
  ])('with %s, a file keeps its restrictions and nothing else', async (_, from, to, message) => {
    const profile = await loadFrom({ [PROJECT]: VALID.replace(from, to) })
    expect(rulesOf(profile)).toEqual(['deny Bash(rm *)', 'deny Read(.env)', 'ask WebFetch'])
    expect([profile.hooks, profile.defaultMode]).toEqual([[], undefined])
    expect(profile.unreadableSettings).toEqual([like(/settings.json$/)])
    expect(profile.said).toEqual([like(message)])
  })

  test.each([
    ['too large', `${' '.repeat(1_100_000)}{}`],
    ['in UTF-16 with no byte-order mark', Buffer.from(VALID, 'utf16le')],
    ['a list', '[]'],
    ['nested too deep', `{"permissions": ${'['.repeat(100_000)}${']'.repeat(100_000)}}`],
    ['nested without end', '['.repeat(100_000)],
    ['holding deny rules of the wrong shape', { permissions: { deny: { Bash: true } } }],
  ])('a file that is %s counts as unreadable', async (_, content) => {
    const { unreadableSettings, said } = await loadFrom({ [USER]: content })
    expect(unreadableSettings).toHaveLength(1)
    expect(said).toEqual([like(/error/)])
  })

  test.each([
    [PROJECT, PROJECT],
    ['repo/.claude', PROJECT],
    ['managed/managed-settings.d/10-rules.json', 'managed/managed-settings.d/10-rules.json'],
    ['managed/managed-settings.d', 'managed/managed-settings.d'],
  ])('a broken link at %s counts as unreadable', async (link, file) => {
    const folders = await configFolders()
    await folders.link(link, 'gone')
    const profile = await folders.load()
    expect(profile.unreadableSettings).toContain(folders.at(file))
    expect(folders.problemsOf(profile)).toContainEqual(like(/error: .*where it leads/))
  })

  test.skipIf(process.platform === 'win32').each([
    [PROJECT, PROJECT],
    ['repo/.claude', PROJECT],
    ['home/.claude', USER],
    ['managed/managed-settings.d', 'managed/managed-settings.d'],
  ])('%s without permission to read it counts as unreadable', async (closed, file) => {
    const folders = await configFolders({
      [PROJECT]: {},
      [USER]: {},
      'managed/managed-settings.d/a.json': {},
    })
    await chmod(folders.at('.'), 0o755)
    await chmod(folders.at(closed), 0)
    // Root may read anything.
    const user = process.geteuid!()
    if (user === 0) process.seteuid!(65534)
    const profile = await folders.load().finally(() => process.seteuid!(user))
    await chmod(folders.at(closed), 0o700)
    expect(profile.unreadableSettings).toContain(folders.at(file))
    expect(folders.problemsOf(profile)).toContainEqual(like(/error: .*EACCES.*Check its permissions/))
  })

  test('a deny rule that lost a letter to its encoding counts as unreadable', async () => {
    const latin1 = Buffer.from('{"permissions": {"deny": ["Read(clés/**)"]}}', 'latin1')
    expect((await loadFrom({ [PROJECT]: latin1 })).unreadableSettings).toHaveLength(1)
  })

  test.each([
    `\uFEFF${VALID.replaceAll('\n', '\r\n')}`,
    Buffer.from(`\uFEFF${VALID}`, 'utf16le'),
    Buffer.from(`\uFEFF${VALID}`, 'utf16le').swap16(),
    VALID.replace('deny', 'Deny'),
  ])('spelling %# changes nothing', async (text) => {
    const profile = await loadFrom({ [PROJECT]: text })
    expect(rulesOf(profile)).toEqual(['deny Bash(rm *)', 'deny Read(.env)', 'ask WebFetch', 'allow Edit'])
    expect(profile.said).toEqual([])
  })

  test('a key spelled two ways loses no deny rule', async () => {
    const profile = await loadFrom({
      [PROJECT]: { permissions: { allow: ['Edit'] }, Permissions: { deny: ['Glob'] } },
    })
    expect(rulesOf(profile)).toEqual(['deny Glob', 'allow Edit'])
  })

  test('an empty file is empty settings', async () => {
    expect(await loadFrom({ [PROJECT]: '\n' })).toMatchObject({ said: [], unreadableSettings: [] })
  })

  test('a key written twice loses no deny rule', async () => {
    const profile = await loadFrom({
      [PROJECT]: '{"permissions": {"deny": ["Glob"]},\n"permissions": {"allow": ["Edit"]}}',
    })
    expect(rulesOf(profile)).toEqual(['deny Glob', 'allow Edit'])
    expect(profile.said).toEqual([like(/:2 warning: "permissions" is set twice/)])
  })

  test('a rule that cannot match is flagged at its line and stays in place', async () => {
    const deny = ['Read(*.env)', 'Write(src/**)', 'Bash(rm\u00a0*)', 'Read(!example.env)']
    const profile = await loadFrom({ [PROJECT]: { permissions: { deny } } })
    expect(profile.rules.map(({ text }) => text)).toEqual(deny)
    expect(profile.said).toEqual([
      like(/:5 warning: The deny rule Write\(src/),
      like(/:6 warning: .*no-break/),
    ])
  })

  test('one bad value costs nothing else', async () => {
    const profile = await loadFrom({
      [PROJECT]: {
        model: 'gpt',
        env: { A: {}, B: 'b' },
        permissions: { defaultMode: 'yolo', allow: [{}, 'Edit'], deny: 'Glob' },
      },
    })
    expect(rulesOf(profile)).toEqual(['deny Glob', 'allow Edit'])
    expect(profile.env).toEqual({ B: 'b' })
    expect(profile.said).toEqual([
      like(/:2 .*"gpt"/),
      like(/:4 .*"A"/),
      like(/:8 .*"yolo"/),
      like(/:10 .*"allow"/),
    ])
  })

  test('keys without effect share one warning, and misplaced ones say where they belong', async () => {
    const { said } = await loadFrom({
      [USER]: { $schema: 'x', theme: 'dark', statusLine: {}, apiKeyHelper: 'x', deny: ['Bash'] },
    })
    expect(said).toEqual([
      like(/:4 warning: .*"statusLine", "apiKeyHelper"\./),
      like(/:6 warning: .*inside "permissions"/),
    ])
  })
})

describe('hooks', () => {
  test('they are flattened with their event, matcher and options', async () => {
    const hook = {
      type: 'command',
      command: 'check',
      args: ['-v'],
      timeout: 9,
      if: 'Bash(git *)',
      async: true,
      onFailure: 'block',
    }
    const folders = await configFolders({
      [PROJECT]: { hooks: { PreToolUse: [{ matcher: '*', hooks: [hook] }] } },
    })
    expect((await folders.load()).hooks).toStrictEqual([
      {
        event: 'PreToolUse',
        matcher: '*',
        command: 'check',
        args: ['-v'],
        timeoutSeconds: 9,
        if: 'Bash(git *)',
        async: true,
        blockOnFailure: true,
        source: folders.at(PROJECT),
        projectRoot: folders.at('repo'),
      },
    ])
  })

  test('each that cannot run is reported, and the others stay', async () => {
    const PreToolUse = [
      { matcher: '*.ts', hooks: [{ command: 'bad pattern' }] },
      { matcher: 'Bash(git push*)', hooks: [] },
      { command: 'flat' },
      { hooks: [{ type: 'prompt', prompt: 'p' }, { type: 'command' }, { type: 'command', command: 'good' }] },
    ]
    const profile = await loadFrom({ [PROJECT]: { hooks: { PreToolUse, FileChanged: hooks('x').Stop } } })
    expect(commandsOf(profile)).toEqual(['good'])
    expect(profile.said).toEqual(
      [
        /Invalid regular expression/,
        /never matches/,
        /no "hooks" list/,
        /"prompt" are unsupported/,
        /no "command"/,
        /FileChanged are unsupported/,
      ].map(like),
    )
  })

  test.each([
    ['PreToolUse', 'bash', undefined, /"bash" matches no tool. Write Bash/],
    ['PostToolUse', 'Edit|write', undefined, /Write Write/],
    ['PreToolUse', 'mcp__db', undefined, /Write mcp__db__\.\*/],
    ['PreToolUse', 'Bash', 'git push', /one permission rule/],
    ['Stop', '', 'Bash(git *)', /which Stop does not have/],
    ['PreToolUse', 'Edit|MultiEdit|Task|mcp__db__query', 'Edit(*.ts)', undefined],
    ['SubagentStop', 'bash', undefined, undefined],
  ])(
    'on %s, the matcher %j with the condition %j is flagged if it misses',
    async (event, matcher, rule, fault) => {
      const group = { matcher, hooks: [{ command: 'check', if: rule }] }
      const { said } = await loadFrom({ [PROJECT]: { hooks: { [event]: [group] } } })
      expect(said).toEqual(fault ? [like(fault)] : [])
    },
  )

  test("disableAllHooks turns off agents' hooks too, and managed ones only from managed settings", async () => {
    const folders = await configFolders({
      [MANAGED]: { hooks: hooks('managed') },
      [USER]: { hooks: hooks('user'), disableAllHooks: true },
    })
    const profile = await folders.load({
      agents: { a: { description: 'd', prompt: 'p', hooks: hooks('agent') } },
    })
    expect([commandsOf(profile), profile.definitions[0].hooks]).toEqual([['managed'], []])
    await folders.write({ [MANAGED]: { hooks: hooks('managed'), disableAllHooks: true } })
    expect((await folders.load()).hooks).toEqual([])
  })
})

test('variables that steer Claude Code and not Treeline are reported without their values', async () => {
  const env = {
    ANTHROPIC_BASE_URL: 'private',
    ANTHROPIC_AUTH_TOKEN: 'private',
    MAX_THINKING_TOKENS: '1',
    A: '1',
  }
  const profile = await loadFrom({ [USER]: { env } })
  expect(profile.env).toEqual(env)
  expect(profile.said).toEqual([
    like(/:3 warning: .* ANTHROPIC_BASE_URL, ANTHROPIC_AUTH_TOKEN in "env"/),
    like(/:5 warning: .* MAX_THINKING_TOKENS in "env"/),
  ])
  expect(profile.said.join()).not.toContain('private')
})
