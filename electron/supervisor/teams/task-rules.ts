import { conflict, notFound } from '#shared/errors'
import { blockersOf, isLeadName, type Task, type TaskChange } from '#shared/teams'

/** A member's name, or null for the user. */
export type Actor = string | null

function isLeadOrUser(actor: Actor): boolean {
  return actor === null || isLeadName(actor)
}

function findTask(tasks: readonly Task[], id: string): Task {
  const task = tasks.find((each) => each.id === id && each.status !== 'deleted')
  if (!task) throw notFound('task.unknown', { id })
  return task
}

/** Returns the tasks that a change alters, the named one first. Throws if the change is not allowed. */
export function changedTasks(tasks: readonly Task[], change: TaskChange, actor: Actor): [Task, ...Task[]] {
  const before = findTask(tasks, change.taskId)
  const {
    subject = before.subject,
    description = before.description,
    activeForm = before.activeForm,
  } = change
  const withBlockers = (task: Task, ids: readonly string[]): Task => ({
    ...task,
    blockedBy: [...new Set([...task.blockedBy, ...ids])],
  })

  const blockers = (change.addBlockedBy ?? []).map((id) => findTask(tasks, id).id)
  const edited = {
    ...withBlockers(withoutBlockers(before, change.removeBlockedBy ?? [], actor), blockers),
    subject,
    description,
    activeForm,
    metadata: { ...before.metadata, ...change.metadata },
  }
  const dependents = (change.addBlocks ?? []).map((id) => withBlockers(findTask(tasks, id), [before.id]))
  const byId = new Map([...tasks, edited, ...dependents].map((task) => [task.id, task]))
  if (waitsFor(byId, before.id, before.id)) throw conflict('task.cycle', { id: before.id })

  // A member may claim a task while adding its blockers, but not one that was blocked already.
  const mayReserve = isLeadOrUser(actor) || blockersOf(before, tasks).length === 0
  const state = ownerAndStatus(edited, change, actor, { blockers: blockersOf(edited, tasks), mayReserve })
  return [{ ...edited, ...state }, ...dependents]
}

function withoutBlockers(task: Task, ids: readonly string[], actor: Actor): Task {
  if (ids.length > 0 && !isLeadOrUser(actor)) throw conflict('task.mayNotUnblock')
  const unknown = ids.find((id) => !task.blockedBy.includes(id))
  if (unknown !== undefined) throw conflict('task.notBlockedBy', { id: task.id, other: unknown })
  return { ...task, blockedBy: task.blockedBy.filter((id) => !ids.includes(id)) }
}

function ownerAndStatus(
  task: Task,
  change: TaskChange,
  actor: Actor,
  { blockers, mayReserve }: { blockers: string[]; mayReserve: boolean },
): Pick<Task, 'owner' | 'status'> {
  if (change.status === undefined && change.owner === undefined)
    return { owner: task.owner, status: task.status }

  const works = change.status === 'in_progress' || change.status === 'completed'
  const owner = change.owner === undefined ? (task.owner ?? (works ? actor : null)) : change.owner || null
  const claims =
    actor !== null &&
    (change.status === 'in_progress' ? (change.owner ?? actor) === actor : change.owner === actor)

  if (
    task.owner !== null &&
    task.owner !== actor &&
    (claims ? change.owner === undefined || !isLeadOrUser(actor) : !isLeadOrUser(actor))
  ) {
    throw conflict('task.taken', { id: task.id, owner: task.owner })
  }
  if (task.status === 'completed' && (claims || (change.status === undefined && owner !== task.owner)))
    throw conflict('task.completed', { id: task.id })
  if (blockers.length > 0 && (works || (claims && !mayReserve)))
    throw conflict('task.blocked', { id: task.id, blockers: blockers.map((id) => `#${id}`).join(', ') })
  // Work in progress that changes hands starts over.
  return { owner, status: change.status ?? (owner === task.owner ? task.status : 'pending') }
}

function waitsFor(tasks: ReadonlyMap<string, Task>, from: string, target: string): boolean {
  const reached = new Set(tasks.get(from)?.blockedBy)
  // A Set's iterator also visits what is added on the way.
  for (const id of reached) for (const blocker of tasks.get(id)?.blockedBy ?? []) reached.add(blocker)
  return reached.has(target)
}
