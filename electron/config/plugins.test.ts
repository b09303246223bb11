import { expect, test } from 'vitest'
import { configFolders, like } from '#testing/config-folders'

const hooks = (command) => ({ hooks: { Stop: [{ hooks: [{ type: 'command', command }] }] } })
const namesOf = (things) => things.map(({ name }) => name)

test("a plugin's parts load from their usual places and its manifest's, under its name", async () => {
  const folders = await configFolders({
    'p/.claude-plugin/plugin.json': {
      name: 'kit',
      agents: ['./extra/second.md', './agents'],
      commands: './more',
      skills: './solo',
      hooks: hooks('inline'),
      mcpServers: './servers.json',
    },
    'p/agents/a.md': '---\nname: first\ndescription: d\nskills: lint\n---\nRead ${CLAUDE_PLUGIN_ROOT}/x',
    'p/extra/second.md': '---\ndescription: d\n---\n',
    'p/skills/lint/SKILL.md': 'Lint.',
    'p/solo/SKILL.md': 'Solo.',
    'p/commands/go.md': 'Go.',
    'p/more/stop.md': 'Stop.',
    'p/hooks/hooks.json': hooks('file'),
    'p/.mcp.json': { db: { command: 'db' } },
    'p/servers.json': { mcpServers: { web: { url: 'u' } } },
  })
  const pluginRoot = folders.at('p')
  const profile = await folders.load({ pluginDirs: [pluginRoot], trust: [] })
  expect(profile.problems).toEqual([])
  expect(profile.definitions).toMatchObject([
    { name: 'kit:first', scope: 'plugin', prompt: `Read ${pluginRoot}/x`, skills: ['kit:lint'] },
    { name: 'kit:second' },
  ])
  expect(namesOf(profile.skills)).toEqual(['kit:lint', 'kit:solo', 'kit:go', 'kit:stop'])
  expect(profile.hooks).toMatchObject([
    { command: 'file', pluginRoot },
    { command: 'inline', pluginRoot },
  ])
  expect(profile.mcpServers).toMatchObject([
    { name: 'plugin_kit_db', pluginRoot },
    { name: 'plugin_kit_web' },
  ])
})

test("a plugin's agent cannot set a mode, hooks or servers", async () => {
  const folders = await configFolders({
    'p/agents/a.md': `---\nname: a\ndescription: d\npermissionMode: acceptEdits\nmcpServers: [db]\nhooks: ${JSON.stringify(hooks('x').hooks)}\n---\n`,
  })
  const profile = await folders.load({ pluginDirs: [folders.at('p')] })
  const { name, permissionMode, mcpServers, hooks: own } = profile.definitions[0]
  expect([name, permissionMode, mcpServers, own]).toEqual(['p:a', undefined, undefined, undefined])
  expect(folders.problemsOf(profile)).toEqual(
    [/:4 .*"permissionMode"/, /:5 .*"mcpServers"/, /:6 .*"hooks"/].map(like),
  )
})

test("installed plugins load when enabled, and a project's choices wait for trust", async () => {
  const { at, write, load } = await configFolders({
    ...Object.fromEntries(
      ['stale', 'current', 'old', 'off'].map((name) => [`${name}/commands/${name}.md`, 'Go.']),
    ),
    'home/.claude/settings.json': { enabledPlugins: { 'a@shop': true, 'c@shop': false } },
    'repo/.claude/settings.json': { enabledPlugins: { 'b@shop': true } },
  })
  const plugins = {
    'a@shop': [
      { scope: 'project', projectPath: at('other'), installPath: at('stale') },
      { scope: 'user', installPath: at('current') },
    ],
    'b@shop': { installPath: at('old') },
    'c@shop': [{ scope: 'user', installPath: at('off') }],
  }
  await write({ 'home/.claude/plugins/installed_plugins.json': { version: 2, plugins } })
  expect(namesOf((await load()).skills)).toEqual(['a:current', 'b:old'])
  const untrusted = await load({ trust: [] })
  expect(namesOf(untrusted.skills)).toEqual(['a:current'])
  expect(untrusted.awaitingTrust).toEqual(['1 plugin choice in .claude/settings.json'])
})

test('a missing plugin, and a manifest path that is missing or leaves the plugin, are reported', async () => {
  const folders = await configFolders({
    'home/.claude/settings.json': { enabledPlugins: { 'ghost@shop': true } },
    'p/.claude-plugin/plugin.json': { name: 'kit', agents: './none', commands: '../repo' },
  })
  const profile = await folders.load({ pluginDirs: [folders.at('p'), folders.at('typo')] })
  expect(folders.problemsOf(profile)).toEqual(
    [
      /"ghost@shop" is enabled but not installed/,
      /:3 error: .*"\.\/none"/,
      /:4 error: .*"\.\.\/repo"/,
      /^typo error/,
    ].map(like),
  )
})
