import { useState, type ReactNode } from 'react'
import type { DefinitionList, DefinitionPreview, FormKey } from '#shared/customising'
import { Button } from '../../../ui/Button'
import { ErrorText } from '../../../ui/Field'
import { useAction } from '../../../ui/hooks'
import { MODIFIER } from '../../../ui/keys'
import { sayError, t } from '../../../ui/language'
import { useShortcut } from '../../../ui/shortcuts'
import { Tabs } from '../../../ui/Tabs'
import { ConfigNotices, ProblemList } from '../../common/ConfigNotices'
import { DefinitionFields } from './DefinitionFields'
import { EditorHeader, EditorNotices } from './EditorHeader'
import { setDraft, useEdit, type Editor, type Row } from './store'

const MODES = ['form', 'source'] as const
type Mode = (typeof MODES)[number]
const MODE_LABELS: Record<Mode, string> = { form: t('Form'), source: t('Source text') }

interface DefinitionEditorProps {
  cwd: string
  row: Row
  rows: Row[]
  list: DefinitionList
}

export function DefinitionEditor({ cwd, row, rows, list }: DefinitionEditorProps): ReactNode {
  const editor = useEdit(cwd, row)
  const { edit, isDirty, preview } = editor
  const [wanted, setWanted] = useState<Mode>('form')
  const { run, pending, error } = useAction()
  const form = wanted === 'form' && edit?.form ? { ...edit.form, ...edit.changes } : undefined
  const isReadOnly = row.status !== 'new' && edit?.version === null
  const problems = problemsToShow(row, editor)
  const listed = form ? problems.filter(({ key }) => !key) : problems

  const switchTo = (mode: Mode): void => {
    run(async () => {
      const next = isDirty ? await editor.applied() : undefined
      if (next) editor.change(next)
      setWanted(mode)
    })
  }
  const save = (): void => run(editor.save)
  useShortcut(`${MODIFIER.chord}+s`, save)

  return (
    <section className="definition-editor pane" aria-label={t('Editor')}>
      <EditorHeader cwd={cwd} row={row} list={list} editor={editor} isReadOnly={isReadOnly} />
      <Tabs
        tabs={MODES}
        labels={MODE_LABELS}
        current={form || !edit ? 'form' : 'source'}
        panelClassName="definition-body pane"
        onChange={switchTo}
      >
        <EditorNotices row={row} rows={rows} editor={editor} isReadOnly={isReadOnly} />
        {row.scope === 'project' && <ConfigNotices cwd={cwd} report={{ ...list, problems: [] }} />}
        {form && <ProblemList problems={listed} />}
        {form && (
          <DefinitionFields
            form={form}
            problems={problems}
            otherKeys={preview?.otherKeys ?? []}
            isReadOnly={isReadOnly}
            isNew={row.status === 'new'}
            onChange={editor.setField}
          />
        )}
        {edit && !form && (
          <>
            <SourceField
              text={edit.text}
              isReadOnly={isReadOnly}
              faultyLines={listed.flatMap(({ line }) => line ?? [])}
              onChange={(text) => {
                setWanted('source')
                editor.change({ ...edit, text, form: null, changes: {}, isRewritten: true })
              }}
            />
            <ProblemList problems={listed} />
          </>
        )}
      </Tabs>
      <footer className="actions">
        <ErrorText>{sayError(error) || editor.fault}</ErrorText>
        {edit && !isReadOnly && (
          <>
            <span className="muted push" role="status">
              {isDirty ? t('Unsaved') : t('Saved')}
            </span>
            <Button disabled={!isDirty} onClick={() => run(() => setDraft(row.key, undefined))}>
              {t('Discard edits')}
            </Button>
            <Button
              variant="primary"
              disabled={!isDirty || row.status === 'gone'}
              pending={pending}
              onClick={save}
            >
              {t('Save')}
            </Button>
          </>
        )}
      </footer>
    </section>
  )
}

function problemsToShow(row: Row, { edit, isDirty, preview }: Editor): DefinitionPreview['problems'] {
  // A saved file has also been checked against the others, for its skills and its handoffs.
  if (!isDirty) return row.problems
  // A field that the user has yet to reach has not been got wrong.
  const isUntouched = (key: FormKey): boolean => edit?.text === '' && !(key in edit.changes)
  return (preview?.problems ?? []).filter(({ key }) => !key || !isUntouched(key))
}

interface SourceFieldProps {
  text: string
  isReadOnly: boolean
  faultyLines: number[]
  onChange: (text: string) => void
}

/** Edits the whole file. A hidden copy of each line gives the field its height and its line numbers. */
function SourceField({ text, isReadOnly, faultyLines, onChange }: SourceFieldProps): ReactNode {
  return (
    <div className="source-field input mono">
      <div>
        <ol aria-hidden>
          {text.split('\n').map((line, index) => (
            <li key={index} data-faulty={faultyLines.includes(index + 1) ? '' : undefined}>
              {line || ' '}
            </li>
          ))}
        </ol>
        <textarea
          aria-label={t('The definition’s file')}
          spellCheck={false}
          readOnly={isReadOnly}
          value={text}
          onChange={(event) => onChange(event.target.value)}
        />
      </div>
    </div>
  )
}
