import { Search as SearchIcon } from 'lucide-react'
import { useEffect, useRef, type KeyboardEvent, type ReactNode } from 'react'
import type { ArchiveFilter } from '#shared/archive'
import { BulkBar } from '../bulk/BulkBar'
import { ImportButton } from '../claude-code/ImportButton'
import { WatchSwitch } from '../claude-code/WatchSwitch'
import { t } from '../language'
import { useShortcut } from '../navigation/shortcuts'
import { leaveVisit } from '../navigation/store'
import { isSendKey } from '../ui/keys'
import { FilterBar } from './FilterBar'
import { Hits } from './Hits'
import { rowsIn } from './row-keys'
import { SessionList } from './SessionList'
import { setQuery, useArchiveView } from './store'
import type { Search } from './use-search'

interface Props {
  filter: ArchiveFilter
  search: Search | undefined
  isCovered: boolean
}

/** Every session, or what a search finds in them. */
export function Catalogue({ filter, search, isCovered }: Props): ReactNode {
  const query = useArchiveView((view) => view.query)
  const ref = useRef<HTMLElement>(null)
  const fieldRef = useRef<HTMLInputElement>(null)
  const lastFocused = useRef<HTMLElement>(null)

  useEffect(() => {
    if (isCovered || document.querySelector('dialog[open]')) return
    const target = lastFocused.current?.isConnected ? lastFocused.current : fieldRef.current
    target?.focus({ preventScroll: true })
  }, [isCovered])

  useShortcut('/', () => {
    lastFocused.current = null
    leaveVisit()
    fieldRef.current?.select()
  })

  const handleKey = (event: KeyboardEvent<HTMLElement>): void => {
    const [first] = rowsIn(ref.current)
    if (event.nativeEvent.isComposing) return
    // Out of the field, the window's shortcuts work again.
    if (event.key === 'Escape' && !query) event.currentTarget.blur()
    if (event.key === 'Escape') setQuery('')
    if (event.key === 'ArrowDown') {
      event.preventDefault()
      first?.focus()
    }
    if (isSendKey(event) && search?.query === query.trim()) first?.click()
  }

  return (
    <section
      ref={ref}
      className="catalogue"
      aria-label={t('Archive')}
      inert={isCovered}
      onFocus={({ target }) => {
        lastFocused.current = target
      }}
    >
      <header>
        <label className="tree-filter">
          <SearchIcon size={14} />
          <input
            ref={fieldRef}
            type="search"
            aria-label={t('Search every transcript')}
            placeholder={t('Search every prompt, reply, tool call and result')}
            spellCheck={false}
            value={query}
            onChange={(event) => {
              setQuery(event.target.value)
            }}
            onKeyDown={handleKey}
          />
          <kbd aria-hidden>/</kbd>
        </label>
        <div className="catalogue-tools">
          <WatchSwitch />
          <ImportButton small>{t('Import')}</ImportButton>
        </div>
      </header>
      <FilterBar />
      {search ? <Hits search={search} /> : <SessionList filter={filter} />}
      {!search && !isCovered && <BulkBar />}
    </section>
  )
}
