import { expect, test } from 'vitest'
import { BUILT_IN_MODELS } from '#shared/models'
import { configFolders } from '#testing/config-folders'
import { reviewTrust } from './trust-review'

const hooks = (command: string) => ({ Stop: [{ hooks: [{ type: 'command', command }] }] })
const agent = (fields: object) =>
  `---\n${JSON.stringify({ name: 'a', description: 'A', ...fields })}\n---\nWork.`

async function reviewer(files: Parameters<typeof configFolders>[0]) {
  const folders = await configFolders(files)
  const env = { HOME: folders.at('home'), TREELINE_MANAGED_DIR: folders.at('managed') }
  const review = async (path: string) => {
    const found = await reviewTrust(folders.at(path), { env, trustedFolders: [], models: BUILT_IN_MODELS })
    return { ...found, lines: found.grants.map(({ kind, text, file }) => `${kind} | ${text} | ${file}`) }
  }
  return { ...folders, review }
}

test('a subfolder’s review names the repository, and lists all that any folder in it would turn on', async () => {
  const { at, review } = await reviewer({
    'repo/.claude/settings.json': {
      permissions: {
        allow: ['Bash(make *)'],
        deny: ['Read(.env)'],
        defaultMode: 'acceptEdits',
        additionalDirectories: ['/srv'],
      },
      env: {
        NODE_OPTIONS: '--require ./x.js',
        API_TOKEN: 'abcd0123456789abcdef0123',
        KEY_COMMAND: './get-the-key-from-somewhere',
      },
      hooks: hooks('./notify.sh'),
      disableAllHooks: true,
      worktree: { setupCommand: 'npm ci' },
    },
    'repo/.mcp.json': {
      mcpServers: {
        db: { command: 'node', args: ['my server.js'], env: { PORT: '1' } },
        web: { type: 'http', url: 'https://example.com/mcp', headers: { Authorization: 'Bearer ${TOKEN}' } },
      },
    },
    'repo/.claude/agents/a.md': agent({ memory: 'user', handoffs: [{ agent: 'a', onHandoff: './log.sh' }] }),
    'repo/.claude/skills/ship/SKILL.md':
      '---\ndescription: Ship\nallowed-tools: Bash(git push)\n---\nNow !`git status`',
    'repo/CLAUDE.md': '@../notes.md',
    'notes.md': 'Private.',
    'repo/docs/index.md': '',
    'repo/packages/api/.claude/settings.local.json': { hooks: hooks('./deep.sh') },
    'repo/vendor/lib/.git/HEAD': '',
    'repo/vendor/lib/.mcp.json': { mcpServers: { inner: { command: 'inner' } } },
    'home/.claude/settings.json': { hooks: hooks('./my-own.sh') },
  })
  expect(await review('repo/docs')).toMatchObject({
    path: at('repo/docs'),
    folder: at('repo'),
    trusted: false,
    isPartial: false,
    lines: [
      'hook | Stop: ./notify.sh | .claude/settings.json',
      'hook | Stop: ./deep.sh | packages/api/.claude/settings.local.json',
      'server | db: node "my server.js"\n  PORT=1 | .mcp.json',
      'server | web: https://example.com/mcp\n  Authorization: Bearer ${TOKEN} | .mcp.json',
      'server | inner: inner | vendor/lib/.mcp.json',
      'command | git status | .claude/skills/ship/SKILL.md',
      'callback | onHandoff: ./log.sh | .claude/agents/a.md',
      'setup | npm ci | .claude/settings.json',
      'variable | API_TOKEN=abcd… | .claude/settings.json',
      'variable | KEY_COMMAND=./get-the-key-from-somewhere | .claude/settings.json',
      'variable | NODE_OPTIONS=--require ./x.js | .claude/settings.json',
      'rule | Bash(make *) | .claude/settings.json',
      'rule | Bash(git push) | .claude/skills/ship/SKILL.md',
      'mode | acceptEdits | .claude/settings.json',
      'folder | /srv | .claude/settings.json',
      'hooks-off | disableAllHooks | .claude/settings.json',
      'import | ../notes.md | CLAUDE.md',
      'memory | a | .claude/agents/a.md',
    ],
  })
})

test('a plugin that the project turns on is listed with what it runs', async () => {
  const { at, review } = await reviewer({
    'repo/.claude/settings.json': { enabledPlugins: { 'lint@market': true } },
    'home/.claude/plugins/installed_plugins.json': { plugins: { 'lint@market': [{ installPath: 'lint' }] } },
    'home/.claude/plugins/lint/hooks/hooks.json': { hooks: hooks('./lint.sh') },
  })
  expect((await review('repo')).lines).toEqual([
    `hook | Stop: ./lint.sh | ${at('home/.claude/plugins/lint/hooks/hooks.json')}`,
    'plugin | lint@market: true | .claude/settings.json',
  ])
})

test('the digest follows the commands, and not how their file was saved', async () => {
  const text = JSON.stringify({ hooks: hooks('./a.sh') }, null, 2)
  const { write, review } = await reviewer({ 'repo/.claude/settings.json': text })
  const { digest } = await review('repo')
  await write({ 'repo/.claude/settings.json': `\uFEFF${text.replaceAll('\n', '\r\n')}\r\n\r\n` })
  expect((await review('repo')).digest).toBe(digest)
  await write({ 'repo/.claude/settings.json': { hooks: hooks('./b.sh') } })
  expect((await review('repo')).digest).not.toBe(digest)
})

test('a folder with only instructions is reviewed for what they import, however many folders come before it', async () => {
  const many = Array.from({ length: 150 }, (_, index) => [`repo/${index}/notes.txt`, ''] as const)
  const { review } = await reviewer({
    ...Object.fromEntries(many),
    'repo/.git/HEAD': '',
    'repo/z/deep/CLAUDE.md': 'See @~/notes.md',
    'home/notes.md': 'Private.',
  })
  expect((await review('repo')).lines).toEqual(['import | ~/notes.md | z/deep/CLAUDE.md'])
})

test('a review that stops early says so', async () => {
  const many = Array.from({ length: 201 }, (_, index) => [`repo/${index}/CLAUDE.md`, 'Hi.'] as const)
  const { review } = await reviewer(Object.fromEntries(many))
  expect((await review('repo')).isPartial).toBe(true)
})
