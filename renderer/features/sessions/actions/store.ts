import { create } from 'zustand'
import type { AgentId } from '#shared/ids'
import type { Session } from '#shared/sessions'
import { sayError, t } from '../../../ui/language'

type SessionDialog =
  | { name: 'rename' | 'export' | 'delete'; session: Session }
  | { name: 'review'; agentId: AgentId }
  | { name: 'retry'; agentId: AgentId; folder: string }
  | { name: 'failure'; title: string; message: string }

/** Apart from the row that opened it, which may scroll away or move while the dialog is open. */
export const useSessionDialog = create<{ dialog: SessionDialog | null }>(() => ({ dialog: null }))

export function openSessionDialog(dialog: SessionDialog): void {
  useSessionDialog.setState({ dialog })
}

export function closeSessionDialog(): void {
  useSessionDialog.setState({ dialog: null })
}

/** Starts work that has no control to show its failure beside. */
export function attempt(work: () => Promise<unknown>, title = t('The session was not changed')): () => void {
  return () => {
    work().catch((error: unknown) => {
      openSessionDialog({ name: 'failure', title, message: sayError(error) })
    })
  }
}
