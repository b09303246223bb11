import { ArrowLeft, Copy, Trash2 } from 'lucide-react'
import { useState, type ReactNode } from 'react'
import type { DefinitionList, EditableScope } from '#shared/customising'
import { supervisor } from '../../../data/supervisor'
import { configChanged } from '../project/revision'
import { OpenFolder } from '../folders/OpenFolder'
import { rich, t } from '../../../ui/language'
import { useOverview } from '../../../data/overview/store'
import { ActionButton } from '../../../ui/ActionButton'
import { Button } from '../../../ui/Button'
import { ConfirmDialog } from '../../../ui/ConfirmDialog'
import { dirName, shortPath } from '../../../ui/paths'
import { Select } from '../../../ui/Select'
import { SCOPE_LABELS } from './labels'
import type { Row } from './rows'
import { select, setDraft, startDraft, useEditing } from './store'
import type { Editor } from './use-edit'

interface Props {
  cwd: string
  row: Row
  list: DefinitionList
  editor: Editor
  isReadOnly: boolean
}

export function EditorHeader({ cwd, row, list, editor, isReadOnly }: Props): ReactNode {
  const home = useOverview(({ app }) => app.home)
  const [isDeleting, setIsDeleting] = useState(false)
  const { path, key } = row
  const version = editor.file?.version
  const short = (full: string): string => shortPath(full, cwd === home ? '' : cwd, home)
  const places = (['project', 'user'] as const).flatMap((value) => {
    const folder = list.folders[value]
    return folder ? [{ value, label: `${SCOPE_LABELS[value]} · ${short(folder)}` }] : []
  })

  const duplicate = async (): Promise<void> => {
    const edit = await editor.settled()
    if (!edit) return
    const scope = row.scope !== 'user' && list.folders.project ? 'project' : 'user'
    // A plugin's name is no part of its agent's own.
    const name = `${row.name.split(':').at(-1) ?? ''}-copy`
    startDraft({ ...edit, cwd, scope, changes: edit.form && row.standing !== 'gone' ? { name } : {} })
  }
  const moveTo = (scope: EditableScope): void => {
    const draft = useEditing.getState().drafts[key]
    setDraft(key, draft && { ...draft, cwd, scope })
  }

  return (
    <header>
      <Button
        variant="quiet"
        small
        icon={ArrowLeft}
        label={t('Back to the list')}
        onClick={() => {
          select(null)
        }}
      />
      <h2 className="truncate">{row.name || t('Unnamed')}</h2>
      {row.standing === 'new' ? (
        <Select
          aria-label={t('Save in')}
          value={row.scope === 'project' ? 'project' : 'user'}
          choices={places}
          onChange={moveTo}
        />
      ) : (
        <>
          <span className="badge">{SCOPE_LABELS[row.scope]}</span>
          {path && (
            <code className="truncate muted" title={path}>
              {short(path)}
            </code>
          )}
          <span className="push" />
          {path && <OpenFolder path={dirName(path)} />}
          <ActionButton small icon={Copy} action={duplicate}>
            {t('Duplicate')}
          </ActionButton>
          {!isReadOnly && version && (
            <Button
              small
              icon={Trash2}
              onClick={() => {
                setIsDeleting(true)
              }}
            >
              {t('Delete')}
            </Button>
          )}
        </>
      )}
      {isDeleting && path && version && (
        <ConfirmDialog
          title={t('Delete {{name}}?', { name: row.name })}
          confirmation={t('Delete the file')}
          action={async () => {
            await supervisor.call('definitions.delete', { cwd, path, version }).finally(configChanged)
            setDraft(key, undefined)
            select(null)
          }}
          onClose={() => {
            setIsDeleting(false)
          }}
        >
          <p>
            {rich('{{path}} is deleted for good. Agents that already run as it carry on.', {
              path: <code>{short(path)}</code>,
            })}
          </p>
        </ConfirmDialog>
      )}
    </header>
  )
}
