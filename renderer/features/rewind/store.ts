import { create } from 'zustand'
import { attachmentsOf } from '#shared/attachments'
import type { AgentId } from '#shared/ids'
import type { RewindResult } from '#shared/rewind'
import { shownText, type MessageEntry } from '#shared/transcript'
import { changeDraft } from '../../ui/drafts'
import { t } from '../../ui/language'
import { showToast } from '../../ui/Toasts'
import { attempt } from '../../data/actions'
import { supervisor } from '../../data/supervisor'
import { restoreAttachments } from '../common/attachments/use-attachments'

/** A message to go back to, or a rewind to undo. */
export type Destination = { agentId: AgentId } & (
  | { message: MessageEntry & { seq: number } }
  | { undo: string }
)

/** What the dialog is open for. It is not a row's own state, since a rewind folds that row away. */
export const useDestination = create<Destination | null>(() => null)

export function askToRewind(destination: Destination | null): void {
  useDestination.setState(destination, true)
}

/** Puts a message before whatever is being typed, and gives the way to take its text out again. */
export function returnToComposer(agentId: AgentId, message: MessageEntry): () => void {
  const text = shownText(message)
  changeDraft(agentId, (draft) => (draft === text ? draft : [text, draft].filter(Boolean).join('\n\n')))
  restoreAttachments(agentId, attachmentsOf(message))
  return () =>
    changeDraft(agentId, (draft) =>
      `${draft}\n\n`.startsWith(`${text}\n\n`) ? draft.slice(text.length + 2) : draft,
    )
}

export function offerUndo(id: AgentId, title: string, { undo }: RewindResult, afterUndo?: () => void): void {
  const takeBack = (): Promise<void> =>
    supervisor.call('checkpoints.rewind', { id, checkpoint: undo }).then(afterUndo)
  showToast(title, attempt(takeBack, t('The rewind was not undone')))
}
