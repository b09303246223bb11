import { create } from 'zustand'
import { useShallow } from 'zustand/shallow'

/** Each draft is stored by itself, so that a tab writes only what was typed in it. */
const PREFIX = 'draft '

const useDrafts = create<Partial<Record<string, string>>>(() => {
  splitSharedRecord()
  const names = Object.keys(localStorage).filter((name) => name.startsWith(PREFIX))
  return Object.fromEntries(
    names.map((name) => [name.slice(PREFIX.length), localStorage.getItem(name) ?? '']),
  )
})

addEventListener('storage', ({ key, newValue }) => {
  if (key?.startsWith(PREFIX)) useDrafts.setState({ [key.slice(PREFIX.length)]: newValue ?? '' })
})

/** The first release kept all drafts in one record. */
function splitSharedRecord(): void {
  const record = localStorage.getItem('drafts')
  if (record === null) return
  localStorage.removeItem('drafts')
  const { state } = JSON.parse(record) as { state: { texts: Record<string, string> } }
  for (const [key, text] of Object.entries(state.texts)) save(key, text)
}

function save(key: string, text: string): void {
  try {
    if (text === '') localStorage.removeItem(PREFIX + key)
    else localStorage.setItem(PREFIX + key, text)
  } catch {
    // The storage is full. The draft still lasts as long as the page.
  }
}

export function setDraft(key: string, text: string): void {
  useDrafts.setState({ [key]: text })
  save(key, text)
}

export function draftOf(key: string): string {
  return useDrafts.getState()[key] ?? ''
}

export function draftKeys(): string[] {
  return Object.entries(useDrafts.getState()).flatMap(([key, text]) => (text ? [key] : []))
}

/** The texts of the drafts whose keys start so. */
export function useDraftsUnder(prefix: string): string[] {
  return useDrafts(
    useShallow((drafts) =>
      Object.entries(drafts).flatMap(([key, text]) => (text && key.startsWith(prefix) ? [text] : [])),
    ),
  )
}

export function changeDraft(key: string, change: (text: string) => string): void {
  setDraft(key, change(draftOf(key)))
}

export interface TypedDraft {
  text: string
  setText: (text: string) => void
  /** Removes what was sent, and keeps whatever was typed while it was under way. */
  clearSent: () => void
}

/** Text that the user is typing. It survives switching away and reloading, and is the same in every tab. */
export function useDraft(key: string): TypedDraft {
  const text = useDrafts((drafts) => drafts[key] ?? '')
  return {
    text,
    setText: (next) => setDraft(key, next),
    clearSent: () =>
      changeDraft(key, (current) => (current.startsWith(text) ? current.slice(text.length) : current)),
  }
}
