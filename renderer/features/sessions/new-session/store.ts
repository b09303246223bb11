import { create } from 'zustand'
import { persist } from 'zustand/middleware'
import { EMPTY_FORM, type Form } from './form'

/** Closing the form loses nothing. */
export const useForm = create<Form>()(persist(() => EMPTY_FORM, { name: 'new-session' }))

export function edit(change: Partial<Form>): void {
  useForm.setState(change)
}

// Or the next key in this tab would store its older form over another tab's.
addEventListener('storage', ({ key }) => {
  if (key === 'new-session') void useForm.persist.rehydrate()
})
