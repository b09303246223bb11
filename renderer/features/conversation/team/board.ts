import { isDelegate, type Agent } from '#shared/sessions'
import { blockersOf, LEAD_NAME, type Task } from '#shared/teams'
import { t } from '../../../ui/language'
import { plainChoices, type Choice } from '../../../ui/Select'
import { wordFilter } from '../../../ui/word-filter'
import type { IndexedOverview } from '../../../data/overview/overview'
import { subtree } from '../../../data/overview/queries'

const COLUMNS = ['In progress', 'Ready', 'Blocked', 'Completed'] as const
export type Column = (typeof COLUMNS)[number]

export interface PlacedTask {
  task: Task
  column: Column
  /** The open tasks that block it. */
  blockers: string[]
}

/** The columns that hold a task with every word of the filter in its number, subject or owner. */
export function layOutBoard(tasks: readonly Task[], filter: string): [Column, PlacedTask[]][] {
  const passes = wordFilter(filter)
  const placed = tasks
    .filter(({ id, subject, owner }) => passes(`#${id} ${subject} ${owner ?? ''}`))
    .map((task) => place(task, tasks))
  return COLUMNS.map((column): [Column, PlacedTask[]] => [
    column,
    placed.filter((each) => each.column === column),
  ]).filter(([, members]) => members.length > 0)
}

function place(task: Task, tasks: readonly Task[]): PlacedTask {
  if (task.status === 'completed') return { task, column: 'Completed', blockers: [] }
  const blockers = blockersOf(task, tasks)
  const waiting = blockers.length > 0 ? 'Blocked' : 'Ready'
  return { task, column: task.status === 'in_progress' ? 'In progress' : waiting, blockers }
}

/** The ids in a typed list such as "#3, 5". */
export function typedIds(typed: string): string[] {
  const words = typed.normalize('NFKC').match(/[^\s,;、#]+/g) ?? []
  return [...new Set(words)]
}

/** The lead, then its teammates. */
export function membersOf(overview: IndexedOverview, leadId: Agent['id']): Agent[] {
  return subtree(overview, leadId).filter((agent) => !isDelegate(agent))
}

/** What the task list and other agents call it. */
export function handleOf({ kind, name, type }: Agent): string {
  return kind === 'lead' ? LEAD_NAME : (name ?? type)
}

export function ownerChoices(members: readonly Agent[]): Choice<string>[] {
  return [{ value: '', label: t('No owner') }, ...plainChoices(members.map(handleOf))]
}
