import { useMemo, useState } from 'react'
import type { Items } from './cards/groups'
import type { OnAnswer } from './cards/use-card-action'
import { locate, rowsOf, selectionOf, successorOf, type Row, type Selected, type Selection } from './rows'

export interface InboxSelection {
  rows: Row[]
  /** Undefined when what was selected has been settled from elsewhere. */
  selected: Selected | undefined
  /** Grows each time the selection is made anew. */
  turn: number
  select: (row: Row) => void
  move: (by: number) => void
  expand: (row: Row, isExpanded: boolean) => void
  onAnswer: OnAnswer
}

interface State {
  selection: Selection | null
  /** Where the selected row last was, which is where its successor is once it has gone. */
  index: number
  turn: number
  isAnswered: boolean
}

/** The selection moves only by the user's doing: a key, a click, or an answer to the selected row. */
export function useSelection(groups: ReadonlyMap<string, Items>): InboxSelection {
  const [expanded, setExpanded] = useState<ReadonlySet<string>>(new Set())
  const rows = useMemo(() => rowsOf(groups, expanded), [groups, expanded])
  const [state, setState] = useState<State>({ selection: null, index: 0, turn: 0, isAnswered: false })
  const { selection, index, turn, isAnswered } = state
  const selected = useMemo(() => (selection ? locate(rows, selection) : undefined), [rows, selection])

  const select = (row: Row): void => {
    setState({ selection: selectionOf(row), index: rows.indexOf(row), turn: turn + 1, isAnswered: false })
  }
  const selectAt = (wanted: number): void => {
    const row = rows[Math.max(0, Math.min(wanted, rows.length - 1))]
    if (row && row !== selected?.row) select(row)
  }

  if (selected && selected.index !== index) setState({ ...state, index: selected.index })
  if (!selection) selectAt(0)
  else if (!selected && isAnswered) selectAt(successorOf(rows, selection, index))

  return {
    rows,
    selected,
    turn,
    select,
    move(by) {
      selectAt(index + (selected || by < 0 ? by : by - 1))
    },
    expand({ groupId }, isExpanded) {
      const others = [...expanded].filter((id) => id !== groupId)
      setExpanded(new Set(isExpanded ? [...others, groupId] : others))
      const group = rows.find(({ id }) => id === groupId)
      if (group && selected?.row.isMember && selected.row.groupId === groupId) select(group)
    },
    onAnswer(isAnswered) {
      setState((current) => (current.turn === turn ? { ...current, isAnswered } : current))
    },
  }
}
