import type { Client } from '#shared/client'
import { isDisconnection, TreelineError } from '#shared/errors'
import { coded } from '#shared/language/coded'
import type { Method, Params, Results } from '#shared/methods'
import type { Answered } from '#shared/protocol'

const FIRST_RETRY_MS = 100
const SLOWEST_RETRY_MS = 3000

/** `stopped` follows a shutdown that someone asked for or a demo's end, `reconnecting` any other loss. */
export type Phase = 'connecting' | 'connected' | 'reconnecting' | 'stopped'

interface Options {
  connect: () => Promise<Client>
  onPhase: (phase: Phase) => void
  /** Starts a supervisor in place of one that crashed. It must not reject. */
  revive: () => Promise<void>
}

/** A connection to the supervisor that reconnects by itself. It holds no data: see `whileConnected`. */
export class Connection {
  readonly #options: Options
  /** Each subscriber, with its clean-up for the current client. */
  readonly #followers = new Map<(client: Client) => () => void, (() => void) | undefined>()
  readonly #waiting: (() => void)[] = []
  #client: Client | undefined
  #phase: Phase = 'connecting'

  constructor(options: Options) {
    this.#options = options
  }

  /**
   * Connects, and reconnects after every loss. It restarts a supervisor that crashed, but not one that was
   * stopped.
   */
  async keepOpen({ canRevive }: { canRevive: () => boolean }): Promise<never> {
    let delay = FIRST_RETRY_MS
    for (;;) {
      const client = await this.#options.connect().catch(() => undefined)
      if (client) {
        await this.#use(client)
        delay = FIRST_RETRY_MS
      } else if (!canRevive()) {
        this.#enter('stopped')
      } else if (this.#phase !== 'stopped') {
        this.#enter('reconnecting')
        await this.#options.revive()
      }
      await new Promise((resolve) => setTimeout(resolve, delay))
      delay = Math.min(delay * 2, SLOWEST_RETRY_MS)
    }
  }

  async call<M extends Method>(method: M, params: Params<M>): Promise<Results[M]> {
    return (await this.ask(method, params)).result
  }

  /** If the connection drops, it waits and resends the request under the same id, so it takes effect once. */
  async ask<M extends Method>(method: M, params: Params<M>): Promise<Answered<Results[M]>> {
    const id = crypto.randomUUID()
    for (;;) {
      if (this.#phase === 'stopped') throw new TreelineError('disconnected', coded('supervisor.stopped'))
      const client = this.#client
      try {
        if (client) return await client.ask(method, params, id)
      } catch (error) {
        if (!isDisconnection(error)) throw error
      }
      if (this.#client === client) await new Promise<void>((resolve) => this.#waiting.push(resolve))
    }
  }

  /**
   * Subscriptions end with their socket, so `follow` runs for each new one, and returns its clean-up.
   * Returns the function that stops following.
   */
  whileConnected(follow: (client: Client) => () => void): () => void {
    this.#followers.set(follow, this.#client && follow(this.#client))
    return () => {
      this.#followers.get(follow)?.()
      this.#followers.delete(follow)
    }
  }

  async #use(client: Client): Promise<void> {
    let next: Phase = 'reconnecting'
    client.on('goodbye', () => (next = 'stopped'))
    this.#client = client
    for (const follow of this.#followers.keys()) this.#followers.set(follow, follow(client))
    this.#enter('connected')

    await client.closed
    this.#client = undefined
    for (const [follow, cleanUp] of this.#followers) {
      cleanUp?.()
      this.#followers.set(follow, undefined)
    }
    this.#enter(next)
  }

  #enter(phase: Phase): void {
    this.#phase = phase
    this.#options.onPhase(phase)
    for (const wake of this.#waiting.splice(0)) wake()
  }
}
