import { EventEmitter } from 'node:events'
import { codedOf, TreelineError } from '#shared/errors'
import type { AgentId, SessionId } from '#shared/ids'
import { coded } from '#shared/language/coded'
import type { Status } from '#shared/protocol'
import type { SupervisorApi, WorkerQueries } from '../../worker/protocol'
import type { RootedAgent } from '../agents/runs'
import { WorkerLost, type WorkerProcess } from './worker-process'

/** How long a spare worker is kept without a session. */
const SPARE_MS = 30_000

export type Worker = Pick<WorkerProcess, 'api' | 'roots' | 'isAlive' | 'pid' | 'stop'>
export type SpawnWorker = (services: SupervisorApi, onExit: () => void) => Worker

/**
 * Which lead or teammate runs on which worker. Its subagents run there too, as they share its MCP servers.
 * When a worker dies, `lost` names the leads and teammates that were on it.
 */
export class WorkerPool extends EventEmitter<{ lost: [roots: AgentId[]] }> {
  /** Asks the least loaded worker, and another if that one dies. */
  readonly anyWorker = new Proxy({} as WorkerQueries, {
    get:
      (_target, method: keyof WorkerQueries) =>
      (...args: unknown[]): Promise<unknown> =>
        this.#ask(method, args),
  })
  readonly #spawn: SpawnWorker
  readonly #limit: () => number
  readonly #workers = new Set<Worker>()
  /** Each takes only one group of crash suspects, and does not count towards the limit. */
  readonly #isolated = new WeakMap<Worker, symbol>()
  /** A worker is in it once for each piece of work that it does outside a session. */
  readonly #borrowed: Worker[] = []
  readonly #retiring = new Set<Promise<void>>()
  /** What workers may call. Undefined before `connect` and after `close`, when no worker may start. */
  #services: SupervisorApi | undefined
  #retirement: NodeJS.Timeout | undefined

  constructor(spawn: SpawnWorker, limit: () => number) {
    super()
    this.#spawn = spawn
    this.#limit = limit
  }

  connect(services: SupervisorApi): void {
    this.#services = services
  }

  /** Starts a worker if none is there to take the next session. */
  warm(): void {
    this.#lightest()
  }

  all(): Worker[] {
    return [...this.#workers]
  }

  of(rootId: AgentId): Worker | undefined {
    return this.all().find((worker) => worker.roots.has(rootId))
  }

  /** The worker that has the lead or teammate open, or else any. */
  nearest(rootId: AgentId): Worker {
    return this.of(rootId) ?? this.#lightest()
  }

  /** Any worker, which is not retired until `work` is done. */
  async borrow<T>(work: (worker: Worker) => Promise<T>): Promise<T> {
    const worker = this.#lightest()
    this.#borrowed.push(worker)
    try {
      return await work(worker)
    } finally {
      this.#borrowed.splice(this.#borrowed.indexOf(worker), 1)
    }
  }

  rootsOf(sessionId: SessionId): AgentId[] {
    return this.all().flatMap(({ roots }) => [...roots.keys()].filter((id) => roots.get(id) === sessionId))
  }

  place({ rootId, sessionId }: RootedAgent, group?: symbol): Worker {
    const worker = this.of(rootId) ?? (group ? this.#isolatedFor(group) : this.#withRoom())
    worker.roots.set(rootId, sessionId)
    return worker
  }

  release(rootId: AgentId): void {
    this.of(rootId)?.roots.delete(rootId)
    clearTimeout(this.#retirement)
    this.#retirement = setTimeout(() => this.#retireSpares(), SPARE_MS).unref()
  }

  /** Has every open session read its rules, hooks and definitions again. */
  async reloadConfiguration(trustedFolders: string[]): Promise<void> {
    await Promise.allSettled(this.all().map((worker) => worker.api.reloadConfiguration(trustedFolders)))
  }

  status(): Status['workers'] {
    return this.all().map((worker) => ({
      pid: worker.pid,
      sessions: [...new Set(worker.roots.values())],
      isolated: this.#isolated.has(worker),
    }))
  }

  async close(): Promise<void> {
    clearTimeout(this.#retirement)
    this.#services = undefined
    for (const worker of this.all()) this.#retire(worker)
    await Promise.all(this.#retiring)
  }

  async #ask(method: keyof WorkerQueries, args: unknown[], triesLeft = 3): Promise<unknown> {
    try {
      return await (this.#lightest().api[method] as (...args: unknown[]) => Promise<unknown>)(...args)
    } catch (error) {
      if (!(error instanceof WorkerLost)) throw error
      if (triesLeft === 1) throw new TreelineError('internal', codedOf(error))
      return this.#ask(method, args, triesLeft - 1)
    }
  }

  #shared(): Worker[] {
    return this.all().filter((worker) => worker.isAlive && !this.#isolated.has(worker))
  }

  #lightest(): Worker {
    const [lightest] = this.#shared().sort((a, b) => a.roots.size - b.roots.size)
    return lightest ?? this.#start()
  }

  #withRoom(): Worker {
    const lightest = this.#lightest()
    return lightest.roots.size > 0 && this.#shared().length < this.#limit() ? this.#start() : lightest
  }

  #isolatedFor(group: symbol): Worker {
    const worker = this.all().find((each) => this.#isolated.get(each) === group) ?? this.#start()
    this.#isolated.set(worker, group)
    return worker
  }

  #start(): Worker {
    if (!this.#services) throw new TreelineError('disconnected', coded('supervisor.stopping'))
    const worker = this.#spawn(this.#services, () => {
      if (this.#workers.delete(worker)) this.emit('lost', [...worker.roots.keys()])
    })
    this.#workers.add(worker)
    return worker
  }

  /** The first idle worker stays warm; it is also the one that `anyWorker` asks. */
  #retireSpares(): void {
    const idle = this.all().filter((worker) => worker.roots.size === 0 && !this.#borrowed.includes(worker))
    const warm = this.#shared().find((worker) => idle.includes(worker))
    for (const worker of idle) if (worker !== warm) this.#retire(worker)
  }

  #retire(worker: Worker): void {
    this.#workers.delete(worker)
    const stopped: Promise<void> = worker.stop().finally(() => this.#retiring.delete(stopped))
    this.#retiring.add(stopped)
  }
}
