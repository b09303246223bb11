import type { Activity } from '#shared/activity'
import type { AgentId } from '#shared/ids'
import type { HeldTime } from '../store/insights'
import { StorageError } from '../store/safeguards'
import type { Store } from '../store/store'
import type { Runs } from '../agents/runs'

/** A busy supervisor queues nearly every request for a moment, which is not worth a row. */
const SHORTEST_MS = 250

const ACTIVITIES: Partial<Record<Activity['kind'], HeldTime['activity']>> = {
  'backing-off': 'api',
  'awaiting-slot': 'api',
  paused: 'user',
}

/** Records when an agent's request was held back, which its transcript does not show. */
export class Holds {
  readonly #store: Store
  readonly #ongoing = new Map<AgentId, Omit<HeldTime, 'end'>>()

  constructor(store: Store, runs: Runs) {
    this.#store = store
    runs.on('change', ({ id }) => {
      const hold = runs.of(id)?.hold
      const activity = hold ? ACTIVITIES[hold.doing.kind] : undefined
      if (activity === this.#ongoing.get(id)?.activity) return
      this.#end(id)
      if (activity) this.#ongoing.set(id, { activity, start: Date.now() })
    })
  }

  ongoing(id: AgentId, now: number): HeldTime | undefined {
    const hold = this.#ongoing.get(id)
    return hold && { ...hold, end: now }
  }

  #end(id: AgentId): void {
    const hold = this.#ongoing.get(id)
    this.#ongoing.delete(id)
    const end = Date.now()
    if (!hold || end - hold.start < SHORTEST_MS) return
    try {
      this.#store.insights.addHold(id, { ...hold, end })
    } catch (error) {
      // A gap in the timeline is no reason to fail the request, whose own commit reports a full disk.
      if (!(error instanceof StorageError)) throw error
    }
  }
}
