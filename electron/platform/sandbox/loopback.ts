import { once } from 'node:events'
import { readFile } from 'node:fs/promises'
import { connect, createServer, type AddressInfo, type Server, type Socket } from 'node:net'
import { join } from 'node:path'
import { Mutex } from 'async-mutex'
import { conflict } from '#shared/errors'
import { oneLine } from '#shared/text'
import { spawnGroup, type ProcessGroup } from '../processes/process-group'
import { PROXY_PORT } from './hosts'
import { inNewNetwork, type Programs } from './programs'

/** A port on one side that leads to the other. */
interface Bridge {
  /** The port that it takes on the host, if it listens there. */
  hostPort?: number
  close: () => Promise<unknown>
}

/** The TCP ports that are listened on in a process's network, each with the address for socat to dial. */
async function listeners(pid: number | 'self'): Promise<Map<number, string>> {
  const tables = await Promise.all(
    ['tcp', 'tcp6'].map((table) => readFile(`/proc/${pid}/net/${table}`, 'latin1').catch(() => '')),
  )
  const rows = tables
    .toReversed()
    .join('')
    .matchAll(/^ *\d+: (\w+):(\w+) \w+:\w+ 0A /gm)
  return new Map(
    Array.from(rows, ([, address = '', port = '']) => [
      parseInt(port, 16),
      /^0{24}010{6}$/.test(address) ? '[::1]' : '127.0.0.1',
    ]),
  )
}

/**
 * A network that has only a loopback, which a session's commands share, so that one can reach another's server.
 * The relay to the proxy holds it open.
 */
export class Loopback {
  readonly #programs: Programs
  readonly #folder: string
  readonly #holder: ProcessGroup
  readonly #pid: number
  /** By the port inside: the host's servers that are let in, and the sandbox's that are shown outside. */
  readonly #admitted = new Map<number, Bridge>()
  readonly #published = new Map<number, Bridge>()
  readonly #changing = new Mutex()
  isOpen = true

  /** `folder` is for sockets. */
  static async open(programs: Programs, folder: string, proxy: Server): Promise<Loopback> {
    const { group, pid } = await relay(programs, inNewNetwork(programs), PROXY_PORT, proxy, folder)
    return new Loopback(programs, folder, group, pid)
  }

  private constructor(programs: Programs, folder: string, holder: ProcessGroup, pid: number) {
    this.#programs = programs
    this.#folder = folder
    this.#holder = holder
    this.#pid = pid
    void holder.finished.then(() => (this.isOpen = false))
  }

  /** What goes before a program to start it in this network. */
  get enter(): string[] {
    return [this.#programs.nsenter, `--target=${this.#pid}`, '--user', '--net', '--preserve-credentials']
  }

  /** How many connections here have found nobody listening. */
  async refusals(): Promise<number> {
    const table = await readFile(`/proc/${this.#pid}/net/snmp`, 'latin1').catch(() => '')
    const [names = [], values = []] = table.match(/^Tcp:.*/gm)?.map((row) => row.split(' ')) ?? []
    return Number(values[names.indexOf('AttemptFails')] ?? 0)
  }

  /** The ports of the host's own servers that nothing answers on in here. */
  async portsOutside(): Promise<number[]> {
    const [outside, inside] = await Promise.all([this.#hostPorts(), listeners(this.#pid)])
    return outside.filter((port) => !inside.has(port))
  }

  /** Makes the host's allowed servers answer on the same ports in here, for any protocol. */
  admit(isAllowed: ((port: number) => boolean) | undefined): Promise<void> {
    return this.#changing.runExclusive(async () => {
      const ports = isAllowed ? (await this.#hostPorts()).filter(isAllowed) : []
      await closeOthers(this.#admitted, ports)
      for (const port of ports.filter((each) => !this.#admitted.has(each))) {
        const server = createServer({ allowHalfOpen: true }, (socket) => {
          const outside = connect({ port, host: 'localhost', allowHalfOpen: true })
          socket.on('error', () => outside.destroy()).pipe(outside)
          outside.on('error', () => socket.destroy()).pipe(socket)
        })
        // It fails if a command has taken the port for itself.
        const started = await relay(this.#programs, this.enter, port, server, this.#folder).catch(
          () => undefined,
        )
        if (started) this.#admitted.set(port, { close: started.group.end })
      }
    })
  }

  /** Makes the servers in here answer on the host's loopback, on the same port unless that is taken or `reserved`. */
  publish(reserved: number | undefined, onMoved: (port: number, hostPort: number) => void): Promise<void> {
    return this.#changing.runExclusive(async () => {
      const inside = this.isOpen ? await listeners(this.#pid) : new Map<number, string>()
      await closeOthers(this.#published, [...inside.keys()])
      for (const [port, address] of inside) {
        if (port === PROXY_PORT || this.#admitted.has(port) || this.#published.has(port)) continue
        const server = createServer(
          { allowHalfOpen: true },
          (socket) => void this.#dial(socket, `${address}:${port}`),
        )
        const listen = (at: number): Promise<unknown> => once(server.listen(at, '127.0.0.1'), 'listening')
        await listen(port === reserved ? 0 : port).catch(() => listen(0))
        const hostPort = (server.address() as AddressInfo).port
        this.#published.set(port, { hostPort, close: () => Promise.resolve(server.close()) })
        if (hostPort !== port) onMoved(port, hostPort)
      }
    })
  }

  hostPortOf(port: number): number {
    return this.#published.get(port)?.hostPort ?? port
  }

  close(): Promise<void> {
    this.isOpen = false
    return this.#changing.runExclusive(async () => {
      await Promise.all([
        closeOthers(this.#admitted, []),
        closeOthers(this.#published, []),
        this.#holder.end(),
      ])
    })
  }

  async #hostPorts(): Promise<number[]> {
    const own = Array.from(this.#published.values(), ({ hostPort }) => hostPort)
    return [...(await listeners('self')).keys()].filter((port) => !own.includes(port))
  }

  async #dial(socket: Socket, address: string): Promise<void> {
    socket.on('error', () => undefined)
    const [program, ...args] = [...this.enter, this.#programs.socat, '-', `TCP:${address}`]
    const group = await spawnGroup(program, args, { cwd: '/', env: {}, openStdin: true }).catch(
      () => undefined,
    )
    if (!group?.stdin) return void socket.destroy()
    socket.on('close', () => void group.end()).pipe(group.stdin)
    // Not piped, since output that is still unread when a group has ended is dropped.
    group.stdout.on('data', (chunk: Buffer) => socket.write(chunk))
    group.stderr.resume()
    await group.finished
    socket.end()
  }
}

async function closeOthers(bridges: Map<number, Bridge>, kept: readonly number[]): Promise<void> {
  for (const [port, bridge] of bridges) {
    if (kept.includes(port)) continue
    bridges.delete(port)
    await bridge.close()
  }
}

let sockets = 0

/** Has `server` answer on a port of the network that `enter` leads into, until the group ends. */
async function relay(
  { socat }: Programs,
  enter: readonly string[],
  port: number,
  server: Server,
  folder: string,
): Promise<{ group: ProcessGroup; pid: number }> {
  const name = `${++sockets}.sock`
  await once(server.listen(join(folder, name)), 'listening')
  const listen = `TCP4-LISTEN:${port},bind=127.0.0.1,fork,reuseaddr,backlog=1024`
  const [program, ...args] = [...enter, socat, '-d', '-d', '-t', '600', listen, `UNIX-CONNECT:${name}`]
  const group = await spawnGroup(program, args, { cwd: folder, env: {} })
  void group.finished.then(() => server.close())
  group.stdout.resume()
  return new Promise((resolve, reject) => {
    let log = ''
    const read = (chunk: string): void => {
      const pid = /socat\[(\d+)\] N listening/.exec((log += chunk))?.[1]
      if (!pid) return
      group.stderr.off('data', read).resume()
      resolve({ group, pid: Number(pid) })
    }
    group.stderr.setEncoding('utf8').on('data', read)
    void group.finished.then(() => reject(conflict('sandbox.cannotStart', { cause: oneLine(log, 300) })))
  })
}
