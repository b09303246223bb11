import { join, resolve } from 'node:path'
import { problemAt, type McpServer } from '#shared/definitions'
import { coded } from '#shared/language/coded'
import { MEGABYTE, readText } from '../platform/text-file'
import { firstOfEachName, holdForTrust, ownOrBorrowed, setIn, type Context, type Plugin } from './context'
import { serverText } from './grants'
import { fold, warnOfUnused, withoutUnset, type Field } from './reading/field'
import { parseJson, readJson } from './reading/json'
import type { ServerChoices } from './settings-file'

/** The servers that the user's files and options declare, by scope. */
export interface McpConfig {
  /** Set if there is a `managed-mcp.json`, whose servers are then the only ones. */
  managed?: { path: string; servers: McpServer[] }
  options: McpServer[]
  local: McpServer[]
  /** One list for each `.mcp.json`, nearest first. */
  project: McpServer[][]
  user: McpServer[]
  /** This project's entry in `.claude.json`, where Claude Code records what the user turned on and off. */
  projectState?: Field
}

const MAX_STATE_BYTES = 64 * MEGABYTE
const MENTIONS_A_SERVER = /mcp(?:json)?Servers"\s*:\s*[[{]\s*"/i

export async function readMcpConfig(mcpConfigs: string[], context: Context): Promise<McpConfig> {
  const [managed, state, project, options] = await Promise.all([
    readManaged(context),
    readClaudeState(context),
    Promise.all(
      context.projectFolders.map(async (folder) =>
        readServerFile(
          await readJson(await ownOrBorrowed(join(folder, '.mcp.json'), context), context.problems),
        ),
      ),
    ),
    Promise.all(mcpConfigs.map((config) => readOption(config, context))),
  ])
  const projects = new Map(
    state
      ?.get('projects')
      .entries()
      .map((entry) => [resolve(entry.key), entry]),
  )
  const projectStates = [context.cwd, context.trustFolder].flatMap((folder) => projects.get(folder) ?? [])
  return {
    managed,
    options: options.reverse().flat(),
    local: [...new Set(projectStates)].flatMap((entry) => readServers(entry.get('mcpServers'))),
    project,
    user: state ? readServers(state.get('mcpServers')) : [],
    projectState: projectStates[0],
  }
}

/** The servers to start. Of several with one name, the highest scope's entry wins whole. */
export function chooseServers(
  { managed, options, local, project, user, projectState }: McpConfig,
  fromPlugins: McpServer[],
  choices: ServerChoices,
  context: Context,
): McpServer[] {
  const recorded = (key: string): string[] => projectState?.get(key).texts() ?? []
  const allChoices = {
    enableAll: choices.enableAll,
    enabled: [...choices.enabled, ...recorded('enabledMcpjsonServers')],
    disabled: [...choices.disabled, ...recorded('disabledMcpjsonServers')],
  }
  const approved = project.flatMap((servers) => approve(servers, allChoices, context))
  const turnedOff = recorded('disabledMcpServers').map((name) => name.replaceAll(':', '_'))
  const standing = [...local, ...approved, ...user, ...fromPlugins].filter(
    ({ name }) => !turnedOff.includes(name),
  )
  const { kept } = firstOfEachName([...options, ...standing])
  if (!managed) return kept
  for (const { name, source } of kept) {
    const message = coded('mcp-config.not-managed', { name, path: managed.path })
    context.problems.push(problemAt(source, 'warning', message))
  }
  return managed.servers
}

function approve(
  servers: McpServer[],
  { enableAll, enabled, disabled }: ServerChoices,
  context: Context,
): McpServer[] {
  const wanted = servers.filter(({ name }) => !disabled.includes(name))
  if (!context.trusted) {
    if (wanted[0]) holdForTrust({ server: wanted.map(serverText) }, wanted[0].source, context)
    return []
  }
  return wanted.filter(({ name, source }) => {
    if (enableAll || enabled.length === 0 || enabled.includes(name)) return true
    context.problems.push(problemAt(source, 'warning', coded('mcp-config.not-enabled', { name })))
    return false
  })
}

/** A file that cannot be read still shuts other servers out, or a typo would lift the restriction. */
async function readManaged({ managedFolder, problems }: Context): Promise<McpConfig['managed']> {
  const path = join(managedFolder, 'managed-mcp.json')
  const file = await readText(path, problems)
  if (file.text === undefined) return file.reason === 'absent' ? undefined : { path, servers: [] }
  return { path, servers: readServerFile(parseJson(file.text, path, problems)) }
}

async function readClaudeState({ env, home, configFolder, problems }: Context): Promise<Field | undefined> {
  const path = join(setIn(env, 'CLAUDE_CONFIG_DIR') === undefined ? home : configFolder, '.claude.json')
  const { text } = await readText(path, problems, MAX_STATE_BYTES)
  // The file is mostly history, often megabytes of it, which is not worth parsing for nothing.
  return text !== undefined && MENTIONS_A_SERVER.test(text) ? parseJson(text, path, problems) : undefined
}

async function readOption(config: string, { cwd, problems }: Context): Promise<McpServer[]> {
  if (config.trimStart().startsWith('{')) return readServerFile(parseJson(config, '--mcp-config', problems))
  const path = resolve(cwd, config)
  const file = await readText(path, problems)
  if (file.text !== undefined) return readServerFile(parseJson(file.text, path, problems))
  if (file.reason === 'absent') problems.push(problemAt(path, 'error', coded('mcp-config.no-such-file')))
  return []
}

const COMMON_KEYS = ['type', 'disabled', 'name', 'title', 'description']

/** Reads a map of servers by name. A plugin's are named as Claude Code's rules and tool lists expect. */
export function readServers(servers: Field, plugin?: Plugin): McpServer[] {
  return servers.entries().flatMap((entry) => {
    const server = readServer(entry)
    if (!server) return []
    return plugin
      ? { ...server, name: `plugin_${plugin.name}_${server.name}`, pluginRoot: plugin.root }
      : server
  })
}

/** Reads a file like `.mcp.json`. Plugins often leave out the `mcpServers` around their servers. */
export function readServerFile(content: Field | undefined, plugin?: Plugin): McpServer[] {
  if (!content) return []
  const servers = content.get('mcpServers')
  if (servers.isSet || plugin) return readServers(servers.isSet ? servers : content, plugin)
  const [stray] = content.entriesOtherThan(['$schema', 'mcpServers'])
  stray?.fail(coded('mcp-config.no-servers-key'))
  return []
}

function readServer(entry: Field): McpServer | undefined {
  if (!entry.expectRecord() || entry.get('disabled').flag()) return undefined
  const common = { name: entry.key, source: entry.source.path }
  const command = entry.get('command').text()
  const url = entry.get('url').text()
  const type = entry.get('type').text() ?? (command === undefined && url !== undefined ? 'http' : 'stdio')
  const isHttp = ['http', 'streamablehttp'].includes(fold(type))

  if (isHttp && url !== undefined) {
    if (entry.get('headersHelper').isSet || entry.get('oauth').isSet) {
      entry.warn(coded('mcp-config.no-sign-in', { name: entry.key }))
    }
    warnOfUnused(entry.entriesOtherThan([...COMMON_KEYS, 'url', 'headers', 'headersHelper', 'oauth']))
    return { ...common, transport: 'http', url, headers: entry.get('headers').textsByKey() }
  }
  if (fold(type) === 'stdio' && command !== undefined) {
    warnOfUnused(entry.entriesOtherThan([...COMMON_KEYS, 'command', 'args', 'env', 'cwd']))
    const args = entry.get('args').texts()
    const env = entry.get('env').textsByKey()
    return withoutUnset<McpServer>({
      ...common,
      transport: 'stdio',
      command,
      args,
      env,
      cwd: entry.get('cwd').text(),
    })
  }
  if (isHttp || fold(type) === 'stdio') {
    entry.fail(coded('mcp-config.missing-key', { name: entry.key, key: isHttp ? 'url' : 'command' }))
  } else {
    entry.warn(coded('mcp-config.unsupported-type', { name: entry.key, type }))
  }
  return undefined
}
