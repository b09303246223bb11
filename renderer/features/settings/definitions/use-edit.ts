import { useState } from 'react'
import type { DefinitionFile, DefinitionPreview, FormKey } from '#shared/customising'
import { supervisor } from '../../../data/supervisor'
import { useQuery } from '../../../data/use-query'
import { configChanged, useConfigRevision } from '../project/revision'
import type { Row } from './rows'
import { select, setDraft, useEditing, type Edit } from './store'

export interface Editor {
  /** Undefined until the file is read. */
  edit: Edit | undefined
  file: DefinitionFile | undefined
  isDirty: boolean
  preview: DefinitionPreview | undefined
  fault: string | undefined
  change: (next: Edit) => void
  setField: (key: FormKey, value: string) => void
  /** The edit with its text and its form brought into line. */
  settled: () => Promise<Edit | undefined>
  save: () => Promise<void>
}

/** One definition's file, the draft on top of it, and what the supervisor makes of the two. */
export function useEdit(cwd: string, { key, path, name, scope, standing }: Row): Editor {
  const place = path === null ? { cwd, builtIn: name } : { cwd, path }
  const hasFile = standing !== 'new' && standing !== 'gone'
  const read = useQuery('definitions.read', hasFile ? place : null, useConfigRevision())
  // What a save answered stands in until the file has been read again.
  const [saved, setSaved] = useState<{ file: DefinitionFile; outdated: typeof read }>()
  const file = saved?.outdated === read ? saved.file : read.result
  const draft = useEditing(({ drafts }) => drafts[key])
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

  const settled = async (): Promise<Edit | undefined> => {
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
      const latest = useEditing.getState().drafts[key]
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
    settled,
    save,
  }
}
