import { create } from 'zustand'
import type { SessionId } from '#shared/ids'
import type { Session } from '#shared/sessions'

/** The sessions that are checked for a bulk action, each as it was when it was checked. */
export const useChecked = create<ReadonlyMap<SessionId, Session>>(() => new Map())

export function setChecked(sessions: readonly Session[], isChecked: boolean): void {
  const checked = new Map(useChecked.getState())
  for (const session of sessions) {
    if (isChecked) checked.set(session.id, session)
    else checked.delete(session.id)
  }
  useChecked.setState(checked, true)
}

export function toggleChecked(session: Session): void {
  setChecked([session], !useChecked.getState().has(session.id))
}

export function clearChecked(): void {
  useChecked.setState(new Map(), true)
}
