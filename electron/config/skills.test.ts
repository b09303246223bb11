import { expect, test } from 'vitest'
import { configFolders, like, loadFrom } from '#testing/config-folders'

const FILE = 'repo/.claude/skills/ship/SKILL.md'
const SKILL = `---
description: Ships it
when_to_use: After review
argument-hint: [env] [tag]
arguments: env tag
disable-model-invocation: true
user-invocable: "false"
allowed-tools: Bash(git add *) Bash(\${CLAUDE_SKILL_DIR}/go.sh), Read
disallowed-tools: [Write]
model: haiku
effort: low
context: fork
agent: Explore
background: false
license: MIT
hooks:
  Stop:
    - hooks: [{ type: command, command: done }]
---
Status: !\`git status\`
`

test('every field of a skill is read', async () => {
  const { at, load } = await configFolders({ [FILE]: SKILL })
  const { skills, problems } = await load()
  expect(problems).toEqual([])
  expect(skills).toStrictEqual([
    {
      name: 'ship',
      description: 'Ships it After review',
      scope: 'project',
      path: at(FILE),
      body: 'Status: !`git status`',
      argumentHint: '[env] [tag]',
      argumentNames: ['env', 'tag'],
      modelInvocable: false,
      userInvocable: false,
      allowedTools: ['Bash(git add *)', `Bash(${at('repo/.claude/skills/ship')}/go.sh)`, 'Read'],
      disallowedTools: ['Write'],
      model: 'haiku',
      effort: 'low',
      fork: true,
      agent: 'Explore',
      background: false,
      hooks: [{ event: 'Stop', command: 'done', source: at(FILE) }],
      trusted: true,
    },
  ])
})

test("an untrusted project's skill grants and runs nothing", async () => {
  const { skills, awaitingTrust } = await loadFrom({ [FILE]: SKILL }, { trust: [] })
  expect(skills).toMatchObject([{ allowedTools: [], hooks: [], trusted: false, disallowedTools: ['Write'] }])
  expect(awaitingTrust).toEqual(
    ['1 hook', '1 shell command', '3 allow rules'].map((what) => `${what} in .claude/skills/ship/SKILL.md`),
  )
})

test('names come from the frontmatter or the path, and descriptions from the first line if need be', async () => {
  const { skills } = await loadFrom({
    'repo/.claude/skills/a/SKILL.md': '---\nname: renamed\n---\n# Does A\nMore.',
    'repo/.claude/skills/b/skill.md': '---\nname: A Title\nargument-hint: [file]\n---\nDoes B',
    'repo/.claude/commands/git/push.md': 'Pushes',
    'repo/.claude/commands/README.md': 'About',
  })
  expect(skills).toMatchObject([
    { name: 'renamed', description: 'Does A', modelInvocable: true, userInvocable: true },
    { name: 'b', argumentHint: '[file]' },
    { name: 'git:push', description: 'Pushes' },
  ])
})

test("the user's skill hides the project's, a skill hides a command, and a misplaced file is reported", async () => {
  const { skills, said } = await loadFrom({
    'home/.claude/skills/x/SKILL.md': 'user',
    'home/.claude/commands/x.md': 'command',
    'repo/.claude/skills/x/SKILL.md': 'project',
    'repo/.claude/skills/y.md': 'loose',
  })
  expect(skills).toMatchObject([{ body: 'user' }])
  expect(said).toEqual(
    [/commands\/x.md .*hidden by/, /^repo.*SKILL.md .*hidden by/, /y.md .*not a skill/].map(like),
  )
})
