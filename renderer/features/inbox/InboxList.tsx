import { useVirtualizer } from '@tanstack/react-virtual'
import { ChevronDown, ChevronRight } from 'lucide-react'
import { useEffect, useId, useMemo, type KeyboardEventHandler, type ReactNode, type RefObject } from 'react'
import { Age } from '../../ui/Age'
import { MachineBadge } from '../../ui/badges'
import { t } from '../../ui/language'
import { baseName } from '../../ui/paths'
import type { IndexedOverview } from '../../data/overview/overview'
import { useOverview } from '../../data/overview/store'
import { countAgents, distinctCalls, projectOf } from './cards/groups'
import { LOOKS } from './cards/Card'
import { placeOf, summaryOf, taskAndPlaceOf } from './cards/wording'
import type { Row } from './rows'
import type { InboxSelection } from './use-selection'

const ROW_HEIGHT = 52

interface Props {
  ref: RefObject<HTMLDivElement | null>
  selection: InboxSelection
  onKeyDown: KeyboardEventHandler
}

export function InboxList({ ref, selection, onKeyDown }: Props): ReactNode {
  const { rows, selected, turn, select, expand } = selection
  const selectedId = useId()
  // oxlint-disable-next-line react/incompatible-library -- nothing from it goes to a memoised child
  const virtualizer = useVirtualizer({
    count: rows.length,
    getScrollElement: () => ref.current,
    estimateSize: () => ROW_HEIGHT,
    overscan: 6,
  })
  const shown = virtualizer.getVirtualItems()
  const selectedIndex = selected?.index

  useEffect(() => {
    if (selectedIndex !== undefined) virtualizer.scrollToIndex(selectedIndex)
  }, [virtualizer, selectedIndex, turn])

  return (
    <div
      ref={ref}
      className="inbox-list"
      role="tree"
      aria-label={t('Open items')}
      aria-activedescendant={shown.some(({ index }) => index === selectedIndex) ? selectedId : undefined}
      tabIndex={0}
      onKeyDown={onKeyDown}
    >
      <div style={{ height: virtualizer.getTotalSize() }}>
        {shown.map(({ index, start, size }) => {
          const row = rows[index]
          if (!row) return null
          const isSelected = index === selectedIndex
          return (
            <div
              key={row.id}
              id={isSelected ? selectedId : undefined}
              className="inbox-row list-row"
              role="treeitem"
              aria-level={row.isMember ? 2 : 1}
              aria-selected={isSelected}
              aria-expanded={row.isExpanded}
              data-tone={LOOKS[row.items[0].type].tone}
              style={{ top: start, height: size }}
              onClick={() => {
                if (!isSelected) select(row)
              }}
            >
              <RowContent row={row} onToggle={() => expand(row, !row.isExpanded)} />
            </div>
          )
        })}
      </div>
    </div>
  )
}

function RowContent({ row, onToggle }: { row: Row; onToggle: () => void }): ReactNode {
  const [item] = row.items
  const first = useOverview((overview) => summaryOf(overview, item))
  const isMixed = useMemo(() => distinctCalls(row.items).length > 1, [row.items])
  const summary = isMixed ? t('{{first}} and the like', { first }) : first
  const origin = useOverview((overview) => originOf(overview, row))
  const project = useOverview((overview) => baseName(projectOf(overview, row.items)))
  const { icon: Icon } = LOOKS[item.type]
  return (
    <>
      <Icon size={15} className="toned" />
      <div className="inbox-summary row">
        <span className="truncate">{summary}</span>
        {row.isExpanded !== undefined && (
          <span className="badge icon-badge numeric" onClick={onToggle}>
            ×{row.items.length}
            {row.isExpanded ? <ChevronDown size={12} /> : <ChevronRight size={12} />}
          </span>
        )}
        <Age since={item.createdAt} className="muted small push" />
      </div>
      <div className="inbox-origin muted small">
        <span className="truncate">{origin}</span>
        <span className="truncate push">{project}</span>
        <MachineBadge name={item.machine} />
      </div>
    </>
  )
}

function originOf(overview: IndexedOverview, { items, isMember }: Row): string {
  const [{ agentId, sessionId }] = items
  const agents = countAgents(items)
  if (agents > 1) {
    const sessions = new Set(items.map((item) => item.sessionId)).size
    const where =
      sessions > 1 ? t('{{count}} sessions', { count: sessions }) : overview.sessions.get(sessionId)?.title
    return [t('{{count}} agents', { count: agents }), where].join(' · ')
  }
  return isMember ? taskAndPlaceOf(overview, agentId) : placeOf(overview, agentId)
}
