import { setTimeout as delay } from 'node:timers/promises'
import { ReadBuffer, serializeMessage } from '@modelcontextprotocol/sdk/shared/stdio.js'
import type { Transport } from '@modelcontextprotocol/sdk/shared/transport.js'
import type { JSONRPCMessage } from '@modelcontextprotocol/sdk/types.js'
import { withoutEscapes } from '../tools/processes/bounded-output'
import { spawnGroup, type GroupOptions, type ProcessGroup } from '../tools/processes/process-group'
import { MEGABYTE, tail } from '../tools/text-limits'

const STDERR_CHARS = 2000
const MAX_MESSAGE_MEGABYTES = 32
/** How long a server has to leave by itself once its input has closed. */
const FAREWELL_MS = 500

/**
 * MCP over stdio. The SDK's own transport adds this process's environment to the server's, and ends only the
 * process that it started, which for `npx` is not the server.
 */
export class ProcessTransport implements Transport {
  onmessage?: Transport['onmessage']
  onclose?: Transport['onclose']
  /** Why the server is gone, once it is. */
  ending: string | undefined
  readonly #spawn: () => Promise<ProcessGroup>
  readonly #buffer = new ReadBuffer({ maxBufferSize: MAX_MESSAGE_MEGABYTES * MEGABYTE })
  #group: Promise<ProcessGroup> | undefined
  #stderr = ''

  constructor(program: string, args: string[], options: GroupOptions) {
    this.#spawn = () => spawnGroup(program, args, { ...options, openStdin: true })
  }

  get stderrTail(): string {
    return withoutEscapes(this.#stderr).trim()
  }

  async start(): Promise<void> {
    this.#group = this.#spawn()
    const group = await this.#group
    group.stdout.on('data', (chunk: Buffer) => {
      this.#receive(chunk)
    })
    group.stderr.setEncoding('utf8').on('data', (chunk: string) => {
      this.#stderr = tail(this.#stderr + chunk, STDERR_CHARS)
    })
    void group.finished.then((exitCode) => {
      this.ending ??= `It exited with code ${exitCode}.`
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
    await Promise.race([group.finished, delay(FAREWELL_MS)])
    await group.end()
  }

  #receive(chunk: Buffer): void {
    try {
      this.#buffer.append(chunk)
    } catch {
      this.ending ??= `It sent a message over the limit of ${MAX_MESSAGE_MEGABYTES} MB.`
      void this.close()
    }
    for (;;) {
      try {
        const message = this.#buffer.readMessage()
        if (message === null) return
        this.onmessage?.(message)
      } catch {
        // Many servers also log to stdout. Such a line is skipped.
      }
    }
  }
}
