import type { AgentId, SessionId } from '#shared/ids'
import { isRunning } from '../store/agents'
import type { Store } from '../store/store'
import type { Runs } from '../agents/runs'
import type { WorkerPool } from './pool'

const LINGER_MS = 10 * 60 * 1000

/**
 * How long an idle lead or teammate keeps its place on a worker, and with it its MCP servers and their state.
 * It lingers while a message is to be expected, from its team or from the window. Then it is only rows.
 */
export class Leases {
  readonly #store: Store
  readonly #runs: Runs
  readonly #pool: WorkerPool
  readonly #release: (rootId: AgentId, sessionId: SessionId) => void
  readonly #inWindow = new Set<SessionId>()
  readonly #timers = new Map<AgentId, NodeJS.Timeout>()

  constructor(
    { store, runs, pool }: { store: Store; runs: Runs; pool: WorkerPool },
    release: (rootId: AgentId, sessionId: SessionId) => void,
  ) {
    this.#store = store
    this.#runs = runs
    this.#pool = pool
    this.#release = release
  }

  /** A script expects everything to be over when its session is. A person at the window may well say more. */
  setInWindow(sessionId: SessionId, isInWindow: boolean): void {
    if (isInWindow) this.#inWindow.add(sessionId)
    else this.#inWindow.delete(sessionId)
  }

  /** To be called when anything in the session has ended. */
  review(sessionId: SessionId): void {
    const { agents, sessions } = this.#store
    for (const rootId of this.#pool.rootsOf(sessionId).filter((id) => this.#runs.isIdle(id))) {
      const isExpectant =
        this.#inWindow.has(sessionId) || isRunning(agents.get(sessions.get(sessionId).leadId))
      clearTimeout(this.#timers.get(rootId))
      if (isExpectant && agents.get(rootId).phase !== 'stopped') {
        this.#timers.set(
          rootId,
          setTimeout(() => {
            this.#end(rootId, sessionId)
          }, LINGER_MS).unref(),
        )
      } else {
        this.#end(rootId, sessionId)
      }
    }
  }

  #end(rootId: AgentId, sessionId: SessionId): void {
    this.#timers.delete(rootId)
    if (this.#runs.isIdle(rootId)) this.#release(rootId, sessionId)
  }
}
