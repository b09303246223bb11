import { create } from 'zustand'
import { useConnection } from '../../../data/supervisor'

/** Counts the moments that may have outdated what the page knows of the user's files. */
export const useConfigRevision = create(() => 0)

export function configChanged(): void {
  useConfigRevision.setState((count) => count + 1)
}

// The user may be back from editing them.
addEventListener('focus', configChanged)
useConnection.subscribe(({ phase }, before) => {
  if (phase === 'connected' && before.phase !== 'connected') configChanged()
})
