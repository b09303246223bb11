import { execa } from 'execa'
import * as fc from 'fast-check'
import { describe, expect, test } from 'vitest'
import { configFolders, like, loadFrom } from '#testing/config-folders'

const FILE = 'repo/.claude/agents/a.md'
const agent = (name, more = '', prompt = 'Work.') =>
  `---\nname: ${name}\ndescription: Helps\n${more}\n---\n${prompt}\n`
const builtIn = (name) => ({
  name,
  description: 'd',
  scope: 'built-in',
  path: null,
  prompt: '',
  tools: null,
  disallowedTools: [],
  model: null,
})

async function read(text, options) {
  const { definitions, said, awaitingTrust } = await loadFrom({ [FILE]: text }, options)
  return { definition: definitions[0], said, awaitingTrust }
}

const POWERS = `permissionMode: acceptEdits
mcpServers:
  - shared
  - own:
      command: serve
      args: [--port, 80]
hooks:
  Stop:
    - hooks:
        - type: command
          command: ./done.sh
          timeout: 5`

describe('fields', () => {
  test('every field is read', async () => {
    const more = `tools: Read, Agent(a, b), mcp__db__*
disallowedTools: [Write]
model: opus
maxTurns: 7
skills: [lint]
memory: project
background: true
effort: high
isolation: worktree
color: blue
initialPrompt: Begin
omitClaudeMd: true
${POWERS}`
    const folders = await configFolders({
      [FILE]: agent('full', more),
      'repo/.claude/skills/lint/SKILL.md': 'Lint.',
    })
    const { definitions, problems } = await folders.load()
    const source = folders.at(FILE)
    expect(problems).toEqual([])
    expect(definitions).toStrictEqual([
      {
        name: 'full',
        description: 'Helps',
        scope: 'project',
        path: source,
        prompt: 'Work.',
        tools: ['Read', 'Agent(a, b)', 'mcp__db__*'],
        disallowedTools: ['Write'],
        model: 'opus',
        maxTurns: 7,
        skills: ['lint'],
        memory: 'project',
        background: true,
        effort: 'high',
        isolation: 'worktree',
        color: 'blue',
        initialPrompt: 'Begin',
        omitClaudeMd: true,
        permissionMode: 'acceptEdits',
        hooks: [{ event: 'Stop', command: './done.sh', timeoutSeconds: 5, source }],
        mcpServers: [
          'shared',
          { name: 'own', source, transport: 'stdio', command: 'serve', args: ['--port', '80'], env: {} },
        ],
      },
    ])
  })

  test.each([
    ['', null],
    ['tools: *', null],
    ['tools: ["*"]', null],
    ['tools:\n  - *', null],
    ['tools: All tools', null],
    ['tools: []', []],
    ['tools: ""', []],
    ['tools: Read Grep', ['Read', 'Grep']],
    ['tools: Read,Grep,', ['Read', 'Grep']],
    ['tools: Read，Grep', ['Read', 'Grep']],
    ['tools: Read, Grep # no Bash', ['Read', 'Grep']],
    ['tools: "Read", "Grep" # no Bash', ['Read', 'Grep']],
    ['tools: [Read, Grep', ['Read', 'Grep']],
    ['tools:\n\t- Read\n\t- Grep', ['Read', 'Grep']],
    ['tools:\n- Read\n- Bash(git commit: *)', ['Read', 'Bash(git commit: *)']],
    ['tools: [Read, Agent(a, b)]', ['Read', 'Agent(a, b)']],
    ['tools: Bash (ls)', ['Bash(ls)']],
    ['tools:\n  read: true\n  bash: false', ['read']],
    ['Tools: Read', ['Read']],
    ['tools:Read', ['Read']],
  ])('%j gives the tools %j', async (line, tools) => {
    const { definition, said } = await read(agent('a', line))
    expect({ tools: definition.tools, said }).toEqual({ tools, said: [] })
  })

  test('keys and keywords may be in any case, and flags and numbers in quotes', async () => {
    const more =
      'permission-mode: Manual\nEffort: HIGH\nbackground: "True"\nmax_turns: "3"\nmodel: Inherit\ncolor: #FF8800'
    const { definition, said } = await read(agent('007', more))
    expect(said).toEqual([])
    expect(definition).toMatchObject({
      name: '007',
      permissionMode: 'default',
      effort: 'high',
      background: true,
      maxTurns: 3,
      model: 'inherit',
      color: '#ff8800',
    })
  })
})

describe('frontmatter as people write it', () => {
  test.each([
    'Use when: the build fails',
    '"Quoted" at first, then not',
    '**Always** use this',
    '[beta] Reviews code',
    '@mention it',
    'Fixes issue #12 and others',
    '使用场景: 审查代码 ✅',
    'Reviews.\n\n<example>\nContext: a change\nuser: "look"\nmodel: answers\n</example>\n<example>\nuser: "again"\n</example>',
    'Reviews.\nExamples:\nContext: a change\nuser: "look"\nassistant: "I will"',
    'See\nhttps://example.com/a',
  ])('the description %j is kept whole, with the fields after it', async (description) => {
    const { definition, said } = await read(
      `---\nname: a\ndescription: ${description}\ntools: Read\nmodel: haiku\n---\nWork.`,
    )
    expect(said).toEqual([])
    expect(definition).toMatchObject({ description, tools: ['Read'], model: 'haiku', prompt: 'Work.' })
  })

  test.each([
    ['CRLF', (text) => text.replaceAll('\n', '\r\n')],
    ['a byte-order mark', (text) => `\uFEFF${text}`],
    ['blank lines at the top', (text) => `\n \n${text}`],
    ['spaces after the dashes', (text) => text.replace(/---\n(?!Two)/g, '--- \n')],
    ['no-break spaces', (text) => text.replace('tools: ', 'tools:\u00a0')],
  ])('%s changes nothing', async (_, change) => {
    const { definition, said } = await read(change(agent('a', 'tools: Read', 'One.\n\n---\nTwo.')))
    expect(said).toEqual([])
    expect(definition).toMatchObject({
      name: 'a',
      description: 'Helps',
      tools: ['Read'],
      prompt: 'One.\n\n---\nTwo.',
    })
  })

  test('nested fields and line numbers survive a description that is not YAML', async () => {
    const { definition, said } = await read(
      `---\nname: a\ndescription: When: x\nmore: y\nof it\n${POWERS}\neffort: huge\n---\n`,
    )
    expect(definition.hooks).toMatchObject([{ command: './done.sh' }])
    expect(said).toEqual([
      like(/:4 warning: .*"more"/),
      like(/:5 warning: .*no key/),
      like(/:18 error: "effort" must be low, .*"huge"/),
    ])
  })

  test('a stray line adds no tool', async () => {
    const { definition, said } = await read(agent('a', 'tools: Read\nNever use Bash'))
    expect(definition.tools).toEqual(['Read'])
    expect(said).toEqual([like(/:5 warning: This belongs to no key/)])
  })

  test('any frontmatter either loads or says why not', async () => {
    const folders = await configFolders()
    const key = fc.constantFrom(
      'name: ',
      'description: ',
      'tools: ',
      'hooks: ',
      'mcpServers:',
      '  - ',
      '  ',
      '',
      '? ',
    )
    const value = fc.oneof(
      fc.string(),
      fc.constantFrom('a', '*x', '&x [*x]', '{a: [}', '!!binary x', '|', '"', '__proto__: 1'),
    )
    await fc.assert(
      fc.asyncProperty(fc.array(fc.tuple(key, value)), async (lines) => {
        await folders.write({ [FILE]: `---\n${lines.map((line) => line.join('')).join('\n')}\n---\n` })
        const { definitions, problems } = await folders.load()
        expect(definitions.length === 1 || problems.some(({ severity }) => severity === 'error')).toBe(true)
      }),
      { seed: 1, numRuns: 200 },
    )
  })
})

describe('faults', () => {
  test.each([
    ['allowedTools: [Read]', /:4 warning: .*"allowedTools" is ignored and this agent gets every tool/],
    ['tools: Read, Raed', /:4 warning: .*no tool named Raed\./],
    ['tools:', /:4 warning: "tools" is blank/],
    ['disallowedTools: Bash(rm, Write', /:4 warning: .*no tool named Bash\(rm, Write/],
    ['model: fast', /:4 warning: Unknown model "fast"/],
    ['vibe: calm\nemoji: x', /:4 warning: .*"vibe", "emoji"/],
    ['maxTurns: 1.5', /:4 error: "maxTurns" must be a whole number/],
    ['model: opus\nmodel: haiku', /:4 warning: "model" is set again/],
    ['skills: ghost', /warning: .*"ghost", which does not exist/],
    ['hooks:\n  Stop:\n    - command: echo a: b', /:6 error: "hooks" is not valid YAML/],
  ])('%j loads with a message', async (line, message) => {
    const { definition, said } = await read(agent('a', line))
    expect(definition.name).toBe('a')
    expect(said).toEqual([like(message)])
  })

  test.each([
    ['---\ndescription: d\n---\n', /no "name"/],
    ['---\nname: a\n---\n', /no "description"/],
    [agent('a:b'), /:2 error: .*colon/],
    [agent('-a'), /dash/],
    [agent('a'.repeat(257)), /over 256/],
    ['---\nname: a\ndescription: d\nWork.', /:1 error: .*never ends/],
    ['# Notes', /:1 warning: .*no frontmatter/],
    [agent('a', `x: ${'y'.repeat(70_000)}`), /limit of 65,536/],
    [agent('a', '', 'y'.repeat(1_100_000)), /limit of 1 MB/],
    [Buffer.from(agent('a'), 'utf16le'), /UTF-16/],
  ])('unusable file %# is refused with its cause', async (text, message) => {
    expect(await read(text)).toMatchObject({ definition: undefined, said: [like(message)] })
  })

  test('a file in another encoding loads with a warning at the damaged line', async () => {
    const { definition, said } = await read(Buffer.from(agent('a', '', 'Café'), 'latin1'))
    expect(definition.name).toBe('a')
    expect(said).toEqual([like(/:6 warning: .*not UTF-8/)])
  })

  test('a README is no agent and no fault, but an agent about READMEs is an agent', async () => {
    const { definitions, said } = await loadFrom({
      'repo/.claude/agents/README.md': '# Agents',
      'repo/.claude/agents/readme.md': agent('readme'),
    })
    expect({ names: definitions.map(({ name }) => name), said }).toEqual({ names: ['readme'], said: [] })
  })

  test('links are followed, a loop of them ends, and a pipe or a dead link is reported', async () => {
    const folders = await configFolders({ 'shelf/one.md': agent('one'), 'shelf/deep/two.md': agent('two') })
    await folders.link('repo/.claude/agents/one.md', 'shelf/one.md')
    await folders.link('repo/.claude/agents/deep', 'shelf/deep')
    await folders.link('shelf/deep/back', 'repo/.claude/agents')
    await folders.link('repo/.claude/agents/dead.md', 'nowhere')
    await execa('mkfifo', [folders.at('repo/.claude/agents/pipe.md')])
    const profile = await folders.load()
    expect(profile.definitions.map(({ name }) => name)).toEqual(['one', 'two'])
    expect(folders.problemsOf(profile)).toEqual([
      like(/dead.md error: .*link/),
      like(/pipe.md error: .*pipe/),
    ])
  })
})

describe('scopes', () => {
  test('priority runs from managed through options, the nearest project folder and the user to built-ins', async () => {
    const { definitions, shadowed, said } = await loadFrom(
      {
        'managed/.claude/agents/x.md': agent('x', '', 'managed'),
        'repo/app/.claude/agents/sub/x.md': agent('x', '', 'near'),
        'repo/.claude/agents/other-name.md': agent('x', '', 'far'),
        '.claude/agents/x.md': agent('x', '', 'above the repository'),
        'home/.claude/agents/x.md': agent('x', '', 'user'),
      },
      { cwd: 'repo/app', agents: { x: { description: 'd', prompt: 'cli' } }, builtIns: [builtIn('x')] },
    )
    expect(definitions).toMatchObject([{ scope: 'managed' }])
    expect(shadowed.map(({ scope, prompt }) => `${scope} ${prompt}`)).toEqual([
      'cli cli',
      'project near',
      'project far',
      'user user',
      'built-in ',
    ])
    expect(said).toEqual([])
  })

  test('a name used twice in one folder is a likely mistake', async () => {
    const { definitions, said } = await loadFrom({
      [FILE]: agent('x', '', 'first'),
      'repo/.claude/agents/b.md': agent('x'),
    })
    expect(definitions).toMatchObject([{ prompt: 'first' }])
    expect(said).toEqual([like(/b.md:2 warning: .*duplicate of .*a.md/)])
  })

  test('a variable removes the built-ins', async () => {
    const options = { builtIns: [builtIn('Explore')] }
    expect((await loadFrom({}, options)).definitions).toHaveLength(1)
    const env = { CLAUDE_AGENT_SDK_DISABLE_BUILTIN_AGENTS: '1' }
    expect((await loadFrom({}, { ...options, env })).definitions).toEqual([])
  })

  test('a fault in --agents names the agent and spares the others', async () => {
    const agents = {
      good: { description: 'd', prompt: 'p', tools: ['Read'], maxTurns: 2 },
      bad: { prompt: 'p' },
    }
    const { definitions, said } = await loadFrom({}, { agents })
    expect(definitions).toMatchObject([
      { name: 'good', scope: 'cli', path: null, tools: ['Read'], maxTurns: 2 },
    ])
    expect(said).toEqual([like(/^--agents error: bad: .*"description"/)])
  })

  test('an agent cannot give itself bypassPermissions', async () => {
    const { definition, said } = await read(agent('a', 'permissionMode: bypassPermissions'))
    expect(definition).not.toHaveProperty('permissionMode')
    expect(said).toEqual([like(/:4 warning: .*cannot give itself/)])
  })

  test("an untrusted project's agent loads without its mode, hooks and servers", async () => {
    const { definition, awaitingTrust } = await read(agent('a', POWERS), { trust: [] })
    expect(Object.keys(definition)).toEqual([
      'name',
      'description',
      'scope',
      'path',
      'prompt',
      'tools',
      'disallowedTools',
      'model',
    ])
    expect(awaitingTrust).toEqual(
      ['1 hook', '2 MCP servers', 'the acceptEdits mode'].map((what) => `${what} in .claude/agents/a.md`),
    )
  })

  test("in the home folder, the user's agents are not taken for a project's", async () => {
    const profile = await loadFrom(
      { 'home/.claude/agents/a.md': agent('a', POWERS) },
      { cwd: 'home', trust: [] },
    )
    expect(profile).toMatchObject({
      definitions: [{ scope: 'user', permissionMode: 'acceptEdits' }],
      shadowed: [],
      awaitingTrust: [],
    })
  })
})
