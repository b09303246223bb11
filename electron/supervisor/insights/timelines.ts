import type { SessionId } from '#shared/ids'
import type { Timeline } from '#shared/insights'
import type { Views } from '../agents/views'
import type { Reports } from '../reports/reports'
import type { Store } from '../store/store'
import type { Holds } from './holds'

interface Dependencies {
  store: Store
  views: Views
  holds: Holds
  reports: Reports
}

/** Notes how a session stands, and leaves reading its history to `timeline.ts`, which may run in a thread. */
export class Timelines {
  readonly #deps: Dependencies

  constructor(deps: Dependencies) {
    this.#deps = deps
  }

  of(id: SessionId): Promise<Timeline> {
    const { store, views, holds, reports } = this.#deps
    const { session, agents } = views.session(id)
    // A millisecond ahead, so that what has only just begun has a length.
    const now = Date.now() + 1
    const members = agents.map((agent) => ({
      agent,
      lastSeq: store.transcripts.lastSeq(agent.id),
      hasOpenCalls: store.transcripts.openCalls(agent.id).length > 0,
      hold: holds.ongoing(agent.id, now),
    }))
    return reports.ofSession(id, 'timeline', { session, now, members })
  }
}
