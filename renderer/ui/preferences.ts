import { create } from 'zustand'
import { persist } from 'zustand/middleware'
import type { Language } from '#shared/language/translator'

export interface Preferences {
  theme: 'system' | 'light' | 'dark'
  language: 'system' | Language
  isDiffSplit: boolean
}

/** Kept by the window or the browser, since they concern nothing that the supervisor does. */
export const usePreferences = create<Preferences>()(
  persist((): Preferences => ({ theme: 'system', language: 'system', isDiffSplit: false }), {
    name: 'preferences',
  }),
)
