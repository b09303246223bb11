import type { AgentId } from '#shared/ids'
import type { Run, Runs } from '../agents/runs'
import type { Watch } from '../agents/watch'
import type { Store } from '../store/store'

const CRASHES_BEFORE_ISOLATION = 3
/** A crash can leave fifty suspects, and a worker for each would take too much memory. */
const GROUPS_PER_CRASH = 4

interface Suspect {
  crashes: number
  /** Suspects of one group share an isolated worker. */
  group?: symbol
  /** The runs that were working when it crashed a worker of its own. */
  guilty?: Run[]
}

/** Whether the run only waits, for a person, a child or a queue, and has nothing unsaved. */
export function isAtRest({ agent, hold, requests }: Run, watch: Watch): boolean {
  if (requests > 0) return false
  if (!hold) return watch.isWaiting(agent)
  return hold.state !== 'working' && hold.doing.kind !== 'disk-full' && hold.doing.kind !== 'database-damaged'
}

/**
 * Finds the lead or teammate that keeps crashing its worker. Nothing tells who caused a crash, so all that
 * were working are suspects until they finish a call or a turn. Each further crash splits them into smaller
 * groups, and only one that crashes alone is failed.
 */
export class Suspects {
  readonly #suspects = new Map<AgentId, Suspect>()
  readonly #working: () => Run[]

  constructor({ store, runs, watch }: { store: Store; runs: Runs; watch: Watch }) {
    this.#working = () => runs.all().filter((run) => !isAtRest(run, watch))
    store.on('change', ({ agentId, entries }) => {
      if (this.#suspects.size === 0 || !agentId) return
      // A reply is no progress, since it may only ask again for the call that crashes.
      if (entries?.some((entry) => entry.kind === 'result' && entry.status !== 'interrupted'))
        this.clear(store.agents.rootOf(agentId))
    })
  }

  of(rootId: AgentId): Suspect | undefined {
    return this.#suspects.get(rootId)
  }

  clear(rootId: AgentId): void {
    this.#suspects.delete(rootId)
  }

  workerLost(roots: AgentId[]): void {
    const working = Map.groupBy(this.#working(), ({ agent }) => agent.rootId)
    const groups = Array.from({ length: GROUPS_PER_CRASH }, () => Symbol())
    for (const rootId of roots) if (!working.has(rootId)) this.clear(rootId)
    for (const [index, rootId] of roots.filter((id) => working.has(id)).entries()) {
      const before = this.of(rootId)
      const crashes = (before?.crashes ?? 0) + 1
      this.#suspects.set(rootId, {
        crashes,
        group: crashes >= CRASHES_BEFORE_ISOLATION ? groups[index % GROUPS_PER_CRASH] : undefined,
        guilty: before?.group && roots.length === 1 ? working.get(rootId) : undefined,
      })
    }
  }
}
