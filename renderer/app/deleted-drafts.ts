import { draftKeys, setDraft } from '../ui/drafts'
import { supervisor } from '../data/supervisor'
import { dropAttachments, storedAttachmentKeys } from '../features/common/attachments/use-attachments'

/** The first id in a draft's key is that of the agent or the item that it was written for. */
const OWNER = /[\da-f]{8}(-[\da-f]{4}){3}-[\da-f]{12}/

/** Clears what was typed or attached for a session out of the browser's storage, once the session is deleted. */
export function followDeletedDrafts(): void {
  supervisor.whileConnected((client) => {
    const clear = async (): Promise<void> => {
      const attachmentKeys = await storedAttachmentKeys()
      const ownerOf = (key: string): string => OWNER.exec(key)?.[0] ?? ''
      const ids = [...draftKeys(), ...attachmentKeys].map(ownerOf).filter(Boolean)
      if (ids.length === 0) return
      const gone = new Set(await client.call('archive.unknownIds', { ids }))
      const isGone = (key: string): boolean => gone.has(ownerOf(key))
      for (const key of draftKeys().filter(isGone)) setDraft(key, '')
      await Promise.all(attachmentKeys.filter(isGone).map(dropAttachments))
    }
    // A session may have been deleted while no window was open. After a failure, the next connection tries again.
    const tryClearing = (): void => void clear().catch(() => undefined)
    tryClearing()
    return client.on('change', ({ deleted }) => {
      if (deleted) tryClearing()
    })
  })
}
