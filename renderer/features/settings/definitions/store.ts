import { useState } from 'react'
import { create } from 'zustand'
import { persist } from 'zustand/middleware'
import type { DefinitionFile, DefinitionForm, DefinitionPreview, FormKey } from '#shared/customising'
import type { Problem, Scope } from '#shared/definitions'
import { configChanged, useConfigRevision } from '../../../data/config'
import { supervisor } from '../../../data/supervisor'
import { useQuery } from '../../../data/use-query'

/** A definition as it stands in the editor: a text, and what the form has changed on top of it. */
interface Edit extends DefinitionFile {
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

interface EditorState {
  selectedKey: string | null
  /** By the key of their row. They survive switching away and reloading. */
  drafts: Record<string, Draft>
}

export const useEditorState = create<EditorState>()(
  persist((): EditorState => ({ selectedKey: null, drafts: {} }), {
    name: 'definitions',
    // Tabs share the drafts, and each keeps its own selection.
    merge: (stored, own) => ({
      ...own,
      ...(stored as EditorState | undefined),
      ...(own.selectedKey !== null && { selectedKey: own.selectedKey }),
    }),
  }),
)

// Otherwise the next click in this tab would overwrite another tab's drafts.
addEventListener('storage', ({ key }) => {
  if (key === 'definitions') void useEditorState.persist.rehydrate()
})

export function select(selectedKey: string | null): void {
  useEditorState.setState({ selectedKey })
}

export function setDraft(key: string, draft: Draft | undefined): void {
  const others = Object.entries(useEditorState.getState().drafts).filter(([other]) => other !== key)
  useEditorState.setState({ drafts: Object.fromEntries(draft ? [...others, [key, draft]] : others) })
}

export function startDraft(draft: Omit<Draft, 'path' | 'version'>): void {
  const key = `new:${crypto.randomUUID()}`
  setDraft(key, { ...draft, path: null, version: null })
  select(key)
}

export interface Editor {
  /** Undefined until the file is read. */
  edit: Edit | undefined
  file: DefinitionFile | undefined
  isDirty: boolean
  preview: DefinitionPreview | undefined
  fault: string | undefined
  change: (next: Edit) => void
  setField: (key: FormKey, value: string) => void
  /** The edit with the form's changes applied to its text. */
  applied: () => Promise<Edit | undefined>
  save: () => Promise<void>
}

/** One definition's file, the draft on top of it, and what the supervisor makes of the two. */
export function useEdit(cwd: string, { key, path, name, scope, status }: Row): Editor {
  const place = path === null ? { cwd, builtIn: name } : { cwd, path }
  const hasFile = status !== 'new' && status !== 'gone'
  const read = useQuery('definitions.read', hasFile ? place : null, useConfigRevision())
  // The save's response is used until the file has been read again.
  const [saved, setSaved] = useState<{ file: DefinitionFile; outdated: typeof read }>()
  const file = saved?.outdated === read ? saved.file : read.result
  const draft = useEditorState(({ drafts }) => drafts[key])
  const edit: Edit | undefined = draft ?? (file && { ...file, changes: {} })
  const preview = useQuery(
    'definitions.preview',
    edit ? { cwd, text: edit.text, changes: edit.changes } : null,
  )

  const change = (next: Edit): void => {
    const isAsSaved = next.text === file?.text && Object.keys(next.changes).length === 0
    setDraft(key, isAsSaved ? undefined : { cwd, scope, path, ...next })
  }

  const setField = (field: FormKey, value: string): void => {
    if (!edit) return
    const changes = Object.entries({ ...edit.changes, [field]: value })
    const real = changes.filter(([each, typed]) => typed !== edit.form?.[each as FormKey])
    change({ ...edit, changes: Object.fromEntries(real) })
  }

  const applied = async (): Promise<Edit | undefined> => {
    if (!edit) return undefined
    const { text, form } = await supervisor.call('definitions.preview', { cwd, ...edit })
    return { ...edit, text, form, changes: {}, isRewritten: text !== edit.text || edit.isRewritten }
  }

  const save = async (): Promise<void> => {
    if (!draft) return
    const { text, changes, version } = draft
    try {
      if (path === null || version === null) {
        const to = scope === 'project' ? scope : 'user'
        const created = await supervisor.call('definitions.create', { cwd, scope: to, text, changes })
        setDraft(key, undefined)
        select(created.path)
        return
      }
      const stored = await supervisor.call('definitions.update', { cwd, path, version, text, changes })
      setSaved({ file: stored, outdated: read })
      // Whatever was typed while the save was under way stays a draft, now of the new version.
      const latest = useEditorState.getState().drafts[key]
      setDraft(
        key,
        latest && latest !== draft ? { ...latest, version: stored.version, isRewritten: true } : undefined,
      )
    } finally {
      configChanged()
    }
  }

  const fault = read.fault ?? preview.fault
  return {
    edit,
    file,
    isDirty: draft !== undefined,
    preview: preview.result,
    fault,
    change,
    setField,
    applied,
    save,
  }
}

export interface Row {
  key: string
  scope: Scope
  path: string | null
  name: string
  description: string
  /** `new` is not saved yet, and `gone` has edits to a file that was deleted. */
  status: 'in-force' | 'shadowed' | 'unloaded' | 'new' | 'gone'
  problems: Problem[]
}
