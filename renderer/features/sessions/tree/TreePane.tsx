import { useMemo, useRef, type ReactNode } from 'react'
import { flushSync } from 'react-dom'
import { SearchField } from '../../../ui/Field'
import { t } from '../../../ui/language'
import { useShortcut } from '../../../ui/shortcuts'
import { selectAgent, showTree, useNavigation } from '../../../data/navigation'
import { useLoadingSince } from '../../../data/overview/pages'
import { sessionOf } from '../../../data/overview/queries'
import { useOverview } from '../../../data/overview/store'
import { useReviews } from '../../../data/reviews'
import { AbsenceSummary } from '../AbsenceSummary'
import { BulkBar } from '../BulkBar'
import { firstMatch, rowSelector } from './layout'
import { setFilter, useLiveSelection, useRevealSelection, useTreeView } from './store'
import { Tree } from './Tree'

export function TreePane(): ReactNode {
  const view = useTreeView()
  const reviews = useReviews()
  const selectedId = useNavigation((navigation) => navigation.selectedId)
  const keptId = useOverview((overview) =>
    view.foldedGroups.size > 0 ? sessionOf(overview, selectedId)?.id : undefined,
  )
  const rows = useOverview(useMemo(() => rowSelector(view, reviews, keptId), [view, reviews, keptId]))
  const filterRef = useRef<HTMLInputElement>(null)
  const treeRef = useRef<HTMLDivElement>(null)

  useLoadingSince(view.filter.trim() ? 0 : null)
  useRevealSelection(selectedId)
  useLiveSelection(rows, selectedId)
  useShortcut('alt+f', () => {
    flushSync(showTree)
    filterRef.current?.select()
  })

  const focusTree = (): void => treeRef.current?.focus()
  const selectFirst = (): void => {
    const id = firstMatch(useOverview.getState(), rows, view.filter, reviews)
    if (id) selectAgent(id)
    focusTree()
  }

  return (
    <section className="tree-pane pane" aria-label={t('Sessions')}>
      <SearchField
        ref={filterRef}
        label={t('Filter')}
        shortcut="alt+f"
        placeholder={t('Filter by name, project or state')}
        value={view.filter}
        onChange={setFilter}
        onLeave={focusTree}
        onEnterList={selectFirst}
      />
      {rows.length > 0 ? (
        <Tree scrollerRef={treeRef} rows={rows} selectedId={selectedId} isCheckable />
      ) : (
        <p className="tree-empty muted" role="status">
          {view.filter.trim()
            ? t('Nothing matches “{{query}}”.', { query: view.filter.trim() })
            : t('Sessions and their agents appear here.')}
        </p>
      )}
      <AbsenceSummary />
      <BulkBar />
    </section>
  )
}
