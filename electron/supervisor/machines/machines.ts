import { EventEmitter } from 'node:events'
import { delimiter } from 'node:path'
import { setTimeout as delay } from 'node:timers/promises'
import type { Logger } from 'pino'
import type { Build } from '#shared/builds'
import { conflict, notFound, TreelineError } from '#shared/errors'
import { coded, type Coded } from '#shared/language/coded'
import { DEFAULT_COMMAND, type Machine, type MachineAddress } from '#shared/machines'
import type { Page, RowChange } from '#shared/protocol'
import type { Environment } from '#shared/session-options'
import { withoutCredentials, type Environments } from '../credentials/environments'
import type { SettingsFile } from '../settings/settings'
import type { LastSeen } from '../store/machines'
import type { Store } from '../store/store'
import { installBuild } from './install'
import { Link, PATIENCE_MS, type LinkHost } from './link'
import { loadPage } from './pages'
import type { Shapes } from './shapes'

interface Dependencies {
  store: Store
  settings: SettingsFile
  environments: Environments
  programs: string
  build: Build
  log: Logger
}

/** The other machines that the user has added, each with its link. */
export class Machines extends EventEmitter<{ rows: [RowChange]; status: [] }> {
  /** Tells this run of this supervisor from every other. */
  readonly run = crypto.randomUUID()
  readonly #deps: Dependencies
  readonly #host: LinkHost
  readonly #links = new Set<Link>()
  /** Those whose first login is under way. */
  readonly #adding = new Set<Link>()
  /** The clients here that will tell the user of a terminal's prompt. */
  readonly #followers = new Set<AbortSignal>()
  #shapes: Promise<Shapes> | undefined

  constructor(deps: Dependencies) {
    super()
    this.#deps = deps
    const { store, settings, programs, build } = deps
    this.#host = {
      build,
      sshEnvironment: () => this.#sshEnvironment(),
      shapes: () => (this.#shapes ??= import('./shapes').then(({ loadShapes }) => loadShapes(programs))),
      timeoutSeconds: () => settings.current.machineTimeoutSeconds,
      isTaken: (id, link) =>
        store.hasId(id) || this.links.some((other) => other !== link && other.mirror.has(id)),
      refusalOf: (run, link) => this.#refusalOf(run, link),
    }
    for (const address of store.machines.all())
      this.#keep(new Link(address, this.#host, store.machines.lastSeen(address.name)))
  }

  get links(): Link[] {
    return [...this.#links]
  }

  list(): Machine[] {
    return this.links.map(({ machine }) => machine)
  }

  /** The names of those that are not connected, or slow to answer. */
  get absent(): string[] {
    return this.links.filter(({ isAnswering }) => !isAnswering).map(({ name }) => name)
  }

  /** What the mirrors hold. */
  pages(): Page[] {
    return this.links.map(({ page }) => page)
  }

  async loadPages(before: number, finished: number): Promise<void> {
    await Promise.all(this.links.map((link) => loadPage(link, before, finished)))
  }

  named(name: string): Link {
    const link = this.links.find((each) => isSameName(each.name, name))
    if (!link) throw notFound('machine.unknown', { name })
    return link
  }

  start(): void {
    for (const link of this.#links) void link.connect()
  }

  /** Waits a little for those that are connecting, as all are just after a start. */
  async tried(): Promise<void> {
    const attempts = this.links.map((link) => link.tried())
    await Promise.race([Promise.all(attempts), delay(PATIENCE_MS, undefined, { ref: false })])
  }

  /**
   * Keeps a machine only if the login works. One that lacks Treeline is kept, so that it can be installed there,
   * or be added again with another command.
   */
  async add(address: MachineAddress, env: Environment | undefined): Promise<Link> {
    const { name, destination, command } = address
    const known = this.links.find((each) => isSameName(each.name, name))
    if (known?.address.destination === destination && known.address.command !== command) {
      await this.#restart(known, command, env)
      return known
    }
    if ([...this.#links, ...this.#adding].some((each) => isSameName(each.name, name)))
      throw conflict('machine.nameTaken', { name })
    const link = new Link(address, this.#host)
    this.#adding.add(link)
    try {
      await this.connect(link, env)
      if (!['connected', 'missing', 'outdated'].includes(link.machine.state))
        throw new TreelineError('offline', link.machine.why ?? coded('machine.lost'))
      this.#deps.store.machines.save(address)
    } catch (error) {
      await link.close()
      throw error
    } finally {
      this.#adding.delete(link)
    }
    this.#keep(link)
    if (link.isConnected) this.#greet(link)
    this.emit('rows', link.introduction)
    this.emit('status')
    return link
  }

  async connect(link: Link, env: Environment | undefined): Promise<void> {
    link.env = env && withoutCredentials(env)
    await link.connect()
  }

  async install(link: Link, env: Environment | undefined): Promise<void> {
    const { build, programs } = this.#deps
    if (link.isInstalling) throw conflict('machine.installing', { name: link.name })
    link.isInstalling = true
    this.emit('status')
    try {
      const ssh = env ? withoutCredentials(env) : await this.#sshEnvironment()
      await installBuild(link.address.destination, { build, programs, env: ssh }, link.signal)
      // A command that only sets variables for `treeline` finds the new one. Any other names the old one.
      const { command } = link.address
      await this.#restart(link, command.endsWith(` ${DEFAULT_COMMAND}`) ? command : DEFAULT_COMMAND, env)
    } finally {
      link.isInstalling = false
      this.emit('status')
    }
  }

  /** Its sessions go on there. */
  async remove(link: Link): Promise<void> {
    this.#deps.store.machines.remove(link.name)
    this.#links.delete(link)
    link.removeAllListeners('rows').removeAllListeners('lost')
    this.emit('rows', {
      sessions: [],
      agents: [],
      items: [],
      deleted: link.mirror.sessionIds,
      totals: { [link.name]: 0 },
    })
    this.emit('status')
    // Another may lead to the same machine, by its new address.
    await Promise.all([link.close(), ...this.links.map((other) => other.refill())])
  }

  /** Has every machine hold its terminals' prompts for a client here, until that client's connection aborts. */
  holdFor(connection: AbortSignal): void {
    if (this.#followers.has(connection)) return
    const tell = (): void => this.links.forEach((link) => this.#tellOfFollowers(link))
    if (this.#followers.add(connection).size === 1) tell()
    connection.addEventListener('abort', () => {
      this.#followers.delete(connection)
      if (this.#followers.size === 0) tell()
    })
  }

  async close(): Promise<void> {
    await Promise.all([...this.#links, ...this.#adding].map((link) => link.close()))
  }

  /** Only a new connection runs the command, and so offers its build to the supervisor there. */
  async #restart(link: Link, command: string, env: Environment | undefined): Promise<void> {
    link.address = { ...link.address, command }
    this.#deps.store.machines.save(link.address)
    await link.disconnect()
    await this.connect(link, env)
  }

  #keep(link: Link): void {
    this.#links.add(link)
    link.on('rows', (change) => this.emit('rows', change))
    link.on('status', () => this.emit('status'))
    link.on('lost', (lastSeen) => this.#remember(link, lastSeen))
    link.on('connected', () => this.#greet(link))
  }

  #greet(link: Link): void {
    // Or the copy would outlast sessions that are deleted there.
    this.#remember(link, null)
    this.#tellOfFollowers(link)
    if (this.#deps.store.spending.isPaused)
      link.call('spending.pause', { paused: true }).catch(() => undefined)
  }

  #tellOfFollowers(link: Link): void {
    const followsInbox = this.#followers.size > 0
    if (link.isConnected) link.call('peer.follow', { followsInbox }).catch(() => undefined)
  }

  #remember({ name }: Link, lastSeen: LastSeen | null): void {
    try {
      this.#deps.store.machines.setLastSeen(name, lastSeen)
    } catch (error) {
      // A full disk here must not keep the user from the sessions there.
      this.#deps.log.warn({ err: error, name }, "could not store a machine's overview")
    }
  }

  #refusalOf(run: string, link: Link): Coded | undefined {
    const { destination } = link.address
    if (run === this.run) return coded('machine.isThis', { destination })
    const twin = this.links.find((other) => other !== link && other.run === run)
    return twin && coded('machine.isKnown', { destination, name: twin.name })
  }

  /** The login shell knows the user's agent. The ssh is that of the shell which opened Treeline, if one did. */
  async #sshEnvironment(): Promise<Environment> {
    const { environments } = this.#deps
    const shell = await environments.loginShell()
    const PATH = [environments.own.PATH, shell.PATH].filter(Boolean).join(delimiter)
    return withoutCredentials({ ...shell, PATH })
  }
}

function isSameName(a: string, b: string): boolean {
  return a.normalize().toLowerCase() === b.trim().normalize().toLowerCase()
}
