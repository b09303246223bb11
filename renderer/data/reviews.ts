import { create } from 'zustand'
import { shallow } from 'zustand/shallow'
import type { AgentId, SessionId } from '#shared/ids'
import type { WorkSummary } from '#shared/review'
import { refreshEverywhere } from './machines'
import { openSessionDialog, selectAgent } from './navigation'
import type { IndexedOverview } from './overview/overview'
import { liveSessions, subtree } from './overview/queries'
import { useOverview } from './overview/store'
import { supervisor } from './supervisor'

/** The work in a finished session's first worktree that holds any. */
export interface Review extends WorkSummary {
  agentId: AgentId
}

export const useReviews = create<ReadonlyMap<SessionId, Review>>(() => new Map())

/** Shows the changes where the agent works or, for a lead, those that wait anywhere in its session. */
export function openReview(sessionId: SessionId, chosenId: AgentId): void {
  const isLead = !useOverview.getState().agents.get(chosenId)?.parentId
  const agentId = (isLead ? useReviews.getState().get(sessionId)?.agentId : undefined) ?? chosenId
  selectAgent(agentId)
  openSessionDialog({ name: 'review', agentId })
}

/**
 * Tracks which finished sessions have work to review. The supervisor checks a worktree only when its agent
 * ends, so this asks it to check again on load and on focus, in case the user changed the files.
 */
export function followReviews(): void {
  const asked = new Set<AgentId>()
  const queues = new Map<string | null, Promise<void>>()

  const follow = (overview: IndexedOverview): void => {
    const known = useReviews.getState()
    const reviews = new Map<SessionId, Review>()
    for (const { id, leadId, running, capabilities, machine, lastSeenAt } of liveSessions(overview)) {
      if (running || !capabilities.review) continue
      for (const { id: agentId, worktree, work } of subtree(overview, leadId)) {
        if (work && !reviews.has(id)) {
          const review = { agentId, ...work }
          const before = known.get(id)
          reviews.set(id, before && shallow(before, review) ? before : review)
        }
        if (!worktree || lastSeenAt !== undefined || asked.has(agentId)) continue
        asked.add(agentId)
        const queue = queues.get(machine) ?? Promise.resolve()
        queues.set(
          machine,
          queue.then(() => recheck(agentId)),
        )
      }
    }
    if (!shallow(known, reviews)) useReviews.setState(reviews, true)
  }
  useOverview.subscribe(follow)
  addEventListener('focus', () => {
    asked.clear()
    // Not every folder is watched for conflicts either.
    refreshEverywhere('conflicts.refresh')
    follow(useOverview.getState())
  })
}

async function recheck(id: AgentId): Promise<void> {
  // A worktree that git cannot read says why in its Changes tab.
  await supervisor.call('changes.list', { id }).catch(() => undefined)
}
