import { create } from 'zustand'
import type { AgentId, SessionId } from '#shared/ids'
import type { Session } from '#shared/sessions'
import { attempt } from '../../data/actions'
import { loadSince } from '../../data/overview/pages'
import { sessionOf } from '../../data/overview/queries'
import { useOverview } from '../../data/overview/store'
import { useReviews } from '../../data/reviews'
import { supervisor } from '../../data/supervisor'
import { layOut, type Group, type Row } from './tree/layout'
import { useTreeView } from './tree/store'

/** The sessions that are checked for a bulk action, each as it was when it was checked. */
export const useChecked = create<ReadonlyMap<SessionId, Session>>(() => new Map())

export function setChecked(sessions: readonly Session[], isChecked: boolean): void {
  const checked = new Map(useChecked.getState())
  for (const session of sessions) {
    if (isChecked) checked.set(session.id, session)
    else checked.delete(session.id)
  }
  useChecked.setState(checked, true)
}

export function toggleChecked(session: Session): void {
  setChecked([session], !useChecked.getState().has(session.id))
}

export function clearChecked(): void {
  useChecked.setState(new Map(), true)
}

/** Unchecks each session that is archived or deleted, by whomever. Returns the function that stops it. */
export function uncheckRemoved(): () => void {
  return supervisor.whileConnected((client) =>
    client.on('change', ({ archived = [], deleted = [] }) => {
      const removed = [...archived, ...deleted].flatMap((id) => useChecked.getState().get(id) ?? [])
      if (removed.length > 0) setChecked(removed, false)
    }),
  )
}

function sessionsIn(rows: readonly Row[]): Session[] {
  const overview = useOverview.getState()
  return rows.flatMap((row) => (row.kind === 'agent' ? (sessionOf(overview, row.id) ?? []) : []))
}

/** Any row stands for its whole session. */
export function toggleRow(id: AgentId): void {
  const session = sessionOf(useOverview.getState(), id)
  if (session) toggleChecked(session)
}

function checkRows(rows: readonly Row[]): void {
  setChecked(sessionsIn(rows), true)
}

/** Both ends included. If the first is out of sight, only the second is checked. */
export function checkBetween(rows: readonly Row[], fromId: AgentId | null, toId: AgentId): void {
  const ends = rows.flatMap(({ id }, index) => (id === fromId || id === toId ? index : []))
  checkRows(rows.slice(Math.min(...ends), Math.max(...ends) + 1))
}

/** Checks every row, or those under one heading. If some are not loaded, it checks none until they are. */
export function checkAll(rows: readonly Row[], group?: Group): void {
  const chosen = (all: readonly Row[]): readonly Row[] => (group ? rowsUnder(all, group) : all)
  const loadAndCheck = async (): Promise<void> => {
    await loadSince()
    checkRows(chosen(layOut(useOverview.getState(), useTreeView.getState(), useReviews.getState())))
  }
  if (chosen(rows).some(({ kind }) => kind === 'more')) attempt(loadAndCheck)()
  else checkRows(chosen(rows))
}

function rowsUnder(rows: readonly Row[], group: Group): Row[] {
  const heading = rows.findIndex(({ id }) => id === group)
  const below = heading < 0 ? [] : rows.slice(heading + 1)
  const end = below.findIndex(({ kind }) => kind === 'heading')
  return end < 0 ? below : below.slice(0, end)
}
