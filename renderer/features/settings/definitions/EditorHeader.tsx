import { ArrowLeft, Copy, FileWarning, Layers, Lock, Trash2 } from 'lucide-react'
import { useState, type ReactNode } from 'react'
import type { DefinitionList, EditableScope } from '#shared/customising'
import { SCOPES } from '#shared/definitions'
import { Banner } from '../../../ui/Banner'
import { ActionButton, Button, ToolbarButton } from '../../../ui/Button'
import { ConfirmDialog } from '../../../ui/Dialog'
import { rich, t } from '../../../ui/language'
import { dirName, shortPath } from '../../../ui/paths'
import { Select } from '../../../ui/Select'
import { configChanged } from '../../../data/config'
import { useHome } from '../../../data/machines'
import { supervisor } from '../../../data/supervisor'
import { OpenFolder } from '../../common/OpenFolder'
import { SCOPE_LABELS } from './rows'
import { select, setDraft, startDraft, useEditorState, type Editor, type Row } from './store'

interface EditorHeaderProps {
  cwd: string
  row: Row
  list: DefinitionList
  editor: Editor
  isReadOnly: boolean
}

export function EditorHeader({ cwd, row, list, editor, isReadOnly }: EditorHeaderProps): ReactNode {
  const home = useHome()
  const [isDeleting, setIsDeleting] = useState(false)
  const { path, key } = row
  const version = editor.file?.version
  const short = (full: string): string => shortPath(full, cwd === home ? '' : cwd, home)
  const places = (['project', 'user'] as const).flatMap((value) => {
    const folder = list.folders[value]
    return folder ? [{ value, label: `${SCOPE_LABELS[value]} · ${short(folder)}` }] : []
  })

  const duplicate = async (): Promise<void> => {
    const edit = await editor.applied()
    if (!edit) return
    const scope = row.scope !== 'user' && list.folders.project ? 'project' : 'user'
    // Drops the "plugin:" prefix.
    const name = `${row.name.split(':').at(-1) ?? ''}-copy`
    startDraft({ ...edit, cwd, scope, changes: edit.form && row.status !== 'gone' ? { name } : {} })
  }
  const moveTo = (scope: EditableScope): void => {
    const draft = useEditorState.getState().drafts[key]
    setDraft(key, draft && { ...draft, cwd, scope })
  }

  return (
    <header className="row">
      <ToolbarButton icon={ArrowLeft} label={t('Back to the list')} onClick={() => select(null)} />
      <h2 className="truncate">{row.name || t('Unnamed')}</h2>
      {row.status === 'new' ? (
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
            <Button small icon={Trash2} onClick={() => setIsDeleting(true)}>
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
          onClose={() => setIsDeleting(false)}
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

interface EditorNoticesProps {
  row: Row
  rows: Row[]
  editor: Editor
  isReadOnly: boolean
}

export function EditorNotices({ row, rows, editor, isReadOnly }: EditorNoticesProps): ReactNode {
  const name = editor.isDirty ? editor.preview?.name : row.name
  return (
    <>
      {isReadOnly && (
        <Banner tone="info" icon={Lock} title={t('This definition is read-only.')}>
          {row.scope === 'project' || row.scope === 'user'
            ? t('Its file is a link that leads out of the agents folder.')
            : t('Duplicate it to make one of your own.')}
        </Banner>
      )}
      {row.status === 'gone' && (
        <Banner tone="warning" icon={FileWarning} title={t('The file was deleted after you opened it.')}>
          {t('Duplicate it to keep your edits.')}
        </Banner>
      )}
      <ChangedOnDisk editor={editor} />
      {rows
        .filter((other) => other !== row && other.name === name)
        .filter(({ status }) => status === 'in-force' || status === 'shadowed')
        .map((other) => (
          <NameConflict key={other.key} row={row} other={other} />
        ))}
    </>
  )
}

function ChangedOnDisk({ editor: { edit, file, change } }: { editor: Editor }): ReactNode {
  if (!edit || !file || edit.version === file.version) return null
  const canCarryOver = !edit.isRewritten && file.form !== null
  const carryOver = (): void => {
    change({ ...file, changes: edit.changes })
  }
  return (
    <Banner
      tone="warning"
      icon={FileWarning}
      title={t('The file changed on disk after you opened it.')}
      action={canCarryOver && <Button onClick={carryOver}>{t('Reload and keep my edits')}</Button>}
    >
      {!canCarryOver && t('Duplicate it to keep your edits.')}
    </Banner>
  )
}

function NameConflict({ row, other }: { row: Row; other: Row }): ReactNode {
  const rank = SCOPES.indexOf(other.scope) - SCOPES.indexOf(row.scope)
  const loses = rank < 0 || (rank === 0 && other.status === 'in-force')
  const scope = SCOPE_LABELS[other.scope]

  return (
    <Banner
      tone={loses ? 'warning' : 'info'}
      icon={Layers}
      title={
        loses
          ? t('Another definition of this name wins ({{scope}}).', { scope })
          : t('This shadows another definition of its name ({{scope}}).', { scope })
      }
      action={<Button onClick={() => select(other.key)}>{t('Show the other')}</Button>}
    />
  )
}
