import { Search } from 'lucide-react'
import { useEffect, useMemo, useRef, type KeyboardEvent, type ReactNode } from 'react'
import { BulkBar } from '../bulk/BulkBar'
import { t } from '../language'
import { useShortcut } from '../navigation/shortcuts'
import { selectAgent, useNavigation } from '../navigation/store'
import { isLive } from '../overview/queries'
import { useOverview } from '../overview/store'
import { useReviews } from '../review/store'
import { isSendKey } from '../ui/keys'
import { layOut } from './layout'
import { setFilter, useTreeView } from './store'
import { Tree } from './Tree'
import { useSelectionInSight } from './use-selection-in-sight'
import './tree.css'

export function TreePane(): ReactNode {
  const overview = useOverview()
  const view = useTreeView()
  const reviews = useReviews()
  const rows = useMemo(() => layOut(overview, view, reviews), [overview, view, reviews])
  const selectedId = useNavigation((navigation) => navigation.selectedId)
  const filterRef = useRef<HTMLInputElement>(null)
  const treeRef = useRef<HTMLDivElement>(null)
  const firstId = rows.find((row) => row.kind === 'agent')?.id

  const hasSelection = isLive(overview, selectedId)

  useSelectionInSight(selectedId)
  useShortcut('/', () => filterRef.current?.select())
  useEffect(() => {
    if (!hasSelection && firstId) selectAgent(firstId)
  }, [hasSelection, firstId])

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
