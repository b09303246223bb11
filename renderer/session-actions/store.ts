import { create } from 'zustand'
import type { Session } from '#shared/sessions'

type SessionDialog = { session: Session } & (
  { name: 'rename' | 'export' | 'delete' } | { name: 'failure'; message: string }
)

/** Apart from the row that opened it, which may scroll away or move while the dialog is open. */
export const useSessionDialog = create<{ dialog: SessionDialog | null }>(() => ({ dialog: null }))

export function openSessionDialog(dialog: SessionDialog): void {
  useSessionDialog.setState({ dialog })
}

export function closeSessionDialog(): void {
  useSessionDialog.setState({ dialog: null })
}
