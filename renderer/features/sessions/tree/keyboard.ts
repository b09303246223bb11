import type { AgentId } from '#shared/ids'
import type { AgentRow } from './layout'

const PAGE_ROWS = 15

interface TreeMove {
  act: 'select' | 'expand' | 'collapse' | 'open' | 'check' | 'review'
  id: AgentId
}

/** What a key does in the tree, as in the ARIA tree pattern. */
export function moveFor(
  chord: string,
  rows: readonly AgentRow[],
  selectedId: AgentId | null,
): TreeMove | undefined {
  const index = rows.findIndex(({ id }) => id === selectedId)
  const row = rows[index]
  const select = (wanted: number): TreeMove | undefined => {
    const target = rows[Math.max(0, Math.min(wanted, rows.length - 1))]
    return target && { act: 'select', id: target.id }
  }

  switch (chord) {
    case 'arrowdown':
      return select(index + 1)
    case 'arrowup':
      return select(index - 1)
    case 'pagedown':
      return select(index + PAGE_ROWS)
    case 'pageup':
      return select(index - PAGE_ROWS)
    case 'home':
      return select(0)
    case 'end':
      return select(rows.length - 1)
    case 'arrowright':
      if (row?.expanded === undefined) return undefined
      return row.expanded ? select(index + 1) : { act: 'expand', id: row.id }
    case 'arrowleft':
      if (row?.expanded) return { act: 'collapse', id: row.id }
      return row?.parentId ? { act: 'select', id: row.parentId } : undefined
    case 'enter':
      return row && { act: 'open', id: row.id }
    case 'alt+x':
    case ' ':
      return row && { act: 'check', id: row.id }
    case 'alt+v':
      return row && { act: 'review', id: row.id }
    default:
      return undefined
  }
}
