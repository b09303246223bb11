import { create } from 'zustand'
import { persist } from 'zustand/middleware'
import { EMPTY_FORM, type Form } from './form'

/** Closing the form loses nothing. */
export const useForm = create<Form>()(persist(() => EMPTY_FORM, { name: 'new-session' }))

export function edit(change: Partial<Form>): void {
  useForm.setState(change)
}
