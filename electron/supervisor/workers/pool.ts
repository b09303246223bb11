import { EventEmitter } from 'node:events'
import type { AgentId, SessionId } from '#shared/ids'
import type { Status } from '#shared/protocol'
import type { Placed } from '../agents/runs'
import type { WorkerProcess } from './worker-process'

/** How long a spare worker is kept without a session. */
const SPARE_MS = 30_000

/**
 * Which lead or teammate runs on which worker. Its subagents run there too, as they share its MCP servers.
 * It emits `lost` with those of a worker that died.
 */
export class WorkerPool extends EventEmitter<{ lost: [AgentId[]] }> {
  readonly #spawn: (onExit: () => void) => WorkerProcess
  readonly #limit: () => number
  readonly #workers = new Set<WorkerProcess>()
  #retirement: NodeJS.Timeout | undefined

  constructor(spawn: (onExit: () => void) => WorkerProcess, limit: () => number) {
    super()
    this.#spawn = spawn
    this.#limit = limit
  }

  /** The least loaded worker, started if there is none. */
  any(): WorkerProcess {
    const [lightest] = [...this.#workers].sort((a, b) => a.roots.size - b.roots.size)
    return lightest ?? this.#start()
  }

  all(): WorkerProcess[] {
    return [...this.#workers]
  }

  of(rootId: AgentId): WorkerProcess | undefined {
    return this.all().find((worker) => worker.roots.has(rootId))
  }

  rootsOf(sessionId: SessionId): AgentId[] {
    return this.all().flatMap(({ roots }) => [...roots.keys()].filter((id) => roots.get(id) === sessionId))
  }

  place({ rootId, sessionId }: Placed): WorkerProcess {
    const placed = this.of(rootId)
    if (placed) return placed
    const lightest = this.any()
    const worker = lightest.roots.size > 0 && this.#workers.size < this.#limit() ? this.#start() : lightest
    worker.roots.set(rootId, sessionId)
    return worker
  }

  release(rootId: AgentId): void {
    this.of(rootId)?.roots.delete(rootId)
    clearTimeout(this.#retirement)
    this.#retirement = setTimeout(() => {
      this.#retireSpares()
    }, SPARE_MS).unref()
  }

  async announceTrust(folders: string[]): Promise<void> {
    await Promise.allSettled(this.all().map((worker) => worker.api.trustChanged(folders)))
  }

  status(): Status['workers'] {
    return this.all().map(({ pid, roots }) => ({ pid, sessions: [...new Set(roots.values())] }))
  }

  async close(): Promise<void> {
    clearTimeout(this.#retirement)
    await Promise.all(this.all().map((worker) => this.#retire(worker)))
  }

  #start(): WorkerProcess {
    const worker = this.#spawn(() => {
      if (this.#workers.delete(worker)) this.emit('lost', [...worker.roots.keys()])
    })
    this.#workers.add(worker)
    return worker
  }

  /** The first idle worker stays warm; it is also the one that `any` hands out. */
  #retireSpares(): void {
    const idle = this.all().filter((worker) => worker.roots.size === 0)
    for (const worker of idle.slice(1)) void this.#retire(worker)
  }

  #retire(worker: WorkerProcess): Promise<void> {
    this.#workers.delete(worker)
    return worker.stop()
  }
}
