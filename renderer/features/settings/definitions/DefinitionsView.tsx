import { CircleAlert, FileText, FolderX, Plus, TriangleAlert } from 'lucide-react'
import { useRef, useState, type ReactNode } from 'react'
import { FORM_KEYS, type DefinitionForm, type DefinitionList } from '#shared/customising'
import { SCOPES } from '#shared/definitions'
import { Button } from '../../../ui/Button'
import { EmptyState, Loading } from '../../../ui/EmptyState'
import { SearchField } from '../../../ui/Field'
import { rowsIn, stepThroughRows } from '../../../ui/keys'
import { t } from '../../../ui/language'
import { useShortcut } from '../../../ui/shortcuts'
import { useConfigRevision } from '../../../data/config'
import { useQuery } from '../../../data/use-query'
import { ConfigNotices } from '../../common/ConfigNotices'
import { ProjectPicker, useProject } from '../ProjectPicker'
import { DefinitionEditor } from './DefinitionEditor'
import { matching, rowsOf, SCOPE_LABELS } from './rows'
import { select, startDraft, useEditorState, type Row } from './store'

const EMPTY_FORM = Object.fromEntries(FORM_KEYS.map((key) => [key, ''])) as DefinitionForm

export function DefinitionsView(): ReactNode {
  const cwd = useProject()
  const answer = useQuery('definitions.list', { cwd }, useConfigRevision())
  const { result: list, fault } = answer.asked?.cwd === cwd ? answer : {}
  const { selectedKey, drafts } = useEditorState()
  const [filter, setFilter] = useState('')
  const rows = list ? rowsOf(list, drafts, cwd) : []
  const selected = rows.find(({ key }) => key === selectedKey)

  const filterRef = useRef<HTMLInputElement>(null)
  const listRef = useRef<HTMLElement>(null)
  useShortcut('/', () => filterRef.current?.select())

  const selectFirst = (): void => {
    const [first] = rowsIn(listRef.current)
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
      <aside className="pane" ref={listRef} aria-label={t('Definitions')}>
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
    <div className="definitions-introduction stack">
      <EmptyState icon={FileText} title={t('Choose a definition')}>
        {t(
          'A definition gives an agent its prompt, tools and model. What you save here reaches running sessions at once.',
        )}
      </EmptyState>
      <ConfigNotices cwd={cwd} report={list} unfolded />
    </div>
  )
}

const STATUS_LABELS: Partial<Record<Row['status'], string>> = {
  shadowed: t('Shadowed'),
  unloaded: t('Does not load'),
  gone: t('Deleted on disk'),
}

function RowList({ rows }: { rows: Row[] }): ReactNode {
  const { selectedKey, drafts } = useEditorState()
  if (rows.length === 0) return <p className="definition-rows muted">{t('No definition matches.')}</p>
  const tabStop = rows.find(({ key }) => key === selectedKey) ?? rows[0]

  return (
    <div className="definition-rows" onKeyDown={(event) => stepThroughRows(event)?.click()}>
      {SCOPES.map((scope) => {
        const own = rows.filter((row) => row.scope === scope)
        if (own.length === 0) return null
        return (
          <section key={scope} aria-label={SCOPE_LABELS[scope]}>
            <h2 className="caption">
              {SCOPE_LABELS[scope]} · {own.length}
            </h2>
            {own.map((row) => (
              <button
                key={row.key}
                type="button"
                className="list-row"
                aria-current={row.key === selectedKey}
                data-row
                data-status={row.status}
                tabIndex={row === tabStop ? 0 : -1}
                onClick={() => select(row.key)}
              >
                <span className="definition-row-title row">
                  <strong className="truncate">{row.name || t('Unnamed')}</strong>
                  {STATUS_LABELS[row.status] && <span className="badge">{STATUS_LABELS[row.status]}</span>}
                  {row.key in drafts && <span className="badge">{t('Unsaved')}</span>}
                  <ProblemCount row={row} />
                </span>
                <span className="truncate muted small">{row.description}</span>
              </button>
            ))}
          </section>
        )
      })}
    </div>
  )
}

function ProblemCount({ row: { problems } }: { row: Row }): ReactNode {
  if (problems.length === 0) return null
  const hasError = problems.some(({ severity }) => severity === 'error')
  const Icon = hasError ? CircleAlert : TriangleAlert
  const label = t('{{count}} faults', { count: problems.length, one: '1 fault' })
  return (
    <span
      className="fault-count toned push row"
      data-tone={hasError ? 'danger' : 'warning'}
      role="img"
      aria-label={label}
      title={label}
    >
      <Icon size={13} />
      {problems.length}
    </span>
  )
}
