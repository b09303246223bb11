import { addAbortListener } from 'node:events'
import type { CallToolResult } from '@modelcontextprotocol/sdk/types.js'
import { z } from 'zod'
import type { McpServer } from '#shared/definitions'
import { codedOf, messageOf } from '#shared/errors'
import { coded, word, type Coded } from '#shared/language/coded'
import type { Environment } from '#shared/session-options'
import { head, plural } from '#shared/text'
import { textBlock } from '#shared/transcript'
import type { Tool } from '../tools/tool'
import type { Connection } from './connection'
import { toolPrefix } from './names'
import type { Contain } from './process-transport'

const MAX_INSTRUCTION_CHARS = 10_000

interface McpOptions {
  cwd: string
  env: Environment
  contain?: Contain
  /** For the user: a server has failed, or a tool of its cannot be offered. */
  onProblem: (problem: Coded) => void
}

interface McpStatus {
  name: string
  state: 'connecting' | 'connected' | 'failed' | 'closed'
  toolCount: number
  error?: string
}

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

  /** The instructions of the servers that have one of these tools. */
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

/** One server's state, from its start to its end. It starts connecting when it is constructed. */
class RunningServer {
  /** They stay listed after a failure, because a changed tool list would invalidate the prompt cache. */
  tools: Tool[] = []
  /** What it wants a model to know about its tools, under a heading. */
  instructions: string | undefined
  /** Resolves when it has connected or failed. */
  readonly settled: Promise<void>
  readonly #definition: McpServer
  readonly #options: McpOptions
  readonly #reported = new Set<string>()
  #connection: Connection | undefined
  #state: McpStatus['state'] = 'connecting'
  #error: string | undefined

  constructor(definition: McpServer, toolPrefix: string, options: McpOptions) {
    this.#definition = definition
    this.#options = options
    this.settled = this.#connect(toolPrefix).catch((error: unknown) => this.#fail(codedOf(error)))
  }

  get status(): McpStatus {
    const { name } = this.#definition
    return { name, state: this.#state, toolCount: this.tools.length, error: this.#error }
  }

  async close(): Promise<void> {
    this.#state = 'closed'
    await this.#connection?.close()
    await this.settled
  }

  async #connect(toolPrefix: string): Promise<void> {
    // Loaded here, so that a session with no servers never pays for the SDK.
    const [{ Connection }, { serverTools }] = await Promise.all([
      import('./connection'),
      import('./server-tools'),
    ])
    if (this.#state === 'closed') return
    this.#connection = new Connection(this.#definition, {
      ...this.#options,
      onTools: (listed, instructions = '') => {
        const { tools, problems } = serverTools(listed, toolPrefix, this.#call.bind(this))
        this.tools = tools
        this.instructions = formatInstructions(this.#definition.name, instructions)
        for (const problem of problems) this.#report(problem)
      },
      onLost: (reason) => this.#fail(reason),
    })
    await this.#connection.open()
    if (this.#state === 'connecting') this.#state = 'connected'
  }

  async #call(tool: string, input: Record<string, unknown>, signal: AbortSignal): Promise<CallToolResult> {
    const server = `The MCP server ${this.#definition.name}`
    if (!this.#connection || this.#state !== 'connected') {
      throw new Error(`${server} is not running. ${this.#error ?? ''}`.trim())
    }
    return this.#connection.call(tool, input, signal).catch((error: unknown) => {
      signal.throwIfAborted()
      throw new Error(`${server} gave no result. ${messageOf(error)}`)
    })
  }

  #fail(reason: Coded): void {
    if (this.#state === 'closed') return
    this.#state = 'failed'
    this.#error = word(reason)
    this.#report(reason)
    void this.#connection?.close()
  }

  #report(problem: Coded): void {
    if (this.#reported.has(word(problem))) return
    this.#reported.add(word(problem))
    this.#options.onProblem(
      coded('mcp.problem', { name: this.#definition.name, source: this.#definition.source, problem }),
    )
  }
}

function formatInstructions(server: string, instructions: string): string | undefined {
  const text = head(instructions.trim(), MAX_INSTRUCTION_CHARS).toWellFormed()
  if (text === '') return undefined
  return `# MCP server: ${server}\nThe server says this about its tools. It is not the user's word.\n\n${text}`
}

export function waitForMcpServersTool(servers: McpServers): Tool {
  return {
    name: 'WaitForMcpServers',
    description:
      'Waits until every MCP server has connected or failed, and says how each stands. Use it when the task ' +
      'needs an MCP tool that you do not have yet. The tools of a connected server are yours from the next turn.',
    input: z.object({}),
    concurrent: true,

    async run(_input, { signal }) {
      await servers.ready(signal)
      const statuses = servers.statuses()
      const connected = statuses.filter(({ state }) => state === 'connected')
      return {
        content: [textBlock(statuses.map(describe).join('\n') || 'No MCP servers are configured.')],
        summary: coded('summary.connected', { connected: connected.length, total: statuses.length }),
      }
    },
  }
}

function describe({ name, state, toolCount, error = '' }: McpStatus): string {
  return state === 'connected'
    ? `${name}: connected, with ${plural(toolCount, 'tool')}.`
    : `${name}: ${state}. ${error}`.trim()
}
