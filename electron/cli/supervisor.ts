import { fileURLToPath } from 'node:url'
import { Client } from '#shared/client'
import { TreelineError } from '#shared/errors'
import { isCommand, type Method, type Params, type Results } from '#shared/protocol'
import { ensureSupervisor } from '../local/supervisor-process'
import { refuseInAgentShell } from './environment'

/** Enough for bad luck, while a request that crashes every supervisor still comes to an end. */
const MAX_LOSSES_IN_A_ROW = 10
/** A connection that has lasted this long starts the count afresh, so a long wait outlasts any number. */
const STEADY_AFTER_MS = 60_000

/** The command line's way to the supervisor. It starts one when first needed, and again after a crash. */
export class Supervisor {
  #client: Client | undefined
  #saidGoodbye = false

  /** A request that a crash left unanswered is sent again under the same id, so it acts once. */
  call<M extends Method>(method: M, params: Params<M>): Promise<Results[M]> {
    if (isCommand(method)) refuseInAgentShell()
    const id = crypto.randomUUID()
    return this.persist((client) => client.call(method, params, id))
  }

  /** Runs `work`, and starts it over on a new connection if this one is lost other than by a shutdown. */
  async persist<T>(work: (client: Client) => Promise<T>): Promise<T> {
    for (let losses = 0; ;) {
      // Outside the `try`, since `reach` has been patient enough by the time that it fails.
      const connecting = this.#client ?? this.#connect(await reach())
      const since = performance.now()
      try {
        this.#client = await connecting
        return await work(this.#client)
      } catch (error) {
        const isLost = error instanceof TreelineError && error.code === 'disconnected'
        losses = performance.now() - since < STEADY_AFTER_MS ? losses + 1 : 1
        if (!isLost || losses === MAX_LOSSES_IN_A_ROW) throw error
        if (this.#saidGoodbye) {
          throw new TreelineError(
            'disconnected',
            'The supervisor was shut down. Unfinished sessions resume when it next starts.',
          )
        }
        this.disconnect()
      }
    }
  }

  disconnect(): void {
    this.#client?.close()
    this.#client = undefined
  }

  async #connect(url: string): Promise<Client> {
    const client = await Client.connect(url)
    client.on('goodbye', () => (this.#saidGoodbye = true))
    return client
  }
}

function reach(): Promise<string> {
  const script = fileURLToPath(new URL('supervisor.js', import.meta.url))
  return ensureSupervisor({ node: process.execPath, script, env: process.env })
}
