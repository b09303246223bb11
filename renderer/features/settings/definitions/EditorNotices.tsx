import { FileWarning, Layers, Lock } from 'lucide-react'
import type { ReactNode } from 'react'
import { SCOPES } from '#shared/definitions'
import { t } from '../../../ui/language'
import { Banner } from '../../../ui/Banner'
import { Button } from '../../../ui/Button'
import { SCOPE_LABELS } from './labels'
import type { Row } from './rows'
import { select } from './store'
import type { Editor } from './use-edit'

interface Props {
  row: Row
  rows: Row[]
  editor: Editor
  isReadOnly: boolean
}

export function EditorNotices({ row, rows, editor, isReadOnly }: Props): ReactNode {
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
      {row.standing === 'gone' && (
        <Banner tone="warning" icon={FileWarning} title={t('The file was deleted after you opened it.')}>
          {t('Duplicate it to keep your edits.')}
        </Banner>
      )}
      <ChangedOnDisk editor={editor} />
      {rows
        .filter((other) => other !== row && other.name === name)
        .filter(({ standing }) => standing === 'in-force' || standing === 'shadowed')
        .map((other) => (
          <Namesake key={other.key} row={row} other={other} />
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

function Namesake({ row, other }: { row: Row; other: Row }): ReactNode {
  const rank = SCOPES.indexOf(other.scope) - SCOPES.indexOf(row.scope)
  const loses = rank < 0 || (rank === 0 && other.standing === 'in-force')
  const scope = SCOPE_LABELS[other.scope]
  const show = (): void => {
    select(other.key)
  }
  return (
    <Banner
      tone={loses ? 'warning' : 'info'}
      icon={Layers}
      title={
        loses
          ? t('Another definition of this name wins ({{scope}}).', { scope })
          : t('This shadows another definition of its name ({{scope}}).', { scope })
      }
      action={
        <Button small onClick={show}>
          {t('Show the other')}
        </Button>
      }
    />
  )
}
