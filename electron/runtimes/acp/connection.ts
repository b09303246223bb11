import type { Readable } from 'node:stream'
import { setTimeout as delay } from 'node:timers/promises'
import type { AnyMessage, ClientApp, ClientContext } from '@agentclientprotocol/sdk/unstable'
import { Mutex } from 'async-mutex'
import { codedOf, TreelineError } from '#shared/errors'
import { coded, joined, type Coded } from '#shared/language/coded'
import { tail } from '#shared/text'
import { linesOf } from '../../platform/lines'
import { withoutEscapes } from '../../platform/processes/bounded-output'
import { spawnGroup, type ProcessGroup } from '../../platform/processes/process-group'
import type { Outcome } from '../host'
import type { Program } from '../runtime'
import { LIMITS } from './limits'

const STDERR_CHARS = 2000
/** A small message costs more to handle than its size says. */
const MIN_MESSAGE_CHARS = 1000

/**
 * An agent's process and the messages to and from it. It is read no faster than its messages are stored, and is
 * ended if it hangs or floods. It knows nothing of sessions.
 */
export class Connection {
  readonly agent: ClientContext
  /** Aborts once nothing more will be read. The reason is a `TreelineError`. */
  readonly signal: AbortSignal
  /** Whether it ended by a fault, and not by `close`. */
  hasFailed = false
  readonly #title: string
  readonly #group: ProcessGroup
  readonly #ended = new AbortController()
  readonly #queue = new Mutex()
  #stderr = ''
  /** Counted from its first message, since starting has a limit of its own. */
  #silentTicks = -Infinity
  #charsThisTick = 0

  static async open({ title, command, env }: Program, cwd: string, app: ClientApp): Promise<Connection> {
    const [program = '', ...args] = command
    return new Connection(title, await spawnGroup(program, args, { cwd, env, openStdin: true }), app)
  }

  private constructor(title: string, group: ProcessGroup, app: ClientApp) {
    this.#title = title
    this.#group = group
    this.signal = this.#ended.signal
    group.stderr.setEncoding('utf8').on('data', (text: string) => {
      this.#log(text)
      this.count(text.length)
    })
    // The SDK's own stream reads without pause, so its queue has no limit.
    const connection = app.connect({
      readable: ReadableStream.from(this.#messages()),
      writable: new WritableStream({ write: this.#write.bind(this) }),
    })
    this.agent = connection.agent
    const watch = setInterval(this.#tick.bind(this), LIMITS.tickMs)
    this.signal.addEventListener('abort', () => {
      clearInterval(watch)
      connection.close(this.signal.reason)
    })
  }

  /** What its end means for a run, once `signal` has aborted. */
  get ending(): Outcome {
    return { phase: this.hasFailed ? 'failed' : 'stopped', why: codedOf(this.signal.reason) }
  }

  /** Does `work` after all that came before it, and before the next message is read. A throw ends the agent. */
  async inOrder<T>(work: () => T | Promise<T>): Promise<T | undefined> {
    try {
      return await this.#queue.runExclusive(() => (this.signal.aborted ? undefined : work()))
    } catch (error) {
      this.fail(codedOf(error))
      return undefined
    }
  }

  /** For a request that only a hung agent would be slow to answer. */
  async promptly<T>(request: Promise<T>): Promise<T> {
    const timer = setTimeout(this.hang.bind(this), LIMITS.answerMs)
    return request.finally(() => clearTimeout(timer))
  }

  hang(): void {
    this.fail(coded('acp.hung', { agent: this.#title }))
  }

  flood(): void {
    this.fail(coded('acp.flooded', { agent: this.#title }))
  }

  fail(why: Coded): void {
    if (this.signal.aborted) return
    const output = withoutEscapes(this.#stderr).trim()
    this.hasFailed = true
    this.#end(output ? joined([why, coded('acp.stderr', { output })], '\n') : why)
    void this.#group.end()
  }

  /** The agent gets a moment to save its conversation. */
  async close(): Promise<void> {
    this.#end(coded('acp.closed', { agent: this.#title }))
    this.#group.stdin?.end()
    await Promise.race([this.#group.finished, delay(LIMITS.exitMs, undefined, { ref: false })])
    await this.#group.end()
  }

  #end(why: Coded): void {
    this.#ended.abort(new TreelineError('conflict', why))
  }

  async *#messages(): AsyncGenerator<AnyMessage> {
    for await (const line of this.lines(this.#group.stdout)) {
      this.count(Math.max(line.length, MIN_MESSAGE_CHARS))
      if (this.signal.aborted) continue
      const message = messageIn(line)
      if (!message) {
        this.#log(`${line}\n`)
        continue
      }
      this.#silentTicks = 0
      yield message
      await this.#queue.waitForUnlock()
    }
    // One that has only closed its output can never answer either.
    await Promise.race([this.#group.finished, delay(LIMITS.exitMs, undefined, { ref: false })])
    const exitCode = String(await this.#group.end())
    this.fail(coded('acp.exited', { agent: this.#title, exitCode }))
  }

  /** Reads something that the agent writes. A line that never ends counts as a flood. */
  async *lines(output: Readable): AsyncGenerator<string> {
    try {
      // Left open, so that a closing agent is not cut off by a broken pipe.
      const pieces = output.setEncoding('utf8').iterator({ destroyOnReturn: false }) as AsyncIterable<string>
      yield* linesOf(pieces, LIMITS.messageChars)
    } catch (error) {
      // Otherwise the pipe was closed with the process.
      if (error instanceof RangeError) this.flood()
    } finally {
      output.resume()
    }
  }

  #write(message: AnyMessage): void {
    const { stdin } = this.#group
    if (stdin && stdin.writableLength > LIMITS.messageChars) this.hang()
    else stdin?.write(`${JSON.stringify(message)}\n`)
  }

  #log(text: string): void {
    this.#stderr = tail(this.#stderr + text, STDERR_CHARS)
  }

  /** Adds to what the agent has sent, or caused as much work as. */
  count(chars: number): void {
    this.#charsThisTick += chars
    if (this.#charsThisTick > LIMITS.charsPerTick) this.flood()
  }

  /** Ticks are counted and the clock is not read, so that a computer's sleep is not taken for a hang. */
  #tick(): void {
    this.#charsThisTick = 0
    if (this.#queue.isLocked()) return
    // JSON-RPC requires an answer even to an unknown method, so any live agent gives one.
    if (++this.#silentTicks === 2) this.agent.request('_treeline/ping', {}).catch(() => undefined)
    if (this.#silentTicks >= 4) this.hang()
  }
}

/** Undefined for anything else that a program prints, such as a banner. The SDK checks the rest. */
function messageIn(line: string): AnyMessage | undefined {
  if (!line.includes('"jsonrpc"')) return undefined
  try {
    return JSON.parse(line.trim()) as AnyMessage
  } catch {
    return undefined
  }
}
