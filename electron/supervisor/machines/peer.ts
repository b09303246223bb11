import { setTimeout as delay, setImmediate as nextTurn } from 'node:timers/promises'
import { Client } from '#shared/client'
import { codedOf, TreelineError } from '#shared/errors'
import { coded } from '#shared/language/coded'
import { GREETINGS, type MachineAddress } from '#shared/machines'
import type { Method, Params, Results } from '#shared/methods'
import type { EventFrame, ServerFrame } from '#shared/protocol'
import type { Environment } from '#shared/session-options'
import { LineChannel } from '../../platform/line-channel'
import { INSTALL_FOLDER } from './install'
import type { Shapes } from './shapes'
import {
  CONNECT_TIMEOUT_SECONDS,
  lastWords,
  MachineFault,
  runOverSsh,
  SSH_FAILED,
  sshFault,
  type Ssh,
} from './ssh'

const COMMAND_NOT_FOUND = 127
/** How long ssh gets to end by itself, and so to say why. */
const EXIT_MS = 1000

interface Options {
  address: MachineAddress
  env: Environment
  timeoutSeconds: number
  /** Whether to start a supervisor there if none runs. */
  starts: boolean
  shapes: Shapes
  onEvent: (frame: EventFrame) => void
  signal: AbortSignal
}

/**
 * One connection to another machine's supervisor. It is the boundary: nothing leaves with this machine's
 * environment, and all that arrives is checked. The other end can answer and announce, but never ask.
 */
export class Peer {
  /** Gives the reason, once ssh is gone. */
  readonly ended: Promise<MachineFault>
  readonly #options: Options
  readonly #channel: LineChannel
  readonly #client: Client
  readonly #ready = Promise.withResolvers<undefined>()

  /** Rejects with a `MachineFault`. */
  static async open(options: Options): Promise<Peer> {
    const { address, env, timeoutSeconds, starts } = options
    const flags = `--timeout ${String(timeoutSeconds)}${starts ? '' : ' --no-start'}`
    const script = `PATH="${INSTALL_FOLDER}/bin:$PATH"; ${address.command} stdio ${flags}`
    const peer = new Peer(await runOverSsh(address.destination, script, env), options)
    const fault = await Promise.race([peer.#ready.promise, peer.ended])
    if (fault) throw fault
    return peer
  }

  private constructor(ssh: Ssh, options: Options) {
    this.#options = options
    this.#channel = new LineChannel(ssh.stdout, ssh.stdin, options.timeoutSeconds * 1000)
    this.#client = new Client({ send: (frame) => this.#channel.send(frame), close: () => this.close() })
    this.ended = this.#follow(ssh)
  }

  get heardAt(): number {
    return this.#channel.heardAt
  }

  /** It asks that machine alone, and never the machines that it knows in turn. */
  async call<M extends Method>(method: M, params: Params<M>, id?: string): Promise<Results[M]> {
    const sent: Params<Method> = { ...(params as object), env: undefined, machine: null }
    const result = await this.#client.call(method, sent as Params<M>, id)
    this.#options.shapes.check(`Results.${method}`, result, this.#options.address)
    return result
  }

  close(): void {
    this.#channel.close()
  }

  async #follow(ssh: Ssh): Promise<MachineFault> {
    const { signal } = this.#options
    const close = (): void => this.close()
    signal.addEventListener('abort', close)
    if (signal.aborted) close()
    const fault = await this.#read().catch((error: unknown) => new MachineFault('outdated', codedOf(error)))
    signal.removeEventListener('abort', close)
    this.#client.lose()
    ssh.stdin.end()
    const status =
      fault || signal.aborted ? undefined : await Promise.race([ssh.finished, delay(EXIT_MS, undefined)])
    await ssh.end()
    return fault ?? this.#startFault(status, ssh.errors())
  }

  /** Gives no reason if it ended before the greeting. */
  async #read(): Promise<MachineFault | undefined> {
    const stopped = new MachineFault('stopped', coded('machine.stopped'))
    let isReady = false
    for await (const line of this.#channel.lines(3 * CONNECT_TIMEOUT_SECONDS * 1000)) {
      if (isReady) {
        const frame = this.#parse(line)
        if ('event' in frame && frame.event === 'goodbye') return stopped
        await this.#take(frame)
      } else if (line.trimEnd().endsWith(GREETINGS.stopped)) {
        return stopped
      } else if (line.trimEnd().endsWith(GREETINGS.ready)) {
        isReady = true
        this.#ready.resolve(undefined)
      }
    }
    return isReady ? new MachineFault('offline', coded('machine.lost')) : undefined
  }

  #parse(line: string): ServerFrame {
    const { shapes, address } = this.#options
    let frame: ServerFrame
    try {
      frame = JSON.parse(line) as ServerFrame
    } catch (error) {
      throw new TreelineError(
        'conflict',
        coded('machine.misread', { name: address.name, cause: codedOf(error) }),
      )
    }
    shapes.check('Frame', frame, address)
    return frame
  }

  async #take(frame: ServerFrame): Promise<void> {
    const { shapes, address, onEvent } = this.#options
    if ('event' in frame) {
      // An event that only a newer build knows is passed over.
      if (!shapes.knows(`Events.${frame.event}`)) return
      shapes.check(`Events.${frame.event}`, frame.data, address)
      onEvent(frame)
      return
    }
    if (!('error' in frame)) this.#client.receive({ id: frame.id, result: frame.result })
    else this.#client.receive({ id: frame.id, error: asSeenFromHere(frame.error, address) })
    // A snapshot must reach its reader before the events that follow it.
    await nextTurn()
  }

  #startFault(status: number | undefined, errors: string): MachineFault {
    const { destination } = this.#options.address
    if (status === undefined || status === SSH_FAILED) return sshFault(destination, errors)
    if (status === COMMAND_NOT_FOUND)
      return new MachineFault('missing', coded('machine.missing', { destination }))
    if (/unknown command/i.test(errors))
      return new MachineFault('outdated', coded('machine.outdated', { destination }))
    return new MachineFault('missing', coded('machine.failed', { destination, cause: lastWords(errors) }))
  }
}

type Failure = Extract<ServerFrame, { error: unknown }>['error']

/** A client here would take these two codes to be about its own connection and its own key. */
function asSeenFromHere(error: Failure, { name }: MachineAddress): Failure {
  if (error.code === 'no-key') return { ...error, code: 'conflict', coded: coded('machine.noKey', { name }) }
  return { ...error, code: error.code === 'disconnected' ? 'internal' : error.code, machine: name }
}
