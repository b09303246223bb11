import { create } from 'zustand'
import { persist } from 'zustand/middleware'
import type { RuntimeInfo } from '#shared/runtimes'
import { useOverview } from '../../../data/overview/store'
import { EMPTY_FORM, type Form } from './form'

/** Persisted, so that closing the dialog keeps what was typed. */
export const useForm = create<Form>()(persist(() => EMPTY_FORM, { name: 'new-session' }))

export function edit(change: Partial<Form>): void {
  useForm.setState(change)
}

// Otherwise the next edit in this tab would overwrite another tab's newer form.
addEventListener('storage', ({ key }) => {
  if (key === 'new-session') void useForm.persist.rehydrate()
})

const CAUTIOUS_MODES: Form['permissionMode'][] = ['default', 'plan', 'dontAsk']

/** The task and its restraints go along. Folders, runtimes, agents and leave to act were for the other machine. */
export function chooseMachine(machine: string | null): void {
  const { prompt, name, budget, maxTurns, appendSystemPrompt, permissionMode, sandbox, worktree } =
    useForm.getState()
  edit({
    ...EMPTY_FORM,
    machine,
    prompt,
    name,
    budget,
    maxTurns,
    appendSystemPrompt,
    permissionMode: CAUTIOUS_MODES.includes(permissionMode) ? permissionMode : '',
    sandbox: sandbox === true ? true : null,
    worktree: worktree === true ? true : null,
  })
}

// The chosen machine may be removed, also while no window is open.
useOverview.subscribe(({ app }, before) => {
  const { machine } = useForm.getState()
  if (app !== before.app && machine !== null && !app.machines.some(({ name }) => name === machine))
    chooseMachine(null)
})

/** A model's name means nothing to another runtime. */
export function chooseRuntime({ name }: RuntimeInfo): void {
  if (name !== useForm.getState().runtime) edit({ runtime: name, model: '', fallbackModel: '' })
}
