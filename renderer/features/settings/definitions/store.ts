import { create } from 'zustand'
import { persist } from 'zustand/middleware'
import type { DefinitionFile, DefinitionForm } from '#shared/customising'
import type { Scope } from '#shared/definitions'

/** A definition as it stands in the editor: a text, and what the form has changed on top of it. */
export interface Edit extends DefinitionFile {
  changes: Partial<DefinitionForm>
  /** The text is no longer that of `version`, so the edits cannot be carried over to another. */
  isRewritten?: boolean
}

export interface Draft extends Edit {
  cwd: string
  scope: Scope
  /** Null until it is first saved. */
  path: string | null
}

interface Editing {
  selectedKey: string | null
  /** By the key of their row. They survive switching away and reloading. */
  drafts: Record<string, Draft>
}

export const useEditing = create<Editing>()(
  persist((): Editing => ({ selectedKey: null, drafts: {} }), { name: 'definitions' }),
)

export function select(selectedKey: string | null): void {
  useEditing.setState({ selectedKey })
}

export function setDraft(key: string, draft: Draft | undefined): void {
  const others = Object.entries(useEditing.getState().drafts).filter(([other]) => other !== key)
  useEditing.setState({ drafts: Object.fromEntries(draft ? [...others, [key, draft]] : others) })
}

export function startDraft(draft: Omit<Draft, 'path' | 'version'>): void {
  const key = `new:${crypto.randomUUID()}`
  setDraft(key, { ...draft, path: null, version: null })
  select(key)
}
