import { create } from 'zustand'
import { persist } from 'zustand/middleware'

const useDrafts = create<{ texts: Record<string, string> }>()(
  persist(() => ({ texts: {} }), { name: 'drafts' }),
)

interface TypedDraft {
  text: string
  setText: (text: string) => void
  /** Removes what was sent, and keeps whatever was typed while it was under way. */
  clearSent: () => void
}

export function setDraft(key: string, text: string): void {
  const entries = Object.entries({ ...useDrafts.getState().texts, [key]: text })
  useDrafts.setState({ texts: Object.fromEntries(entries.filter(([, draft]) => draft !== '')) })
}

/** Text that the user is typing. It survives switching away and reloading. */
export function useDraft(key: string): TypedDraft {
  const text = useDrafts(({ texts }) => texts[key] ?? '')
  const setText = (next: string): void => {
    setDraft(key, next)
  }
  const clearSent = (): void => {
    const current = useDrafts.getState().texts[key] ?? ''
    if (current.startsWith(text)) setText(current.slice(text.length))
  }
  return { text, setText, clearSent }
}
