import type { McpServer } from '#shared/definitions'
import type { Environment } from '#shared/session-options'

const REFERENCE = /\$\{([A-Za-z_]\w*)(?::-([^}]*))?\}/g

/** The server with `${VAR}` and `${VAR:-default}` filled in. The result may hold secrets: never store it. */
export function expandServer(server: McpServer, env: Environment): McpServer {
  const plugin: Environment = server.pluginRoot === undefined ? {} : { CLAUDE_PLUGIN_ROOT: server.pluginRoot }
  const values = new Map<string, string>(Object.entries({ ...env, ...plugin }))
  const expand = (text: string): string =>
    text.replace(REFERENCE, (reference, name: string, fallback: string | undefined) => {
      const value = values.get(name)
      return fallback !== undefined && !value ? fallback : (value ?? reference)
    })
  const expandEach = (record: Record<string, string>): Record<string, string> =>
    Object.fromEntries(Object.entries(record).map(([key, text]) => [key, expand(text)]))

  if (server.transport === 'http')
    return { ...server, url: expand(server.url), headers: expandEach(server.headers) }
  return {
    ...server,
    command: expand(server.command),
    args: server.args.map(expand),
    cwd: server.cwd && expand(server.cwd),
    env: { ...plugin, ...expandEach(server.env) },
  }
}
