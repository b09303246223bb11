import type { AgentId } from '#shared/ids'
import type { Outcome } from '../../runtimes/host'
import type { Store } from '../store/store'
import type { Run, Runs } from '../agents/runs'
import type { Watch } from '../agents/watch'
import type { WorkerLost } from './worker-process'

const CRASHES_BEFORE_ISOLATION = 3
/** A crash can leave fifty suspects. They are split this many ways, and again if need be, to spare memory. */
const CELLS_PER_CRASH = 4

/** Suspects with the same cell share a worker that takes nobody else. */
export type Cell = symbol

interface Dependencies {
  store: Store
  runs: Runs
  watch: Watch
}

/** Whether the run has handed all that it does to a person, a child or a queue, and has nothing unsaved. */
export function isAtRest({ agent, hold, requests }: Run, watch: Watch): boolean {
  if (requests > 0) return false
  if (!hold) return watch.isWaiting(agent)
  return hold.state !== 'working' && hold.doing.kind !== 'disk-full' && hold.doing.kind !== 'database-damaged'
}

/**
 * Finds the lead or teammate that keeps crashing its worker. Nothing tells who caused a crash, so all that
 * were at work are suspects until they finish a call or a turn, and only one that crashes alone is failed.
 */
export class Suspects {
  readonly #deps: Dependencies
  readonly #suspects = new Map<AgentId, { crashes: number; cell?: Cell }>()
  readonly #culprits = new WeakMap<Run, number>()

  constructor(deps: Dependencies) {
    this.#deps = deps
    deps.store.on('change', ({ agentId, entries }) => {
      if (this.#suspects.size === 0 || !agentId) return
      // A reply is no progress, since it may only ask again for the call that crashes.
      if (entries?.some((entry) => entry.kind === 'result' && entry.status !== 'interrupted'))
        this.clear(deps.store.agents.rootOf(agentId))
    })
  }

  cellOf(rootId: AgentId): Cell | undefined {
    return this.#suspects.get(rootId)?.cell
  }

  clear(rootId: AgentId): void {
    this.#suspects.delete(rootId)
  }

  workerLost(roots: AgentId[], wasIsolated: boolean): void {
    const { runs, watch } = this.#deps
    const atWork = runs.all().filter((run) => !isAtRest(run, watch))
    const cells = Array.from({ length: CELLS_PER_CRASH }, () => Symbol('cell'))
    let isolated = 0
    for (const rootId of roots) {
      const own = atWork.filter(({ agent }) => agent.rootId === rootId)
      const crashes = (this.#suspects.get(rootId)?.crashes ?? 0) + 1
      if (own.length === 0) {
        this.clear(rootId)
      } else if (crashes < CRASHES_BEFORE_ISOLATION) {
        this.#suspects.set(rootId, { crashes })
      } else if (crashes > CRASHES_BEFORE_ISOLATION && wasIsolated && roots.length === 1) {
        for (const run of own) this.#culprits.set(run, crashes)
      } else {
        this.#suspects.set(rootId, { crashes, cell: cells[isolated++ % CELLS_PER_CRASH] })
      }
    }
  }

  /** The failure of a run that was lost with its worker, or undefined if it is to resume. */
  verdictOn(run: Run, { message }: WorkerLost): Outcome | undefined {
    const crashes = this.#culprits.get(run)
    if (crashes === undefined) return undefined
    const result = `It lost its worker ${crashes} times in a row with no progress between, the last time on a worker of its own. ${message}`
    return { phase: 'failed', result }
  }
}
