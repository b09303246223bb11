import { defaultRangeExtractor, useVirtualizer, type Range } from '@tanstack/react-virtual'
import {
  useCallback,
  useEffect,
  useEffectEvent,
  type KeyboardEvent,
  type ReactNode,
  type RefObject,
} from 'react'
import type { AgentId } from '#shared/ids'
import { focusComposer } from '../composer/focus'
import { t } from '../language'
import { openAgent, selectAgent } from '../navigation/store'
import { chordOf } from '../ui/keys'
import { moveFor } from './keyboard'
import type { Row } from './layout'
import { setExpanded } from './store'
import { rowElementId, TreeRow } from './TreeRow'

const HEIGHTS: Record<Row['kind'], number> = { heading: 38, agent: 30 }

interface Props {
  scrollerRef: RefObject<HTMLDivElement | null>
  rows: readonly Row[]
  selectedId: AgentId | null
}

export function Tree({ scrollerRef, rows, selectedId }: Props): ReactNode {
  const selectedIndex = rows.findIndex(({ id }) => id === selectedId)
  const hasSelection = selectedIndex >= 0

  // eslint-disable-next-line react-hooks/incompatible-library -- the build does not use the React Compiler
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
    const move = moveFor(
      chordOf(event),
      rows.filter((row) => row.kind === 'agent'),
      selectedId,
    )
    if (!move || event.target !== event.currentTarget) return
    event.preventDefault()
    if (move.act === 'select') selectAgent(move.id)
    else if (move.act === 'open') {
      openAgent(move.id)
      focusComposer()
    } else setExpanded([move.id], move.act === 'expand')
  }

  return (
    <div
      ref={scrollerRef}
      className="tree"
      role="tree"
      aria-label={t('Sessions and their agents')}
      aria-activedescendant={selectedId && hasSelection ? rowElementId(selectedId) : undefined}
      tabIndex={0}
      onKeyDown={handleKey}
    >
      <div className="tree-rows" style={{ height: virtualizer.getTotalSize() }}>
        {virtualizer.getVirtualItems().map(({ index, start, size }) => {
          const row = rows[index]
          if (row?.kind === 'agent') {
            return (
              <TreeRow key={row.id} {...row} selected={row.id === selectedId} top={start} height={size} />
            )
          }
          // A tree may hold only items, and each of them already says its state.
          return (
            row && (
              <div
                key={row.id}
                className="tree-heading caption"
                style={{ top: start, height: size }}
                aria-hidden
              >
                {t(row.id)} <span className="numeric">{row.count}</span>
              </div>
            )
          )
        })}
      </div>
    </div>
  )
}
