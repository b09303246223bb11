import { FileText, FolderX, Plus, Search } from 'lucide-react'
import { useState, type ReactNode } from 'react'
import { FORM_KEYS, type DefinitionForm, type DefinitionList } from '#shared/customising'
import { useQuery } from '../connection/use-query'
import { ConfigNotices } from '../folder-config/ConfigNotices'
import { useProject } from '../folder-config/project'
import { ProjectPicker } from '../folder-config/ProjectPicker'
import { useConfigRevision } from '../folder-config/revision'
import { t } from '../language'
import { Button } from '../ui/Button'
import { EmptyState, Loading } from '../ui/EmptyState'
import { DefinitionEditor } from './DefinitionEditor'
import { RowList } from './RowList'
import { matches, rowsOf } from './rows'
import { startDraft, useEditing } from './store'
import './definitions.css'

const EMPTY_FORM = Object.fromEntries(FORM_KEYS.map((key) => [key, ''])) as DefinitionForm

export function DefinitionsView(): ReactNode {
  const cwd = useProject()
  const answer = useQuery('definitions.list', { cwd }, useConfigRevision())
  const { result: list, fault } = answer.asked?.cwd === cwd ? answer : {}
  const { selectedKey, drafts } = useEditing()
  const [filter, setFilter] = useState('')
  const rows = list ? rowsOf(list, drafts, cwd) : []
  const selected = rows.find(({ key }) => key === selectedKey)

  const create = (): void => {
    setFilter('')
    startDraft({
      cwd,
      scope: list?.folders.project ? 'project' : 'user',
      text: '',
      form: EMPTY_FORM,
      changes: {},
    })
  }

  return (
    <div className="definitions" data-pane={selected ? 'editor' : 'list'}>
      <aside aria-label={t('Definitions')}>
        <header>
          <ProjectPicker project={cwd} />
        </header>
        <div className="definition-filter">
          <Search size={14} />
          <input
            type="search"
            aria-label={t('Filter definitions')}
            placeholder={t('Filter definitions')}
            value={filter}
            onChange={(event) => {
              setFilter(event.target.value)
            }}
          />
          <Button small icon={Plus} disabled={!list} onClick={create}>
            {t('New definition')}
          </Button>
        </div>
        {list && <RowList rows={rows.filter((row) => matches(row, filter))} />}
      </aside>
      {fault ? (
        <EmptyState icon={FolderX} title={t('The definitions cannot be read')}>
          {fault}
        </EmptyState>
      ) : !list ? (
        <Loading>{t('Reading definitions…')}</Loading>
      ) : selected ? (
        <DefinitionEditor key={selected.key} cwd={cwd} row={selected} rows={rows} list={list} />
      ) : (
        <Introduction list={list} />
      )}
    </div>
  )
}

function Introduction({ list }: { list: DefinitionList }): ReactNode {
  return (
    <div className="definitions-introduction">
      <EmptyState icon={FileText} title={t('Choose a definition')}>
        {t(
          'A definition gives an agent its prompt, tools and model. What you save here reaches running sessions at once.',
        )}
      </EmptyState>
      <ConfigNotices report={list} unfolded />
    </div>
  )
}
