import { create } from 'zustand'
import { createJSONStorage, persist } from 'zustand/middleware'
import { showView, useNavigation } from '../../data/navigation'

export const SECTIONS = ['general', 'api', 'models', 'limits', 'permissions', 'trust'] as const
export type Section = (typeof SECTIONS)[number]

export const useSection = create<{ section: Section }>()(
  persist((): { section: Section } => ({ section: 'general' }), {
    name: 'settings',
    storage: createJSONStorage(() => sessionStorage),
  }),
)

/** Settings need no key, so this also leads past the welcome. */
export function showSettings(section: Section): void {
  useSection.setState({ section })
  useNavigation.setState({ skipsWelcome: true })
  showView('settings')
}
