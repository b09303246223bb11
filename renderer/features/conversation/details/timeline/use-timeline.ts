import type { SessionId } from '#shared/ids'
import { advanced, isWork, type Timeline } from '#shared/timeline'
import { useQuery } from '../../../../data/use-query'
import { useNow } from '../../../../ui/use-now'

const WORKING_TICK_MS = 1000
const WAITING_TICK_MS = 5000

/** It asks only when the session changes. In between, what is under way grows by the page's own clock. */
export function useTimeline(id: SessionId, revision: number): { timeline?: Timeline; fault?: string } {
  const { result, fault } = useQuery('sessions.timeline', { id }, revision)
  const ongoing = result?.lanes.flatMap((lane) => lane.ongoing ?? []) ?? []
  const now = useNow(ongoing.some(isWork) ? WORKING_TICK_MS : ongoing.length > 0 ? WAITING_TICK_MS : null)
  return { timeline: result && advanced(result, now), fault }
}
