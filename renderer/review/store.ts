import { create } from 'zustand'
import type { AgentId, SessionId } from '#shared/ids'
import type { Agent } from '#shared/sessions'
import { supervisor } from '../connection/supervisor'
import { selectAgent } from '../navigation/store'
import type { IndexedOverview } from '../overview/overview'
import { liveSessions, subtree } from '../overview/queries'
import { useOverview } from '../overview/store'
import { openSessionDialog } from '../session-actions/store'

/** The work in a finished session's first worktree that holds any. */
export interface Review {
  agentId: AgentId
  files: number
  added: number
  removed: number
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
 * Asks git about a finished session's worktrees whenever the session changes, and again when the user comes
 * back from another window, where they may have changed the files. One session is asked about at a time.
 */
export function followReviews(): void {
  const askedAt = new Map<SessionId, number>()
  const due = new Set<SessionId>()
  let turn = Promise.resolve()

  const look = (overview: IndexedOverview): void => {
    for (const { id, running, imported, updatedAt } of liveSessions(overview)) {
      if (running || imported || due.has(id) || askedAt.get(id) === updatedAt) continue
      askedAt.set(id, updatedAt)
      due.add(id)
      turn = turn.then(async () => {
        due.delete(id)
        setReview(id, await findWork(worktreeOwners(id)))
      })
    }
  }
  const lookAfresh = (): void => {
    askedAt.clear()
    look(useOverview.getState())
  }
  useOverview.subscribe(look)
  addEventListener('focus', lookAfresh)
}

function worktreeOwners(id: SessionId): Agent[] {
  const overview = useOverview.getState()
  const session = overview.sessions.get(id)
  return session ? subtree(overview, session.leadId).filter(({ worktree }) => worktree) : []
}

async function findWork(owners: Agent[]): Promise<Review | undefined> {
  for (const { id } of owners) {
    // A worktree that git cannot read says why in its Changes tab.
    const changes = await supervisor.call('changes.list', { id }).catch(() => undefined)
    if (changes?.kind !== 'files' || changes.total === 0) continue
    const sum = (side: 'added' | 'removed'): number =>
      changes.files.reduce((total, { lines }) => total + (lines?.[side] ?? 0), 0)
    return { agentId: id, files: changes.total, added: sum('added'), removed: sum('removed') }
  }
  return undefined
}

function setReview(id: SessionId, review: Review | undefined): void {
  if (!review && !useReviews.getState().has(id)) return
  const reviews = new Map(useReviews.getState())
  if (review) reviews.set(id, review)
  else reviews.delete(id)
  useReviews.setState(reviews, true)
}
