import { FileText, FolderX, Plus } from 'lucide-react'
import { useRef, useState, type ReactNode } from 'react'
import { FORM_KEYS, type DefinitionForm, type DefinitionList } from '#shared/customising'
import { useQuery } from '../../../data/use-query'
import { ConfigNotices } from '../project/ConfigNotices'
import { useProject } from '../project/project'
import { ProjectPicker } from '../project/ProjectPicker'
import { useConfigRevision } from '../project/revision'
import { t } from '../../../ui/language'
import { useShortcut } from '../../../ui/shortcuts'
import { Button } from '../../../ui/Button'
import { EmptyState, Loading } from '../../../ui/EmptyState'
import { SearchField } from '../../../ui/SearchField'
import { DefinitionEditor } from './DefinitionEditor'
import { RowList } from './RowList'
import { matching, rowsOf } from './rows'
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

  const filterRef = useRef<HTMLInputElement>(null)
  const listRef = useRef<HTMLElement>(null)
  useShortcut('/', () => filterRef.current?.select())

  const selectFirst = (): void => {
    const first = listRef.current?.querySelector<HTMLElement>('.definition-rows button')
    first?.focus()
    first?.click()
  }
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
      <aside ref={listRef} aria-label={t('Definitions')}>
        <header>
          <ProjectPicker project={cwd} />
          <Button icon={Plus} label={t('New definition')} disabled={!list} onClick={create}>
            {t('New')}
          </Button>
        </header>
        <SearchField
          ref={filterRef}
          label={t('Filter definitions')}
          placeholder={t('Filter definitions')}
          value={filter}
          onChange={setFilter}
          onLeave={() => filterRef.current?.blur()}
          onEnterList={selectFirst}
        />
        {list && <RowList rows={matching(rows, filter)} />}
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
        <Introduction cwd={cwd} list={list} />
      )}
    </div>
  )
}

function Introduction({ cwd, list }: { cwd: string; list: DefinitionList }): ReactNode {
  return (
    <div className="definitions-introduction">
      <EmptyState icon={FileText} title={t('Choose a definition')}>
        {t(
          'A definition gives an agent its prompt, tools and model. What you save here reaches running sessions at once.',
        )}
      </EmptyState>
      <ConfigNotices cwd={cwd} report={list} unfolded />
    </div>
  )
}
