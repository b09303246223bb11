import type { ItemId } from '#shared/ids'
import type { Item } from '#shared/inbox'
import type { Items } from './cards/groups'

/** A line of the list: an item alone, a group, or a member of an expanded group. */
export interface Row {
  /** An item alone has the id of the group that it would start, so its row outlasts a second one's arrival. */
  id: string
  groupId: string
  items: Items
  isMember: boolean
  /** Undefined unless it is a group. */
  isExpanded?: boolean
}

export function rowsOf(groups: ReadonlyMap<string, Items>, expanded: ReadonlySet<string>): Row[] {
  return [...groups].flatMap(([groupId, items]): Row[] => {
    const isExpanded = items.length > 1 ? expanded.has(groupId) : undefined
    const members = isExpanded ? items : []
    return [
      { id: groupId, groupId, items, isMember: false, isExpanded },
      ...members.map((item): Row => ({ id: item.id, groupId, items: [item], isMember: true })),
    ]
  })
}

/** What the user chose to look at. An answer goes to these items, whatever has come or gone since. */
export interface Selection {
  rowId: string
  groupId: string
  seen: ReadonlySet<ItemId>
}

export function selectionOf({ id, groupId, items }: Row): Selection {
  return { rowId: id, groupId, seen: new Set(items.map((item) => item.id)) }
}

export interface Selected {
  index: number
  row: Row
  /** Those that the user saw and that are still open. */
  items: Items
  /** Those that joined the row afterwards. */
  latecomers: Item[]
}

/** Where the selection is now, unless all of it is settled. */
export function locate(rows: Row[], { rowId, seen }: Selection): Selected | undefined {
  const isSeen = ({ id }: Item): boolean => seen.has(id)
  // A group's last member has no row but the group's.
  const row = rows.find(({ id }) => id === rowId) ?? rows.find(({ items }) => items.some(isSeen))
  const [first, ...rest] = row?.items.filter(isSeen) ?? []
  if (!row || !first) return undefined
  const latecomers = row.items.filter((item) => !isSeen(item))
  return { index: rows.indexOf(row), row, items: [first, ...rest], latecomers }
}

/** The row to go on with after an answer: the one that took its place, or all that is left of its group. */
export function successorOf(rows: Row[], { rowId, groupId }: Selection, index: number): number {
  const isLastMember = (row: Row): boolean => row.id === groupId && row.items.length === 1
  const leftOver = rowId === groupId ? -1 : rows.findIndex(isLastMember)
  return leftOver >= 0 ? leftOver : index
}
