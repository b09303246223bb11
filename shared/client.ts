import { invalid, TreelineError } from './errors'
import { coded, verbatim } from './language/coded'
import { MAX_FRAME_BYTES, type EventFrame, type Events, type ServerFrame } from './protocol'
import type { Method, Params, Results } from './methods'

interface Pending {
  resolve: (result: unknown) => void
  reject: (error: TreelineError) => void
}

/**
 * One connection to a supervisor. It does not reconnect: when `closed` settles, make another, and repeat
 * an unanswered command under the same id.
 */
export class Client {
  readonly closed: Promise<void>
  readonly #socket: WebSocket
  readonly #pending = new Map<string, Pending>()
  readonly #listeners = new Set<(frame: EventFrame) => void>()

  /** `url` is the one that opens the UI. */
  static connect(url: string, Socket = WebSocket): Promise<Client> {
    const address = new URL(url)
    const socket = new Socket(`ws://${address.host}/rpc${address.search}`)
    return new Promise((resolve, reject) => {
      socket.addEventListener('open', () => resolve(new Client(socket)))
      socket.addEventListener('error', () =>
        reject(new TreelineError('disconnected', coded('supervisor.unreachable'))),
      )
    })
  }

  private constructor(socket: WebSocket) {
    this.#socket = socket
    socket.addEventListener('message', ({ data }) => this.#receive(JSON.parse(String(data)) as ServerFrame))
    this.closed = new Promise((resolve) => {
      socket.addEventListener('close', () => {
        for (const { reject } of this.#pending.values()) reject(connectionLost())
        this.#pending.clear()
        resolve()
      })
    })
  }

  call<M extends Method>(
    method: M,
    params: Params<M>,
    id: string = crypto.randomUUID(),
  ): Promise<Results[M]> {
    if (this.#socket.readyState !== this.#socket.OPEN) return Promise.reject(connectionLost())
    const frame = JSON.stringify({ id, method, params })
    if (new TextEncoder().encode(frame).length > MAX_FRAME_BYTES) {
      return Promise.reject(invalid('request.tooLarge'))
    }
    return new Promise((resolve, reject) => {
      this.#pending.set(id, { resolve: resolve as Pending['resolve'], reject })
      this.#socket.send(frame)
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
    this.#socket.close()
  }

  #receive(frame: ServerFrame): void {
    if ('event' in frame) {
      for (const listener of this.#listeners) listener(frame)
    } else if (frame.id !== null) {
      const pending = this.#pending.get(frame.id)
      this.#pending.delete(frame.id)
      if ('error' in frame)
        pending?.reject(
          new TreelineError(frame.error.code, frame.error.coded ?? verbatim(frame.error.message)),
        )
      else pending?.resolve(frame.result)
    }
  }
}

function connectionLost(): TreelineError {
  return new TreelineError('disconnected', coded('supervisor.lost'))
}
