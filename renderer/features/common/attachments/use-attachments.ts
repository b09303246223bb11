import { del, get, keys, update } from 'idb-keyval'
import { useEffect } from 'react'
import { create } from 'zustand'
import { MAX_ATTACHED_MEGABYTES, MAX_ATTACHMENTS, type Attachment } from '#shared/attachments'
import { invalid } from '#shared/errors'
import { sayError, t } from '../../../ui/language'
import { fromAttachment, isImage, readAttachment, type Attached } from './read-attachment'

interface AttachmentDraft {
  files: readonly Attached[]
  /** Why some of the files that were last added are not there. */
  refusals: readonly string[]
  /** How many additions are still being read. A message waits for them. */
  reading: number
}

export interface Attachments extends AttachmentDraft {
  toSend: Attachment[]
  add: (files: readonly File[]) => void
  remove: (id: string) => void
  /** Removes what was sent, and keeps whatever was added while it was under way. */
  clearSent: () => void
}

const EMPTY: AttachmentDraft = { files: [], refusals: [], reading: 0 }

const useDrafts = create<Record<string, AttachmentDraft>>(() => ({}))

/**
 * Tells other tabs which draft changed in IndexedDB. Local storage would do so by itself, but is too small
 * for images.
 */
const otherTabs = new BroadcastChannel('attachments')
otherTabs.onmessage = ({ data: key }: MessageEvent<string>) => {
  if (key in useDrafts.getState()) void load(key)
}

/** The files of a message that the user is writing. Like its text, they survive a reload and are in every tab. */
export function useAttachments(key: string): Attachments {
  const draft = useDrafts((drafts) => drafts[key] ?? EMPTY)
  useEffect(() => {
    if (!(key in useDrafts.getState())) void load(key)
  }, [key])
  const drop = (ids: readonly string[]): void => {
    change(key, () => ({ refusals: [] }))
    if (ids.length > 0) void changeFiles(key, (files) => files.filter(({ id }) => !ids.includes(id)))
  }
  return {
    ...draft,
    toSend: draft.files.map(({ attachment }) => attachment),
    add: (files) => void add(key, files),
    remove: (id) => drop([id]),
    clearSent: () => drop(draft.files.map(({ id }) => id)),
  }
}

/** Puts a withdrawn message's files back in the draft, before the others. */
export function restoreAttachments(key: string, attachments: readonly Attachment[]): void {
  const restored = attachments.map(fromAttachment)
  if (restored.length > 0) void changeFiles(key, (files) => [...restored, ...files])
}

export function storedAttachmentKeys(): Promise<string[]> {
  return keys<string>().catch(() => [])
}

export async function dropAttachments(key: string): Promise<void> {
  change(key, () => EMPTY)
  await del(key)
}

function draftOf(key: string): AttachmentDraft {
  return useDrafts.getState()[key] ?? EMPTY
}

function change(key: string, changed: (draft: AttachmentDraft) => Partial<AttachmentDraft>): void {
  const draft = draftOf(key)
  useDrafts.setState({ [key]: { ...draft, ...changed(draft) } })
}

async function load(key: string): Promise<void> {
  const files = await get<Attached[]>(key).catch(() => undefined)
  change(key, (draft) => ({ files: files ?? draft.files }))
}

/** Shows the change at once, and makes it again on what is stored, to which another tab may have added. */
async function changeFiles(
  key: string,
  changed: (files: AttachmentDraft['files']) => AttachmentDraft['files'],
): Promise<void> {
  change(key, ({ files }) => ({ files: changed(files) }))
  try {
    await update<AttachmentDraft['files']>(key, (files = []) => changed(files))
  } catch {
    change(key, () => ({
      refusals: [t('The browser could not store the files, so a reload would lose them.')],
    }))
    return
  }
  otherTabs.postMessage(key)
  await load(key)
}

async function add(key: string, files: readonly File[]): Promise<void> {
  change(key, ({ reading }) => ({ reading: reading + 1, refusals: [] }))
  const refusals = new Set<string>()
  for (const file of files) {
    try {
      // Checked before reading, to refuse a huge image at once, and after, since another file may have been
      // added.
      checkRoom(key, file.name, isImage(file) ? file.size : 0)
      const attached = await readAttachment(file)
      checkRoom(key, file.name, file.size)
      await changeFiles(key, (others) => [...others, attached])
    } catch (error) {
      refusals.add(sayError(error))
    }
  }
  change(key, (draft) => ({
    reading: draft.reading - 1,
    refusals: [...draft.refusals, ...refusals].slice(0, MAX_ATTACHMENTS),
  }))
}

function checkRoom(key: string, name: string, size: number): void {
  const { files } = draftOf(key)
  if (files.length >= MAX_ATTACHMENTS) throw invalid('attach.tooMany', { limit: MAX_ATTACHMENTS })
  const limit = MAX_ATTACHED_MEGABYTES
  if (files.reduce((sum, { bytes }) => sum + bytes, size) > limit * 1e6)
    throw new Error(t('{{name}} would take the message over {{limit}} MB.', { name, limit }))
}
