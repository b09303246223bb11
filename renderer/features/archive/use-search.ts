import { useState } from 'react'
import type { ArchiveFilter, SearchHit } from '#shared/archive'
import { useQuery } from '../../data/use-query'
import { useArchiveRevision } from './revision'

const LIMITS = [50, 200, 1000]

export interface Search {
  /** What the hits answer. */
  query: string
  /** Undefined until the first answer. */
  hits: SearchHit[] | undefined
  fault: string | undefined
  /** There may be hits beyond these. */
  isCut: boolean
  /** Undefined at the greatest limit. */
  showMore: (() => void) | undefined
}

/** Undefined while there is nothing to look for. */
export function useSearch(typed: string, filter: ArchiveFilter): Search | undefined {
  const query = typed.trim()
  const [widened, setWidened] = useState({ query, step: 0 })
  const step = widened.query === query ? widened.step : 0
  const params = query ? { query, filter, limit: LIMITS[step] } : null
  const { asked, result: hits, fault } = useQuery('archive.search', params, useArchiveRevision())
  if (!query) return undefined

  const showMore = (): void => {
    setWidened({ query, step: step + 1 })
  }
  return {
    query: asked?.query ?? query,
    hits,
    fault,
    isCut: hits !== undefined && hits.length === asked?.limit,
    showMore: step + 1 < LIMITS.length ? showMore : undefined,
  }
}
