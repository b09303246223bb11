import { addAbortListener } from 'node:events'
import type { McpServer } from '#shared/definitions'
import type { Tool } from '../tools/tool'
import { toolPrefix } from './names'
import { RunningServer, type McpOptions, type McpStatus } from './running-server'

/** The MCP servers of a session or an agent. All connect at once, and one that fails leaves the rest alone. */
export class McpServers {
  readonly #servers: RunningServer[]

  /** Of two definitions with one name, the first is used. */
  constructor(definitions: readonly McpServer[], options: McpOptions) {
    const names = definitions.map(({ name }) => name)
    this.#servers = definitions
      .filter(({ name }, index) => names.indexOf(name) === index)
      .sort((a, b) => (a.name < b.name ? -1 : 1))
      .map((definition) => new RunningServer(definition, toolPrefix(definition.name, names), options))
  }

  /** Resolves when every server has connected or failed. It rejects only if `signal` aborts. */
  async ready(signal: AbortSignal): Promise<void> {
    const aborted = Promise.withResolvers()
    const listener = addAbortListener(signal, aborted.resolve)
    await Promise.race([Promise.all(this.#servers.map(({ settled }) => settled)), aborted.promise])
    listener[Symbol.dispose]()
    signal.throwIfAborted()
  }

  statuses(): McpStatus[] {
    return this.#servers.map(({ status }) => status)
  }

  /** By server, then by name, whichever connected first. */
  tools(): Tool[] {
    return this.#servers.flatMap(({ tools }) => tools)
  }

  /** Those of the servers that have one of these tools. */
  instructionsFor(toolNames: ReadonlySet<string>): string[] {
    return this.#servers
      .filter(({ tools }) => tools.some(({ name }) => toolNames.has(name)))
      .flatMap(({ instructions }) => instructions ?? [])
  }

  /** Resolves when every process of every server is gone. */
  async close(): Promise<void> {
    await Promise.all(this.#servers.map((server) => server.close()))
  }
}
