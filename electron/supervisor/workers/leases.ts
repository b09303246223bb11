import type { AgentId, SessionId } from '#shared/ids'
import { isRunning } from '../store/agents'
import type { Store } from '../store/store'
import type { Runs } from '../agents/runs'
import type { WorkerPool } from './pool'

const LINGER_MS = 10 * 60 * 1000

/**
 * Decides when an idle lead or teammate is closed on its worker, which ends its MCP servers. It stays open for
 * ten minutes if another message is likely, from its team or from the window, and otherwise closes at once.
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

  /** A script expects all processes to end with its session, but a person at the window may send more. */
  setInWindow(sessionId: SessionId, isInWindow: boolean): void {
    if (isInWindow) this.#inWindow.add(sessionId)
    else this.#inWindow.delete(sessionId)
  }

  /** Call it whenever a run or a background command of the session ends. */
  review(sessionId: SessionId): void {
    const { agents, sessions } = this.#store
    for (const rootId of this.#pool.rootsOf(sessionId).filter((id) => this.#runs.isIdle(id))) {
      const expectsMessage =
        this.#inWindow.has(sessionId) || isRunning(agents.get(sessions.get(sessionId).leadId))
      clearTimeout(this.#timers.get(rootId))
      if (expectsMessage && agents.get(rootId).phase !== 'stopped') {
        this.#timers.set(rootId, setTimeout(() => this.#end(rootId, sessionId), LINGER_MS).unref())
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
