import { useEffect, useRef, type ReactNode } from 'react'
import type { ArchiveFilter } from '#shared/archive'
import { SearchField } from '../../ui/Field'
import { useNow } from '../../ui/hooks'
import { isPopupOpen, rowsIn } from '../../ui/keys'
import { t } from '../../ui/language'
import { useShortcut } from '../../ui/shortcuts'
import { leaveVisit, useNavigation } from '../../data/navigation'
import { Unanswered } from '../machines/notices'
import { BulkBar } from '../sessions/BulkBar'
import { FilterBar } from './FilterBar'
import { toArchiveFilter } from './filters'
import { Hits } from './Hits'
import { ImportButton, WatchSwitch } from './import/controls'
import { SessionList } from './SessionList'
import { setQuery, useArchiveView, useSearch, type Search } from './store'
import { VisitedSession } from './VisitedSession'

/** The list stays mounted under an open session, so it keeps its scroll position. */
export function ArchiveView(): ReactNode {
  const { query, filters } = useArchiveView()
  const visit = useNavigation((navigation) => navigation.visit)
  const filter = toArchiveFilter(filters, useNow(60_000))
  const search = useSearch(query, filter)
  return (
    <div className="archive-view">
      <ArchiveBrowser filter={filter} search={search} isCovered={visit !== null} />
      {visit && <VisitedSession {...visit} search={search} />}
    </div>
  )
}

interface Props {
  filter: ArchiveFilter
  search: Search | undefined
  isCovered: boolean
}

/** Every session, or what a search finds in them. */
function ArchiveBrowser({ filter, search, isCovered }: Props): ReactNode {
  const query = useArchiveView((view) => view.query)
  const ref = useRef<HTMLElement>(null)
  const fieldRef = useRef<HTMLInputElement>(null)
  const lastFocused = useRef<HTMLElement>(null)

  useEffect(() => {
    if (isCovered || isPopupOpen()) return
    const target = lastFocused.current?.isConnected ? lastFocused.current : fieldRef.current
    target?.focus({ preventScroll: true })
  }, [isCovered])

  useShortcut('/', () => {
    lastFocused.current = null
    leaveVisit()
    fieldRef.current?.select()
  })

  const goToFirst = (how: 'arrow' | 'enter'): void => {
    const [first] = rowsIn(ref.current)
    if (how === 'arrow') first?.focus()
    else if (search?.query === query.trim()) first?.click()
  }

  return (
    <section
      ref={ref}
      className="catalogue pane"
      aria-label={t('Archive')}
      inert={isCovered}
      onFocus={({ target }) => {
        lastFocused.current = target
      }}
    >
      <header>
        <SearchField
          ref={fieldRef}
          label={t('Search every transcript')}
          placeholder={t('Search every title, prompt, reply, tool call and result')}
          value={query}
          onChange={setQuery}
          onLeave={() => fieldRef.current?.blur()}
          onEnterList={goToFirst}
        />
        <div className="catalogue-tools row">
          <WatchSwitch />
          <ImportButton small>{t('Import')}</ImportButton>
        </div>
      </header>
      <FilterBar />
      <Unanswered names={search?.unanswered} />
      {search ? <Hits search={search} /> : <SessionList filter={filter} />}
      {!search && !isCovered && <BulkBar />}
    </section>
  )
}
