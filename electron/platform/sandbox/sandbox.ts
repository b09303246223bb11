import { appendFileSync, readFileSync } from 'node:fs'
import { mkdir, mkdtemp, rm, writeFile } from 'node:fs/promises'
import { tmpdir } from 'node:os'
import { dirname, join } from 'node:path'
import { conflict, unlessThrown } from '#shared/errors'
import type { Environment } from '#shared/session-options'
import { signalGroup } from '../processes/process-table'
import { blockedIn, type Blocked } from './blocked'
import { HostProxy, isLoopback, refusalOf, type HostRules, type RefusedHost } from './hosts'
import { Loopback } from './loopback'
import { accessAt, mountArguments, type Layout, type Mount } from './mounts'
import { CLAIMS, holdPlaceholder } from './placeholders'
import { checkSandbox, isolated, type Programs } from './programs'
import { Undoing, type Watch } from './undoing'
import { observeWrites, type Write } from './writes'

// sandbox-runtime supplies the seccomp helper and the proxy. Its own wrapper is of no use in a shared worker: that
// goes by the process's folder, leaves files in the project, and gives every command a network of its own.

const PUBLISH_EVERY_MS = 200
const MAX_WRITES = 500
/** Bubblewrap takes 9,000, and a mount needs three. */
const MAX_ARGUMENTS = 8900

/** Notes the process group and opens the mounts, which may be too many for a command line. */
const LAUNCHER = 'echo $$ >"$0.pid"; exec "$@" 88<"$0.args" 89<"$0.go"'

/**
 * Bubblewrap's own work is reported too, so the command marks where that ends, with a write that fails. That work can
 * fill the socket, and what does not fit is dropped. So the command repeats its mark until it is told to go.
 */
const STARTED = '/.treeline/started'
const MARKER = `for _ in {1..2000}; do true >${STARTED}; read -ru 89 && break; sleep 0.003; done 2>/dev/null
exec "$@" 89<&-`

/** All that holds for one command. */
export interface Confinement extends Pick<Watch, 'risksIn' | 'keepIn'> {
  /** As the agent wrote it. */
  command: string
  layout: Layout
  hosts: HostRules
  home: string
  /** A port of the host's that the command must neither reach nor take. */
  reservedPort: number | undefined
  /** One of its servers is at another port on the host, where its own is taken. */
  onMoved: (port: number, hostPort: number) => void
}

export interface Confined {
  /** What goes before the program and its arguments. */
  prefix: string[]
  /** To add to its environment. */
  env: Environment
  /** From now until it ends, the host can reach the servers in the sandbox. */
  publish: () => void
  finish: (outcome: { output: string; failed: boolean }) => Promise<Blocked[]>
}

/** What the commands of one session share: a network and its proxy. Each has its own view of the disk. */
export class Sandbox {
  readonly programs: Programs
  readonly #folder: string
  readonly #proxy: HostProxy
  readonly #loopback: Loopback
  #commands = 0
  /** False where the kernel lets the helper report nothing, so that no mark is worth waiting for. */
  #hasReports = true

  static async open(env: Environment): Promise<Sandbox> {
    const programs = await checkSandbox(env)
    // Not in the data folder, whose path may be too long for a socket.
    const folder = await mkdtemp(join(tmpdir(), 'treeline-sandbox-'))
    try {
      await mkdir(join(folder, CLAIMS))
      await writeFile(join(folder, CLAIMS, '.gitignore'), '*\n')
      const proxy = new HostProxy(env)
      return new Sandbox(programs, folder, proxy, await Loopback.open(programs, folder, proxy.server))
    } catch (error) {
      await rm(folder, { recursive: true, force: true })
      throw error
    }
  }

  private constructor(programs: Programs, folder: string, proxy: HostProxy, loopback: Loopback) {
    this.programs = programs
    this.#folder = folder
    this.#proxy = proxy
    this.#loopback = loopback
  }

  get isOpen(): boolean {
    return this.#loopback.isOpen
  }

  /** Where the host reaches a server in here. */
  hostPortOf(port: number): number {
    return this.#loopback.hostPortOf(port)
  }

  async confine(confinement: Confinement, cwd: string): Promise<Confined> {
    const { command, layout, home, reservedPort, onMoved } = confinement
    const loopback = this.#loopback
    const files = join(this.#folder, `command-${++this.#commands}`)
    const { allowed, denied } = confinement.hosts
    const hosts = { allowed, denied: reservedPort ? [...denied, `localhost:${reservedPort}`] : denied }
    const mounts = this.#mounts(layout)
    if (mounts.length > MAX_ARGUMENTS) throw conflict('sandbox.tooManyFiles')
    const [refusalsBefore] = await Promise.all([
      loopback.refusals(),
      loopback.admit(allowed.some(isLoopback) ? (port) => !refusalOf(hosts, 'localhost', port) : undefined),
      writeFile(`${files}.args`, `${mounts.join('\0')}\0`),
      writeFile(`${files}.go`, this.#hasReports ? '' : '\n'),
    ])

    const kill = (): void =>
      void unlessThrown(() => signalGroup(parseInt(readFileSync(`${files}.pid`, 'utf8')), 'SIGKILL'))
    const undoing = new Undoing({
      ...confinement,
      paths: layout.watched,
      files: guardedFiles(layout),
      onPersistence: kill,
    })
    const writes = new Map<string, Write>()
    let hasStarted = false
    const releases = layout.absentFolders.map(holdPlaceholder)
    const lastWrite = await observeWrites(`${files}.sock`, (write) => {
      if (write.path === STARTED) {
        if (hasStarted) return
        hasStarted = true
        undoing.start()
        writes.clear()
        unlessThrown(() => appendFileSync(`${files}.go`, '\n'))
        return
      }
      undoing.sawWrite(write.path)
      // The latest are kept, since a command mostly ends soon after it was blocked.
      writes.delete(write.path)
      writes.set(write.path, write)
      if (writes.size > MAX_WRITES) writes.delete(writes.keys().next().value ?? '')
    })
    const pass = this.#proxy.admit(hosts)
    let publishing: NodeJS.Timeout | undefined
    const publish = (): Promise<void> => loopback.publish(reservedPort, onMoved).catch(() => undefined)

    return {
      prefix: [
        ...[this.programs.bash, '-p', '-c', LAUNCHER, files],
        ...loopback.enter,
        ...isolated(this.programs, ['--args', '88', '--chdir', cwd], `${files}.sock`),
        ...[this.programs.bash, '-p', '-c', MARKER, 'bash'],
      ],
      env: pass.env,
      publish: () => void (publishing ??= setInterval(() => void publish(), PUBLISH_EVERY_MS)),
      finish: async ({ output, failed }) => {
        clearInterval(publishing)
        pass.revoke()
        await lastWrite()
        this.#hasReports = hasStarted || writes.size > 0
        await undoing.finish()
        for (const release of releases) release()
        await Promise.all([
          publishing && publish(),
          ...['pid', 'args', 'go'].map((end) => rm(`${files}.${end}`, { force: true })),
        ])
        // A connection to the host's loopback never meets the proxy. It just finds nobody listening.
        const wasRefused = (await loopback.refusals()) > refusalsBefore
        const local = wasRefused
          ? localHostsIn(`${command}\n${output}`, await loopback.portsOutside(), hosts)
          : []
        const refusedHosts = [
          ...new Map([...pass.refused, ...local.map((each) => [each.host, each] as const)]).values(),
        ]
        return [
          ...Array.from(undoing.undone, ([path, keptAt]) => ({ kind: 'undone', path, keptAt }) as const),
          ...blockedIn({
            command,
            output,
            failed,
            cwd,
            home,
            layout,
            writes: [...writes.values()],
            refusedHosts,
          }),
        ]
      },
    }
  }

  async close(): Promise<void> {
    this.#proxy.server.closeAllConnections()
    await this.#loopback.close()
    await rm(this.#folder, { recursive: true, force: true })
  }

  #mounts(layout: Layout): string[] {
    const { mounts, absentFolders } = layout
    const own: Mount = { path: this.#folder, access: 'hide', isFolder: true }
    const isInSight = accessAt(mounts, own.path) !== 'private'
    return [
      ...mountArguments({ ...layout, mounts: isInSight ? [...mounts, own] : mounts }),
      // In here a placeholder holds an ignored file, or `git clean` and `git stash -u` would fail to remove it.
      ...absentFolders.flatMap((folder) => ['--ro-bind', join(this.#folder, CLAIMS), join(folder, CLAIMS)]),
    ]
  }
}

function guardedFiles({ mounts }: Layout): string[] {
  return mounts
    .filter(
      ({ path, access, isFolder }) =>
        access === 'read' && !isFolder && accessAt(mounts, dirname(path)) === 'write',
    )
    .map(({ path }) => path)
}

/** The host's own servers that a text names and that are not allowed. */
function localHostsIn(text: string, ports: readonly number[], hosts: HostRules): RefusedHost[] {
  const named = text.matchAll(/(localhost|127\.0\.0\.1|::1)\b[^\n]{0,32}?(?<![\d.])(\d{2,5})\b/g)
  const hostByPort = new Map(
    Array.from(named, ([, host = '', port]) => [Number(port), host] as const).reverse(),
  )
  return [...hostByPort].flatMap(
    ([port, host]) => (ports.includes(port) && refusalOf(hosts, host, port)) || [],
  )
}
