import { create } from 'zustand'
import { MAX_ATTACHED_MEGABYTES, MAX_ATTACHMENTS, type Attachment } from '#shared/attachments'
import { messageOf } from '#shared/errors'
import { t } from '../language'
import { isImage, readAttachment, type Attached } from './read-attachment'

interface Tray {
  files: readonly Attached[]
  /** Why some of the files that were last added are not there. */
  refusals: readonly string[]
  /** How many additions are still being read. A message waits for them. */
  reading: number
}

export interface Attachments extends Tray {
  toSend: Attachment[]
  add: (files: readonly File[]) => void
  remove: (id: string) => void
  /** Removes what was sent, and keeps whatever was added while it was under way. */
  clearSent: () => void
}

const EMPTY: Tray = { files: [], refusals: [], reading: 0 }

/** In memory only, since images would overrun the page's storage. */
const useTrays = create<Record<string, Tray>>(() => ({}))

/** The files of a message that the user is writing. They survive switching away. */
export function useAttachments(key: string): Attachments {
  const tray = useTrays((trays) => trays[key] ?? EMPTY)
  const drop = (ids: readonly string[]): void => {
    change(key, ({ files }) => ({ files: files.filter(({ id }) => !ids.includes(id)), refusals: [] }))
  }
  return {
    ...tray,
    toSend: tray.files.map(({ attachment }) => attachment),
    add: (files) => void add(key, files),
    remove: (id) => {
      drop([id])
    },
    clearSent: () => {
      drop(tray.files.map(({ id }) => id))
    },
  }
}

function trayOf(key: string): Tray {
  return useTrays.getState()[key] ?? EMPTY
}

function change(key: string, changed: (tray: Tray) => Partial<Tray>): void {
  const tray = trayOf(key)
  useTrays.setState({ [key]: { ...tray, ...changed(tray) } })
}

async function add(key: string, files: readonly File[]): Promise<void> {
  change(key, ({ reading }) => ({ reading: reading + 1, refusals: [] }))
  const refusals = new Set<string>()
  for (const file of files) {
    try {
      // Before reading, so that a huge image is refused at once, and after, since another may have come.
      checkRoom(key, file.name, isImage(file) ? file.size : 0)
      const attached = await readAttachment(file)
      checkRoom(key, file.name, file.size)
      change(key, (tray) => ({ files: [...tray.files, attached] }))
    } catch (error) {
      refusals.add(messageOf(error))
    }
  }
  change(key, (tray) => ({ reading: tray.reading - 1, refusals: [...refusals].slice(0, MAX_ATTACHMENTS) }))
}

function checkRoom(key: string, name: string, size: number): void {
  const { files } = trayOf(key)
  if (files.length >= MAX_ATTACHMENTS)
    throw new Error(t('A message takes up to {{limit}} files.', { limit: MAX_ATTACHMENTS }))
  const limit = MAX_ATTACHED_MEGABYTES
  if (files.reduce((sum, { bytes }) => sum + bytes, size) > limit * 1e6)
    throw new Error(t('{{name}} would take the message over {{limit}} MB.', { name, limit }))
}
