import { defaultRangeExtractor, useVirtualizer, type Range } from '@tanstack/react-virtual'
import { ChevronRight } from 'lucide-react'
import {
  useCallback,
  useEffect,
  useEffectEvent,
  type KeyboardEvent,
  type MouseEvent,
  type ReactNode,
  type RefObject,
} from 'react'
import { DEFAULT_RUNTIME } from '#shared/capabilities'
import type { AgentId } from '#shared/ids'
import { ToolbarButton } from '../../../ui/Button'
import { chordOf, MODIFIER } from '../../../ui/keys'
import { t } from '../../../ui/language'
import { focusComposer, focusComposerForInputMethod, TREE_ID } from '../../../data/focus'
import { openAgent, selectAgent } from '../../../data/navigation'
import { sessionOf } from '../../../data/overview/queries'
import { useOverview } from '../../../data/overview/store'
import { openReview } from '../../../data/reviews'
import { TriesHeading } from '../../tries/TriesHeading'
import { checkAll, checkBetween, toggleRow, useChecked } from '../checked'
import { moveFor } from './keyboard'
import type { HeadingRow, Row } from './layout'
import { MoreSessions } from './MoreSessions'
import { setExpanded, toggleGroup } from './store'
import { rowElementId, TreeRow } from './TreeRow'

const HEIGHTS: Record<Row['kind'], number> = { heading: 38, tries: 30, agent: 30, more: 30 }

interface TreeProps {
  scrollerRef: RefObject<HTMLDivElement | null>
  rows: readonly Row[]
  selectedId: AgentId | null
  /** Its sessions can be checked for a bulk action. */
  isCheckable?: boolean
}

export function Tree({ scrollerRef, rows, selectedId, isCheckable = false }: TreeProps): ReactNode {
  const selectedIndex = rows.findIndex(({ id }) => id === selectedId)
  const hasSelection = selectedIndex >= 0
  const isChecking = useChecked((checked) => isCheckable && checked.size > 0)
  const hasOtherRuntimes = useOverview(({ sessions }) =>
    [...sessions.values()].some(({ runtime }) => runtime !== DEFAULT_RUNTIME),
  )

  // oxlint-disable-next-line react/incompatible-library -- the build does not use the React Compiler
  const virtualizer = useVirtualizer({
    count: rows.length,
    getScrollElement: () => scrollerRef.current,
    getItemKey: useCallback((index: number) => rows[index]?.id ?? index, [rows]),
    estimateSize: (index) => HEIGHTS[rows[index]?.kind ?? 'agent'],
    // The selected row stays in the page when scrolled away, since it holds the tree's focus.
    rangeExtractor: useCallback(
      (range: Range) =>
        [...new Set([...defaultRangeExtractor(range), Math.max(selectedIndex, 0)])].sort((a, b) => a - b),
      [selectedIndex],
    ),
    overscan: 8,
    paddingEnd: 12,
    scrollPaddingStart: HEIGHTS.heading,
    scrollPaddingEnd: 12,
  })

  const scrollToSelection = useEffectEvent(() => {
    virtualizer.scrollToIndex(selectedIndex)
  })
  useEffect(() => {
    if (hasSelection) scrollToSelection()
  }, [selectedId, hasSelection])

  useEffect(() => {
    if (document.activeElement === document.body) scrollerRef.current?.focus({ focusVisible: false })
  }, [scrollerRef])

  const handleKey = (event: KeyboardEvent): void => {
    if (event.target !== event.currentTarget) return
    const chord = chordOf(event)
    if (isCheckable && chord === `${MODIFIER.chord}+a`) {
      event.preventDefault()
      checkAll(rows)
    }
    if (event.shiftKey && (chord === 'arrowleft' || chord === 'arrowright')) {
      event.preventDefault()
      expandSessions(rows, selectedId, chord === 'arrowright')
      return
    }
    const move = moveFor(
      chord,
      rows.filter((row) => row.kind === 'agent'),
      selectedId,
    )
    if (!move) return
    event.preventDefault()
    switch (move.act) {
      case 'select':
        if (isCheckable && event.shiftKey) checkBetween(rows, selectedId, move.id)
        selectAgent(move.id)
        break
      case 'check':
        if (isCheckable) toggleRow(move.id)
        break
      case 'open':
        openAgent(move.id)
        focusComposer()
        break
      case 'review': {
        const session = sessionOf(useOverview.getState(), move.id)
        if (session?.capabilities.review) openReview(session.id, move.id)
        break
      }
      default:
        setExpanded([move.id], move.act === 'expand')
    }
  }

  // One handler for all rows, since a range depends on the others and a row should not render when they change.
  const handleClick = ({ target, shiftKey, ctrlKey, metaKey }: MouseEvent): void => {
    if (!(target instanceof Element)) return
    const elementId = target.closest('[role=treeitem]')?.id
    const row = rows.find((each) => each.kind === 'agent' && rowElementId(each.id) === elementId)
    if (row?.kind !== 'agent') return
    const checks = isCheckable && (shiftKey || ctrlKey || metaKey || target.closest('.tree-check'))
    if (!checks) {
      openAgent(row.id)
      focusComposerForInputMethod()
      return
    }
    if (shiftKey) checkBetween(rows, selectedId, row.id)
    else toggleRow(row.id)
    selectAgent(row.id)
  }

  return (
    <div
      ref={scrollerRef}
      id={TREE_ID}
      className="tree"
      role="tree"
      aria-label={t('Sessions and their agents')}
      aria-activedescendant={selectedId && hasSelection ? rowElementId(selectedId) : undefined}
      tabIndex={0}
      data-checking={isChecking ? '' : undefined}
      onKeyDown={handleKey}
      onClick={handleClick}
    >
      <div className="tree-rows" style={{ height: virtualizer.getTotalSize() }}>
        {virtualizer.getVirtualItems().map(({ index, start, size }) => {
          const row = rows[index]
          if (row?.kind === 'agent') {
            return (
              <TreeRow
                key={row.id}
                {...row}
                selected={row.id === selectedId}
                isChecking={isChecking}
                namesRuntime={hasOtherRuntimes}
                top={start}
                height={size}
              />
            )
          }
          if (row?.kind === 'tries') return <TriesHeading key={row.id} {...row} top={start} height={size} />
          if (row?.kind === 'more') {
            // A page would push a selection below it out of sight.
            return (
              <MoreSessions key={row.id} {...row} top={start} height={size} isEager={selectedIndex < index} />
            )
          }
          const checkGroup = (): void => {
            if (row) checkAll(rows, row.id)
            scrollerRef.current?.focus()
          }
          return (
            row && <GroupHeading key={row.id} {...row} top={start} height={size} onCheckAll={checkGroup} />
          )
        })}
      </div>
    </div>
  )
}

/** Collapsing hides subagents, so the selection goes up to its session. */
function expandSessions(rows: readonly Row[], selectedId: AgentId | null, isExpanded: boolean): void {
  const leadId = sessionOf(useOverview.getState(), selectedId)?.leadId
  if (leadId && !isExpanded) selectAgent(leadId)
  setExpanded(
    rows.flatMap((row) => (row.kind === 'agent' && row.level === 1 ? row.id : [])),
    isExpanded,
  )
}

interface GroupHeadingProps extends HeadingRow {
  top: number
  height: number
  onCheckAll: () => void
}

/**
 * Hidden from assistive technology, since an ARIA tree may hold only items. Each row states its status, and
 * the filter matches group names.
 */
function GroupHeading({ id, count, isFolded, top, height, onCheckAll }: GroupHeadingProps): ReactNode {
  return (
    <div
      className="tree-heading caption"
      style={{ top, height }}
      data-folded={isFolded ? '' : undefined}
      aria-hidden
    >
      <div className="tree-heading-toggle row" onClick={() => toggleGroup(id)}>
        {t(id)} <span className="numeric">{count}</span>
        <ChevronRight size={12} />
      </div>
      {!isFolded && (
        <ToolbarButton tabIndex={-1} onClick={onCheckAll}>
          {t('Select all')}
        </ToolbarButton>
      )}
    </div>
  )
}
