import { Search } from 'lucide-react'
import { useMemo, useRef, type KeyboardEvent, type ReactNode } from 'react'
import { BulkBar } from '../bulk/BulkBar'
import { t } from '../language'
import { useShortcut } from '../navigation/shortcuts'
import { selectAgent, useNavigation } from '../navigation/store'
import { useOverview } from '../overview/store'
import { useReviews } from '../review/store'
import { isSendKey } from '../ui/keys'
import { rowSelector } from './layout'
import { setFilter, useTreeView } from './store'
import { Tree } from './Tree'
import { useLiveSelection } from './use-live-selection'
import { useSelectionInSight } from './use-selection-in-sight'
import './tree.css'

export function TreePane(): ReactNode {
  const view = useTreeView()
  const reviews = useReviews()
  const rows = useOverview(useMemo(() => rowSelector(view, reviews), [view, reviews]))
  const selectedId = useNavigation((navigation) => navigation.selectedId)
  const filterRef = useRef<HTMLInputElement>(null)
  const treeRef = useRef<HTMLDivElement>(null)
  const firstId = rows.find((row) => row.kind === 'agent')?.id

  useSelectionInSight(selectedId)
  useLiveSelection(rows, selectedId)
  useShortcut('/', () => filterRef.current?.select())

  const handleFilterKey = (event: KeyboardEvent): void => {
    if (event.nativeEvent.isComposing) return
    // Out of the field, the window's shortcuts work again.
    if (event.key === 'Escape' && !view.filter) treeRef.current?.focus()
    if (event.key === 'Escape') setFilter('')
    if (firstId && (event.key === 'ArrowDown' || isSendKey(event))) {
      event.preventDefault()
      selectAgent(firstId)
      treeRef.current?.focus()
    }
  }

  return (
    <section className="tree-pane" aria-label={t('Sessions')}>
      <label className="tree-filter">
        <Search size={14} />
        <input
          ref={filterRef}
          type="search"
          aria-label={t('Filter')}
          placeholder={t('Filter by name, project or state')}
          spellCheck={false}
          value={view.filter}
          onChange={(event) => {
            setFilter(event.target.value)
          }}
          onKeyDown={handleFilterKey}
        />
        <kbd aria-hidden>/</kbd>
      </label>
      {rows.length > 0 ? (
        <Tree scrollerRef={treeRef} rows={rows} selectedId={selectedId} isCheckable />
      ) : (
        <p className="tree-empty muted" role="status">
          {view.filter.trim()
            ? t('Nothing matches “{{query}}”.', { query: view.filter.trim() })
            : t('Sessions and their agents appear here.')}
        </p>
      )}
      <BulkBar />
    </section>
  )
}
