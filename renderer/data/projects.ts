import { useShallow } from 'zustand/shallow'
import { useMachine } from '../ui/machine'
import { recentProjects } from './overview/queries'
import { useOverview } from './overview/store'
import { useQuery } from './use-query'

/** Those of the loaded sessions are there at once, and those of older ones follow. */
export function useRecentProjects(): string[] {
  const machine = useMachine()
  const isPaged = useOverview(({ since }) => since > 0)
  const older = useQuery('folders.recent', isPaged ? { machine } : null).result ?? []
  return useOverview(useShallow((overview) => [...new Set([...recentProjects(overview, machine), ...older])]))
}
