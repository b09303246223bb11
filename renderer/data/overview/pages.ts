import { useEffect } from 'react'
import { LARGE_PAGE_SESSIONS, PAGE_SESSIONS } from '#shared/protocol'
import { supervisor } from '../supervisor'
import { withRows } from './overview'
import { useOverview } from './store'

let loading: Promise<void> | undefined

/** Loads the next page of finished sessions, or waits for the one that is on its way. */
export function loadPage(finished = PAGE_SESSIONS): Promise<void> {
  const before = useOverview.getState().since
  const load = async (): Promise<void> => {
    const page = await supervisor.call('overview.page', { before, finished })
    useOverview.setState((overview) => ({
      ...withRows(overview, page),
      // A new snapshot, or a machine that connected meanwhile, has left a gap that this page does not fill.
      since: overview.since === before ? page.since : overview.since,
    }))
  }
  return (loading ??= load().finally(() => (loading = undefined)))
}

/** Loads every session that has finished since a time, by default all. */
export async function loadSince(time = 0): Promise<void> {
  while (useOverview.getState().since > time) await loadPage(LARGE_PAGE_SESSIONS)
}

/** Keeps those sessions loaded, unless `time` is null. Returns whether some are still missing. */
export function useLoadingSince(time: number | null): boolean {
  const isMissing = useOverview(({ since }) => time !== null && since > time)
  useEffect(() => {
    // The tree's last row still counts them, and says why when it is clicked.
    if (isMissing) loadSince(time ?? 0).catch(() => undefined)
  }, [isMissing, time])
  return isMissing
}
