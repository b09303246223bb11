import type { McpServer } from '#shared/definitions'
import { coded } from '#shared/language/coded'
import type { Plugin } from './context'
import { fold, warnOfUnused, withoutUnset, type Field } from './reading/field'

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
