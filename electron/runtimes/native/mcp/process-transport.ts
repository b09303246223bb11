import { setTimeout as delay } from 'node:timers/promises'
import { serializeMessage } from '@modelcontextprotocol/sdk/shared/stdio.js'
import type { Transport } from '@modelcontextprotocol/sdk/shared/transport.js'
import { ErrorCode, JSONRPCMessageSchema, type JSONRPCMessage } from '@modelcontextprotocol/sdk/types.js'
import { z } from 'zod'
import { unlessThrown } from '#shared/errors'
import { coded, type Coded } from '#shared/language/coded'
import { head, tail } from '#shared/text'
import { withoutEscapes } from '../../../platform/processes/bounded-output'
import { spawnGroup, type ProcessGroup } from '../../../platform/processes/process-group'
import { MEGABYTE } from '../../../platform/text-file'
import type { ContainedCommand, Launch } from '../tools/tool'

const STDERR_CHARS = 2000
const MAX_MESSAGE_MEGABYTES = 32
/** How long a server has to exit by itself once its input has closed. */
const EXIT_GRACE_MS = 500

/** Gives what to start in place of a server that belongs in the sandbox. */
export type Contain = (launch: Launch) => Promise<ContainedCommand | undefined>

const replySchema = z.object({ jsonrpc: z.string(), id: z.number(), method: z.never().optional() })

/**
 * MCP over stdio. The SDK's own transport adds this process's environment to the server's, and ends only the
 * process that it started, which for `npx` is not the server.
 */
export class ProcessTransport implements Transport {
  onmessage?: Transport['onmessage']
  onclose?: Transport['onclose']
  /** Why the server is gone, once it is. */
  exitReason: Coded | undefined
  readonly #spawn: () => Promise<ProcessGroup>
  #group: Promise<ProcessGroup> | undefined
  /** Its sandbox has been tidied up. */
  #released: Promise<unknown> | undefined
  #partialLine = ''
  #stderr = ''

  constructor(launch: Launch, contain?: Contain) {
    this.#spawn = async () => {
      const contained = await contain?.(launch)
      const { program, args, cwd, env } = contained ?? launch
      const group = spawnGroup(program, args, { cwd, env, openStdin: true })
      this.#released = group
        .then(
          ({ finished }) => finished,
          () => null,
        )
        .then((exitCode) => contained?.ended({ exitCode, output: this.stderrTail }))
        .catch(() => undefined)
      return group
    }
  }

  get stderrTail(): string {
    return withoutEscapes(this.#stderr).trim()
  }

  async start(): Promise<void> {
    this.#group = this.#spawn()
    const group = await this.#group
    group.stdout.setEncoding('utf8').on('data', (chunk: string) => this.#receive(chunk))
    // A server that has closed its output can never answer.
    group.stdout.on('end', () => void this.close())
    group.stderr.setEncoding('utf8').on('data', (chunk: string) => {
      this.#stderr = tail(this.#stderr + chunk, STDERR_CHARS)
    })
    void group.finished.then((exitCode) => {
      this.exitReason ??= coded('process.exited', { exitCode: String(exitCode) })
      this.onclose?.()
    })
  }

  async send(message: JSONRPCMessage): Promise<void> {
    ;(await this.#group)?.stdin?.write(serializeMessage(message))
  }

  async close(): Promise<void> {
    const group = await this.#group?.catch(() => undefined)
    if (!group) return
    group.stdin?.end()
    await Promise.race([group.finished, delay(EXIT_GRACE_MS)])
    await group.end()
    await this.#released
  }

  #receive(chunk: string): void {
    const [first = '', ...rest] = chunk.split('\n')
    const lines = [this.#partialLine + first, ...rest]
    this.#partialLine = lines.pop() ?? ''
    for (const message of lines.flatMap((line) => messageIn(line) ?? [])) this.onmessage?.(message)
    if (this.#partialLine.length <= MAX_MESSAGE_MEGABYTES * MEGABYTE) return
    this.#partialLine = ''
    this.exitReason ??= coded('mcp.tooLarge', { megabytes: MAX_MESSAGE_MEGABYTES })
    void this.close()
  }
}

/** Many servers also log to stdout, and such a line is skipped. A malformed reply fails its request. */
function messageIn(line: string): JSONRPCMessage | undefined {
  const json = unlessThrown((): unknown => JSON.parse(line.trim()))
  const message = JSONRPCMessageSchema.safeParse(json).data
  const id = replySchema.safeParse(json).data?.id
  if (message || id === undefined) return message
  const error = { code: ErrorCode.ParseError, message: `The reply breaks the protocol: ${head(line, 500)}` }
  return { jsonrpc: '2.0', id, error }
}
