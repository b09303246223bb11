import { homedir } from 'node:os'
import { setTimeout as delay } from 'node:timers/promises'
import { aborted } from 'node:util'
import { Client } from '@modelcontextprotocol/sdk/client/index.js'
import { StreamableHTTPError } from '@modelcontextprotocol/sdk/client/streamableHttp.js'
import { ToolListChangedNotificationSchema, type CallToolResult } from '@modelcontextprotocol/sdk/types.js'
import { Mutex } from 'async-mutex'
import { z } from 'zod'
import type { McpServer } from '#shared/definitions'
import { conflict, rootCause, TreelineError } from '#shared/errors'
import { coded, verbatim, type Coded } from '#shared/language/coded'
import type { Environment } from '#shared/session-options'
import { oneLine } from '#shared/text'
import { resolveWritten } from '../../../platform/paths'
import { fetchFor } from '../../../platform/network'
import { MAX_TIMER_MS } from '../../../platform/processes/run-process'
import { HttpTransport, SessionExpiredError } from './http-transport'
import { ProcessTransport, type Contain } from './process-transport'
import { resultSchema } from './server-tools'

const DEFAULT_STARTUP_MS = 30_000
const DEFAULT_CALL_MS = 600_000
const CLOSE_GRACE_MS = 1000
const VARIABLE = /\$\{([A-Za-z_]\w*)(?::-([^}]*))?\}/g

/** Each tool is checked later and by itself, so that a malformed one does not hide the others. */
const pageSchema = z.object({ tools: z.array(z.unknown()), nextCursor: z.string().nullish() })

export interface ConnectionOptions {
  cwd: string
  env: Environment
  contain?: Contain
  /** With the first list, and again whenever the server changes it. */
  onTools: (tools: unknown[], instructions: string | undefined) => void
  /** When a server that had connected is gone, unless `close` ended it. */
  onLost: (reason: Coded) => void
}

/** The connection to one server. It opens a new MCP session when one expires. */
export class Connection {
  readonly #newSession: () => McpSession
  /** Besides the current one: its successor while that opens, and older ones that still have calls. */
  readonly #sessions = new Set<McpSession>()
  #current: McpSession
  #renewal: Promise<void> | undefined

  constructor(definition: McpServer, options: ConnectionOptions) {
    this.#newSession = () => new McpSession(definition, options)
    this.#current = this.#newSession()
  }

  open(): Promise<void> {
    return this.#current.open()
  }

  /** A call that was refused for an expired session has not run, so it is safe to send again. */
  async call(name: string, input: Record<string, unknown>, interrupt: AbortSignal): Promise<CallToolResult> {
    const session = this.#current
    try {
      return await session.call(name, input, interrupt)
    } catch (error) {
      if (!(error instanceof SessionExpiredError)) throw error
      if (session === this.#current) {
        this.#renewal ??= this.#renew().finally(() => (this.#renewal = undefined))
        await Promise.race([this.#renewal, aborted(interrupt, this.#renewal)])
      }
      return this.#current.call(name, input, interrupt)
    }
  }

  async close(): Promise<void> {
    await Promise.all([this.#current, ...this.#sessions].map((session) => session.close()))
  }

  /** If it fails, the expired session stays, and the next call tries again. */
  async #renew(): Promise<void> {
    let spare = this.#newSession()
    this.#sessions.add(spare)
    try {
      await spare.open()
      this.#sessions.delete(spare)
      ;[this.#current, spare] = [spare, this.#current]
    } finally {
      void this.#retire(spare)
    }
  }

  async #retire(session: McpSession): Promise<void> {
    this.#sessions.add(session)
    await session.idle()
    await session.close()
    this.#sessions.delete(session)
  }
}

/** One MCP session, from `initialize` until it is closed. */
class McpSession {
  readonly #client = new Client({ name: 'treeline', version: '1' })
  readonly #transport: ProcessTransport | HttpTransport
  readonly #options: ConnectionOptions
  readonly #listing = new Mutex()
  readonly #calls = new Set<Promise<unknown>>()
  #isClosed = false

  constructor(definition: McpServer, options: ConnectionOptions) {
    this.#options = options
    this.#transport = transportFor(definition, options)
  }

  async open(): Promise<void> {
    await this.#withTimeout('MCP_TIMEOUT', DEFAULT_STARTUP_MS, undefined, async (signal) => {
      // Not every step of connecting heeds the signal.
      const connecting = this.#client.connect(this.#transport, { timeout: MAX_TIMER_MS })
      await Promise.race([connecting, aborted(signal, this)])
      signal.throwIfAborted()
      this.#client.setNotificationHandler(ToolListChangedNotificationSchema, () => {
        // If this fails, the last list stands.
        this.#refreshTools(AbortSignal.timeout(DEFAULT_STARTUP_MS)).catch(() => undefined)
      })
      await this.#refreshTools(signal)
    })
    this.#client.onclose = () => {
      if (!this.#isClosed) this.#options.onLost(this.#explain(coded('mcp.closed')))
    }
  }

  call(name: string, input: Record<string, unknown>, interrupt: AbortSignal): Promise<CallToolResult> {
    const request = { method: 'tools/call', params: { name, arguments: input } } as const
    const call = this.#withTimeout('MCP_TOOL_TIMEOUT', DEFAULT_CALL_MS, interrupt, (signal) =>
      this.#client.request(request, resultSchema, { signal, timeout: MAX_TIMER_MS }),
    )
    this.#calls.add(call)
    return call.finally(() => this.#calls.delete(call))
  }

  /** Resolves when the calls under way have settled. */
  async idle(): Promise<void> {
    await Promise.allSettled(this.#calls)
  }

  async close(): Promise<void> {
    this.#isClosed = true
    if (this.#transport instanceof HttpTransport) {
      const terminated = this.#transport.terminateSession().catch(() => undefined)
      await Promise.race([terminated, delay(CLOSE_GRACE_MS)])
    }
    await this.#transport.close()
  }

  /** One at a time, so that an older list never replaces a newer. */
  #refreshTools(signal: AbortSignal): Promise<void> {
    return this.#listing.runExclusive(async () => {
      this.#options.onTools(await this.#listTools(signal), this.#client.getInstructions())
    })
  }

  async #listTools(signal: AbortSignal): Promise<unknown[]> {
    if (!this.#client.getServerCapabilities()?.tools) return []
    const tools: unknown[] = []
    let cursor: string | undefined
    do {
      const request = { method: 'tools/list', params: { cursor } } as const
      const options = { signal: AbortSignal.any([signal]), timeout: MAX_TIMER_MS }
      const page = await this.#client.request(request, pageSchema, options)
      tools.push(...page.tools)
      cursor = page.nextCursor ?? undefined
    } while (cursor)
    return tools
  }

  /** Runs `action` under the time limit that `variable` sets. Its signal never aborts once it has settled. */
  async #withTimeout<Result>(
    variable: string,
    defaultMs: number,
    interrupt: AbortSignal | undefined,
    action: (signal: AbortSignal) => Promise<Result>,
  ): Promise<Result> {
    interrupt?.throwIfAborted()
    const setting = Number(this.#options.env[variable])
    const limitMs = setting > 0 ? Math.min(setting, MAX_TIMER_MS) : defaultMs
    const controller = new AbortController()
    const abort = (): void => controller.abort()
    const timer = setTimeout(abort, limitMs)
    interrupt?.addEventListener('abort', abort)
    try {
      return await action(controller.signal)
    } catch (error) {
      interrupt?.throwIfAborted()
      if (error instanceof SessionExpiredError) throw error
      const timedOut = coded('mcp.timedOut', { seconds: limitMs / 1000, variable })
      throw new TreelineError(
        'conflict',
        this.#explain(controller.signal.aborted ? timedOut : describe(error)),
      )
    } finally {
      clearTimeout(timer)
      interrupt?.removeEventListener('abort', abort)
    }
  }

  #explain(reason: Coded): Coded {
    if (!(this.#transport instanceof ProcessTransport)) return reason
    const { exitReason = reason, stderrTail } = this.#transport
    return stderrTail === '' ? exitReason : coded('mcp.stderr', { ending: exitReason, output: stderrTail })
  }
}

function transportFor(
  definition: McpServer,
  { cwd, env, contain }: ConnectionOptions,
): ProcessTransport | HttpTransport {
  const server = expandServer(definition, env)
  if (server.transport === 'stdio') {
    return new ProcessTransport(
      {
        program: server.command,
        args: server.args,
        cwd: resolveWritten(server.cwd ?? '.', cwd, env.HOME ?? homedir()),
        env: { ...env, ...server.env },
      },
      contain,
    )
  }
  // Checked here because the messages of `fetch` would quote the values, secrets included.
  const url = URL.parse(server.url)
  if (!url || !/^https?:$/.test(url.protocol) || url.username || url.password) throw conflict('mcp.badUrl')
  const [badHeader] =
    Object.entries(server.headers).find(([, value]) => /[^\t -\xff]/.test(value.trim())) ?? []
  if (badHeader) throw conflict('mcp.badHeader', { header: badHeader })
  return new HttpTransport(url, server.headers, fetchFor(env, { allowsSilence: true }))
}

function describe(error: unknown): Coded {
  if (error instanceof TreelineError) return error.coded
  const message = oneLine(rootCause(error), 2000)
  const status = error instanceof StreamableHTTPError ? (error.code ?? 0) : 0
  return status > 0 ? coded('mcp.status', { status, message }) : verbatim(message)
}

/** The server with `${VAR}` and `${VAR:-default}` filled in. The result may hold secrets: never store it. */
function expandServer(server: McpServer, env: Environment): McpServer {
  const plugin: Environment = server.pluginRoot === undefined ? {} : { CLAUDE_PLUGIN_ROOT: server.pluginRoot }
  const values = new Map<string, string>(Object.entries({ ...env, ...plugin }))
  const expand = (text: string): string =>
    text.replace(VARIABLE, (reference, name: string, fallback: string | undefined) => {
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
