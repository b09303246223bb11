import { setTimeout as delay } from 'node:timers/promises'
import { Client } from '@modelcontextprotocol/sdk/client/index.js'
import {
  StreamableHTTPClientTransport,
  StreamableHTTPError,
} from '@modelcontextprotocol/sdk/client/streamableHttp.js'
import {
  CallToolResultSchema,
  ListToolsResultSchema,
  ToolListChangedNotificationSchema,
  type CallToolResult,
  type Tool as ListedTool,
} from '@modelcontextprotocol/sdk/types.js'
import type { McpServer } from '#shared/definitions'
import { rootCause } from '#shared/errors'
import type { Environment } from '#shared/session-options'
import { oneLine } from '#shared/text'
import { MAX_TIMER_MS } from '../tools/processes/run-process'
import { expandServer } from './expand'
import { ProcessTransport } from './process-transport'

const DEFAULT_STARTUP_MS = 30_000
const DEFAULT_CALL_MS = 600_000
const FAREWELL_MS = 1000

export interface ConnectionOptions {
  cwd: string
  env: Environment
  /** With the first list, and again whenever the server changes it. */
  onTools: (tools: ListedTool[]) => void
  /** When a server that had connected is gone, unless `close` ended it. */
  onLost: (reason: string) => void
}

/** The protocol with one server. Every error that it throws is written for a person. */
export class Connection {
  readonly #client = new Client({ name: 'treeline', version: '1' })
  readonly #transport: ProcessTransport | StreamableHTTPClientTransport
  readonly #options: ConnectionOptions
  #listing: Promise<void> = Promise.resolve()
  #isClosed = false

  constructor(definition: McpServer, options: ConnectionOptions) {
    this.#options = options
    this.#transport = transportFor(definition, options)
  }

  async open(): Promise<void> {
    await this.#limited('MCP_TIMEOUT', DEFAULT_STARTUP_MS, undefined, async (signal) => {
      // Not every step of connecting heeds the signal.
      const overdue = new Promise((_, reject) => {
        signal.addEventListener('abort', reject)
      })
      await Promise.race([this.#client.connect(this.#transport, { timeout: MAX_TIMER_MS }), overdue])
      this.#client.setNotificationHandler(ToolListChangedNotificationSchema, () => {
        // If this fails, the last list stands.
        this.#refreshTools(AbortSignal.timeout(DEFAULT_STARTUP_MS)).catch(() => undefined)
      })
      await this.#refreshTools(signal)
    })
    this.#client.onclose = () => {
      if (!this.#isClosed) this.#options.onLost(this.#explain('The connection closed.'))
    }
  }

  call(name: string, input: Record<string, unknown>, interrupt: AbortSignal): Promise<CallToolResult> {
    const request = { method: 'tools/call', params: { name, arguments: input } } as const
    return this.#limited('MCP_TOOL_TIMEOUT', DEFAULT_CALL_MS, interrupt, (signal) =>
      this.#client.request(request, CallToolResultSchema, { signal, timeout: MAX_TIMER_MS }),
    )
  }

  async close(): Promise<void> {
    this.#isClosed = true
    if (this.#transport instanceof StreamableHTTPClientTransport) {
      const farewell = this.#transport.terminateSession().catch(() => undefined)
      await Promise.race([farewell, delay(FAREWELL_MS)])
    }
    await this.#transport.close()
  }

  /** One at a time, so that an older list never replaces a newer. */
  #refreshTools(signal: AbortSignal): Promise<void> {
    const refresh = async (): Promise<void> => {
      this.#options.onTools(await this.#listTools(signal))
    }
    return (this.#listing = this.#listing.then(refresh, refresh))
  }

  async #listTools(signal: AbortSignal): Promise<ListedTool[]> {
    if (!this.#client.getServerCapabilities()?.tools) return []
    const tools: ListedTool[] = []
    let cursor: string | undefined
    do {
      // `listTools` would compile every output schema, and fail the server for one that it cannot.
      const request = { method: 'tools/list', params: { cursor } } as const
      const options = { signal: AbortSignal.any([signal]), timeout: MAX_TIMER_MS }
      const page = await this.#client.request(request, ListToolsResultSchema, options)
      tools.push(...page.tools)
      cursor = page.nextCursor
    } while (cursor)
    return tools
  }

  /** Runs `action` under the time limit that `variable` sets. Its signal never aborts once it has settled. */
  async #limited<Result>(
    variable: string,
    defaultMs: number,
    interrupt: AbortSignal | undefined,
    action: (signal: AbortSignal) => Promise<Result>,
  ): Promise<Result> {
    interrupt?.throwIfAborted()
    const setting = Number(this.#options.env[variable])
    const limitMs = setting > 0 ? Math.min(setting, MAX_TIMER_MS) : defaultMs
    const controller = new AbortController()
    const abort = (): void => {
      controller.abort()
    }
    const timer = setTimeout(abort, limitMs)
    interrupt?.addEventListener('abort', abort)
    try {
      return await action(controller.signal)
    } catch (error) {
      interrupt?.throwIfAborted()
      const overdue = `It did not answer within ${limitMs / 1000} s. ${variable} sets the limit, in milliseconds.`
      throw new Error(this.#explain(controller.signal.aborted ? overdue : describe(error)), { cause: error })
    } finally {
      clearTimeout(timer)
      interrupt?.removeEventListener('abort', abort)
    }
  }

  #explain(reason: string): string {
    if (!(this.#transport instanceof ProcessTransport)) return reason
    const { ending = reason, stderrTail } = this.#transport
    return stderrTail === '' ? ending : `${ending}\nIts last error output:\n${stderrTail}`
  }
}

function transportFor(
  definition: McpServer,
  { cwd, env }: ConnectionOptions,
): ProcessTransport | StreamableHTTPClientTransport {
  const server = expandServer(definition, env)
  if (server.transport === 'stdio') {
    return new ProcessTransport(server.command, server.args, { cwd, env: { ...env, ...server.env } })
  }
  // Checked here because the messages of `fetch` would quote the values, secrets included.
  const url = URL.parse(server.url)
  if (!url || !/^https?:$/.test(url.protocol) || url.username || url.password) {
    throw new Error('Its url is not an http or https address without a login. Is each variable in it set?')
  }
  const [badHeader] =
    Object.entries(server.headers).find(([, value]) => /[^\t -\xff]/.test(value.trim())) ?? []
  if (badHeader) throw new Error(`Its header ${badHeader} holds a character that HTTP does not allow.`)
  return new StreamableHTTPClientTransport(url, { requestInit: { headers: server.headers } })
}

function describe(error: unknown): string {
  const message = oneLine(rootCause(error), 2000)
  const status = error instanceof StreamableHTTPError ? (error.code ?? 0) : 0
  return status > 0 ? `It answered with HTTP ${status}. ${message}` : message
}
