import { useState } from 'react'
import { create } from 'zustand'
import { createJSONStorage, persist } from 'zustand/middleware'
import type { ArchiveFilter, SearchHit } from '#shared/archive'
import type { SessionId } from '#shared/ids'
import type { Session } from '#shared/sessions'
import { supervisor } from '../../data/supervisor'
import { throttle, useQuery } from '../../data/use-query'
import { NO_FILTERS, type Filters } from './filters'

interface ArchiveView {
  query: string
  filters: Filters
}

export const useArchiveView = create<ArchiveView>()(
  persist((): ArchiveView => ({ query: '', filters: NO_FILTERS }), {
    name: 'archive',
    storage: createJSONStorage(() => sessionStorage),
  }),
)

export function setQuery(query: string): void {
  useArchiveView.setState({ query })
}

export function setFilters(change: Partial<Filters>): void {
  useArchiveView.setState(({ filters }) => ({ filters: { ...filters, ...change } }))
}

/** An import changes the archive many times a second. */
const PAUSE_MS = 500

/** Grows when the archive has changed, so that its queries run again. */
export const useArchiveRevision = create<number>(() => 0)

/** How many sessions there are in all. Undefined until that is known, and while it is not wanted. */
export function useArchiveSize(isWanted: boolean): number | undefined {
  const revision = useArchiveRevision((current) => (isWanted ? current : 0))
  const { result, fault } = useQuery('archive.list', isWanted ? { limit: 1 } : null, revision)
  return fault ? 0 : result?.total
}

/**
 * The fields whose change reloads the list. Progress is left out, or working sessions would keep swapping
 * places.
 */
function listingOf({ title, pinned, running, agents, denials, openDenials }: Session): string {
  return JSON.stringify([title, pinned, running, agents, denials, openDenials])
}

export function followArchiveRevision(): void {
  const listings = new Map<SessionId, string>()
  const advance = throttle(() => useArchiveRevision.setState((revision) => revision + 1), PAUSE_MS)

  supervisor.whileConnected((client) => {
    advance()
    return client.on('change', ({ sessions, archived = [], deleted = [] }) => {
      const gone = [...archived, ...deleted]
      const changed = sessions.filter((session) => listings.get(session.id) !== listingOf(session))
      for (const id of gone) listings.delete(id)
      for (const session of changed) listings.set(session.id, listingOf(session))
      if (gone.length + changed.length > 0) advance()
    })
  })
}

const LIMITS = [50, 200, 1000]

export interface Search {
  /** The query that the hits belong to. */
  query: string
  /** Undefined until the first answer. */
  hits: SearchHit[] | undefined
  fault: string | undefined
  unanswered: string[] | undefined
  /** There may be hits beyond these. */
  isCut: boolean
  /** Undefined at the greatest limit. */
  showMore: (() => void) | undefined
}

/** Undefined while the query is empty. */
export function useSearch(typed: string, filter: ArchiveFilter): Search | undefined {
  const query = typed.trim()
  const [widened, setWidened] = useState({ query, step: 0 })
  const step = widened.query === query ? widened.step : 0
  const params = query ? { query, filter, limit: LIMITS[step] } : null
  const { asked, result: hits, fault, unanswered } = useQuery('archive.search', params, useArchiveRevision())
  if (!query) return undefined

  return {
    query: asked?.query ?? query,
    hits,
    fault,
    unanswered,
    isCut: hits !== undefined && hits.length === asked?.limit,
    showMore: step + 1 < LIMITS.length ? () => setWidened({ query, step: step + 1 }) : undefined,
  }
}
