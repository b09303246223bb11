import { invalid, TreelineError } from './errors'
import { coded, verbatim } from './language/coded'
import {
  MAX_FRAME_BYTES,
  type Answered,
  type EventFrame,
  type Events,
  type RequestFrame,
  type ServerFrame,
} from './protocol'
import type { Method, Params, Results } from './methods'

interface Pending {
  resolve: (answer: Answered<unknown>) => void
  reject: (error: TreelineError) => void
}

/** What carries a client's frames. Its owner calls the client's `receive` and `lose`. */
interface Transport {
  send: (frame: string) => void
  close: () => void
}

/** `url` is the one that opens the UI. */
export function socketUrlOf(url: string): string {
  const { host, search } = new URL(url)
  return `ws://${host}/rpc${search}`
}

/**
 * One connection to a supervisor. It does not reconnect: when `closed` settles, make another, and repeat
 * an unanswered command under the same id.
 */
export class Client {
  readonly closed: Promise<void>
  readonly #transport: Transport
  readonly #pending = new Map<string, Pending>()
  readonly #listeners = new Set<(frame: EventFrame) => void>()
  #onClosed: (() => void) | undefined

  static connect(url: string, Socket = WebSocket): Promise<Client> {
    const socket = new Socket(socketUrlOf(url))
    const client = new Client(socket)
    socket.addEventListener('message', ({ data }) => client.receive(JSON.parse(String(data)) as ServerFrame))
    socket.addEventListener('close', () => client.lose())
    return new Promise((resolve, reject) => {
      socket.addEventListener('open', () => resolve(client))
      socket.addEventListener('error', () =>
        reject(new TreelineError('disconnected', coded('supervisor.unreachable'))),
      )
    })
  }

  constructor(transport: Transport) {
    this.#transport = transport
    this.closed = new Promise((resolve) => (this.#onClosed = resolve))
  }

  call<M extends Method>(method: M, params: Params<M>, id?: string): Promise<Results[M]> {
    return new Promise((resolve, reject) => {
      this.#send({ id, method, params }, { resolve: ({ result }) => resolve(result as Results[M]), reject })
    })
  }

  /** Like `call`, and also says which machines did not answer. */
  ask<M extends Method>(method: M, params: Params<M>, id?: string): Promise<Answered<Results[M]>> {
    return new Promise((resolve, reject) => {
      this.#send({ id, method, params }, { resolve: resolve as Pending['resolve'], reject })
    })
  }

  /** Returns the function that stops listening. */
  on<E extends keyof Events>(event: E, listener: (data: Events[E]) => void): () => void {
    const filter = (frame: EventFrame): void => {
      if (frame.event === event) listener(frame.data as Events[E])
    }
    this.#listeners.add(filter)
    return () => this.#listeners.delete(filter)
  }

  close(): void {
    this.#transport.close()
  }

  lose(): void {
    for (const { reject } of this.#pending.values()) reject(connectionLost())
    this.#pending.clear()
    this.#onClosed?.()
    this.#onClosed = undefined
  }

  receive(frame: ServerFrame): void {
    if ('event' in frame) {
      for (const listener of this.#listeners) listener(frame)
    } else if (frame.id !== null) {
      const pending = this.#pending.get(frame.id)
      this.#pending.delete(frame.id)
      if ('error' in frame) {
        const { code, message, coded = verbatim(message), machine } = frame.error
        pending?.reject(new TreelineError(code, coded, machine))
      } else {
        pending?.resolve(frame)
      }
    }
  }

  #send({ id = crypto.randomUUID(), ...request }: Partial<RequestFrame>, pending: Pending): void {
    const frame = JSON.stringify({ id, ...request })
    if (!this.#onClosed) throw connectionLost()
    if (new TextEncoder().encode(frame).length > MAX_FRAME_BYTES) throw invalid('request.tooLarge')
    this.#pending.set(id, pending)
    this.#transport.send(frame)
  }
}

function connectionLost(): TreelineError {
  return new TreelineError('disconnected', coded('supervisor.lost'))
}
