import { EventEmitter } from 'node:events'
import type { SessionId } from '#shared/ids'
import type { Status } from '#shared/protocol'
import type { WorkerProcess } from './worker-process'

/** How long a spare worker is kept without a session. */
const SPARE_MS = 30_000

/**
 * Which session runs on which worker. All of a session's agents share one, as they share its MCP servers.
 * It emits `lost` with the sessions of a worker that died.
 */
export class WorkerPool extends EventEmitter<{ lost: [SessionId[]] }> {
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
    const [lightest] = [...this.#workers].sort((a, b) => a.sessions.size - b.sessions.size)
    return lightest ?? this.#start()
  }

  all(): WorkerProcess[] {
    return [...this.#workers]
  }

  of(sessionId: SessionId): WorkerProcess | undefined {
    return this.all().find((worker) => worker.sessions.has(sessionId))
  }

  place(sessionId: SessionId): WorkerProcess {
    const placed = this.of(sessionId)
    if (placed) return placed
    const lightest = this.any()
    const worker = lightest.sessions.size > 0 && this.#workers.size < this.#limit() ? this.#start() : lightest
    worker.sessions.add(sessionId)
    return worker
  }

  release(sessionId: SessionId): void {
    this.of(sessionId)?.sessions.delete(sessionId)
    clearTimeout(this.#retirement)
    this.#retirement = setTimeout(() => {
      this.#retireSpares()
    }, SPARE_MS).unref()
  }

  status(): Status['workers'] {
    return this.all().map(({ pid, sessions }) => ({ pid, sessions: [...sessions] }))
  }

  async close(): Promise<void> {
    clearTimeout(this.#retirement)
    await Promise.all(this.all().map((worker) => this.#retire(worker)))
  }

  #start(): WorkerProcess {
    const worker = this.#spawn(() => {
      if (this.#workers.delete(worker)) this.emit('lost', [...worker.sessions])
    })
    this.#workers.add(worker)
    return worker
  }

  /** The first idle worker stays warm; it is also the one that `any` hands out. */
  #retireSpares(): void {
    const idle = this.all().filter((worker) => worker.sessions.size === 0)
    for (const worker of idle.slice(1)) void this.#retire(worker)
  }

  #retire(worker: WorkerProcess): Promise<void> {
    this.#workers.delete(worker)
    return worker.stop()
  }
}
