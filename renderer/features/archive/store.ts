import { create } from 'zustand'
import { createJSONStorage, persist } from 'zustand/middleware'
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
