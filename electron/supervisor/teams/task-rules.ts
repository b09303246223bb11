import { TreelineError } from '#shared/errors'
import { blockersOf, isLeadName, type Task, type TaskChange } from '#shared/teams'

/** A member's name, or null for the user. */
export type Actor = string | null

function refuse(message: string): never {
  throw new TreelineError('conflict', message)
}

function findTask(tasks: readonly Task[], id: string): Task {
  const task = tasks.find((each) => each.id === id && each.status !== 'deleted')
  if (!task) throw new TreelineError('not-found', `There is no task #${id}.`)
  return task
}

/** The tasks as a change leaves them, the one that it names first. It throws why the change is refused. */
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
    ...withBlockers(before, blockers),
    subject,
    description,
    activeForm,
    metadata: { ...before.metadata, ...change.metadata },
  }
  const dependents = (change.addBlocks ?? []).map((id) => withBlockers(findTask(tasks, id), [before.id]))
  const byId = new Map([...tasks, edited, ...dependents].map((task) => [task.id, task]))
  if (waitsFor(byId, before.id, before.id)) refuse(`That would make task #${before.id} wait for itself.`)

  return [{ ...edited, ...progress(edited, change, actor, blockersOf(edited, tasks)) }, ...dependents]
}

function progress(
  task: Task,
  change: TaskChange,
  actor: Actor,
  blockers: string[],
): Pick<Task, 'owner' | 'status'> {
  if (change.status === undefined && change.owner === undefined)
    return { owner: task.owner, status: task.status }
  const label = `Task #${task.id}`
  const directs = actor === null || isLeadName(actor)
  const works = change.status === 'in_progress' || change.status === 'completed'
  const owner = change.owner === undefined ? (task.owner ?? (works ? actor : null)) : change.owner || null
  const claims =
    actor !== null &&
    (change.status === 'in_progress' ? (change.owner ?? actor) === actor : change.owner === actor)

  if (
    task.owner !== null &&
    task.owner !== actor &&
    (claims ? change.owner === undefined || !directs : !directs)
  ) {
    refuse(`${label} already belongs to ${task.owner}.`)
  }
  if (task.status === 'completed' && (claims || (change.status === undefined && owner !== task.owner))) {
    refuse(`${label} is already completed.`)
  }
  if (blockers.length > 0 && (works || claims)) {
    refuse(`${label} is blocked by ${blockers.map((id) => `#${id}`).join(', ')}.`)
  }
  // Work in progress that changes hands starts over.
  return { owner, status: change.status ?? (owner === task.owner ? task.status : 'pending') }
}

function waitsFor(tasks: ReadonlyMap<string, Task>, from: string, target: string): boolean {
  const reached = new Set(tasks.get(from)?.blockedBy)
  // A Set's iterator also visits what is added on the way.
  for (const id of reached) for (const blocker of tasks.get(id)?.blockedBy ?? []) reached.add(blocker)
  return reached.has(target)
}
