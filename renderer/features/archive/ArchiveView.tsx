import type { ReactNode } from 'react'
import { useNavigation } from '../../data/navigation'
import { useNow } from '../../ui/use-now'
import { Catalogue } from './Catalogue'
import { toArchiveFilter } from './filters'
import { useArchiveView } from './store'
import { useSearch } from './use-search'
import { VisitedSession } from './VisitedSession'
import './archive.css'

/** The list lies under an open session, and so keeps its place for the way back. */
export function ArchiveView(): ReactNode {
  const { query, filters } = useArchiveView()
  const visit = useNavigation((navigation) => navigation.visit)
  const filter = toArchiveFilter(filters, useNow(60_000))
  const search = useSearch(query, filter)
  return (
    <div className="archive-view">
      <Catalogue filter={filter} search={search} isCovered={visit !== null} />
      {visit && <VisitedSession {...visit} search={search} />}
    </div>
  )
}
