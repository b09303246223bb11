import { useState } from 'react'
import { create } from 'zustand'
import { createJSONStorage, persist } from 'zustand/middleware'
import { useNavigation } from '../../../data/navigation'
import { sessionOf } from '../../../data/overview/queries'
import { useOverview } from '../../../data/overview/store'

/** The projects that the user has picked, the last first. */
export const usePicked = create<{ folders: string[] }>()(
  persist(() => ({ folders: [] as string[] }), {
    name: 'projects',
    storage: createJSONStorage(() => sessionStorage),
  }),
)

export function pickProject(folder: string): void {
  usePicked.setState(({ folders }) => ({ folders: [...new Set([folder, ...folders])] }))
}

/** The folder whose configuration is on show: the one picked, or else the one that the user came from. */
export function useProject(): string {
  // Fixed on arrival, so that a new session does not take the view elsewhere.
  const [origin] = useState(() => {
    const overview = useOverview.getState()
    const selected = sessionOf(overview, useNavigation.getState().selectedId)
    return (selected ?? [...overview.sessions.values()].at(-1))?.project ?? overview.app.home
  })
  return usePicked(({ folders }) => folders[0]) ?? origin
}
