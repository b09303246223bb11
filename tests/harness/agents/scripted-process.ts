import type { Socket } from 'node:net'
import { createInterface } from 'node:readline'
import type { Stream } from '@agentclientprotocol/sdk/unstable'
import { isAlive, startTicksOf } from '../../../electron/platform/processes/process-table'

/** One run of the scripted agent's program, and the ways in which it can misbehave. */
export class ScriptedProcess {
  pid = 0
  env: Record<string, string> = {}
  cwd = ''
  args: string[] = []
  /** Every message that it was sent, oldest first. */
  readonly received: { method?: string; params?: any; result?: any }[] = []
  /** Settles once it has said who it is. */
  readonly started: Promise<void>
  readonly stream: Stream
  readonly #socket: Socket
  #startTicks: string | undefined
  #isHung = false
  #outlivesInput = false

  constructor(socket: Socket) {
    this.#socket = socket
    const started = Promise.withResolvers<void>()
    this.started = started.promise
    const lines = createInterface({ input: socket })
    // A killed process resets its socket, which then closes.
    for (const each of [socket, lines]) each.on('error', () => undefined)
    socket.on('end', () => this.#outlivesInput || socket.end())
    const readable = new ReadableStream({
      start: (controller) => {
        lines.once('line', (hello) => {
          Object.assign(this, JSON.parse(hello))
          this.#startTicks = startTicksOf(this.pid)
          started.resolve()
          lines.on('line', (line) => {
            this.received.push(JSON.parse(line))
            if (!this.#isHung && !socket.destroyed) controller.enqueue(JSON.parse(line))
          })
        })
        socket.once('close', () => controller.error(new Error('The agent’s process is gone.')))
      },
    })
    const writable = new WritableStream({
      write: (message) => (this.#isHung ? undefined : this.stdout(`${JSON.stringify(message)}\n`)),
    })
    this.stream = { readable, writable }
  }

  /** In a long run its id comes round again, for another process or a thread. */
  get isAlive(): boolean {
    return isAlive(this.pid) && startTicksOf(this.pid) === this.#startTicks
  }

  /** Writes anything, outside the protocol. */
  stdout(text: string): Promise<void> {
    return this.#order({ stdout: text })
  }

  stderr(text: string): Promise<void> {
    return this.#order({ stderr: text })
  }

  /** Never settles, as nothing can follow. */
  exit(code: number): Promise<never> {
    void this.#order({ exit: code })
    return new Promise(() => undefined)
  }

  outliveInput(): void {
    this.#outlivesInput = true
  }

  /** From now on it answers nothing, and outlives both SIGTERM and the end of its input. */
  hang(): Promise<never> {
    this.#isHung = true
    this.outliveInput()
    void this.#order({ linger: true })
    return new Promise(() => undefined)
  }

  /** Writes this again and again, as fast as it is read, until the process is gone. */
  async flood(text: string, to: 'stdout' | 'stderr' = 'stdout'): Promise<void> {
    const batch = text.repeat(Math.ceil(65_536 / text.length))
    while (this.#socket.writable) {
      await this[to](batch)
      await new Promise(setImmediate)
    }
  }

  /** Ends it, even if it hangs. */
  close(): void {
    this.#socket.destroy()
  }

  #order(order: object): Promise<void> {
    return new Promise((resolve) => this.#socket.write(`${JSON.stringify(order)}\n`, () => resolve()))
  }
}
