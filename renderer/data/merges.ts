import { useShallow } from 'zustand/shallow'
import type { Merge } from '#shared/merging'
import type { Agent } from '#shared/sessions'
import { useOverview } from './overview/store'

export type QueuedAgent = Agent & { merge: Merge }

/** The agents whose worktrees have an entry in the merge queue, in its order. */
export function useMergeQueue(): QueuedAgent[] {
  return useOverview(
    useShallow(({ agents }) =>
      [...agents.values()]
        .filter((agent): agent is QueuedAgent => agent.merge !== undefined)
        .sort((a, b) => a.merge.position - b.merge.position),
    ),
  )
}
