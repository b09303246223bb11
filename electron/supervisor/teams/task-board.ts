import { conflict } from '#shared/errors'
import type { SessionId } from '#shared/ids'
import { coded, joined, verbatim, type Coded } from '#shared/language/coded'
import {
  agentCalled,
  handleOf,
  requireAgent,
  blockersOf,
  isOpen,
  taskLine,
  type NewTask,
  type Task,
  type TaskChange,
} from '#shared/teams'
import { systemMessage } from '#shared/transcript'
import { isRunning, type AgentRecord } from '../store/agents'
import type { Store } from '../store/store'
import type { Lifecycle } from '../agents/lifecycle'
import { changedTasks, type Actor } from './task-rules'

/** What the owner of an open task must hear when someone else has changed it. */
function noticeForOwner(previous: Task, task: Task): Coded | undefined {
  if (!isOpen(previous)) return undefined
  if (previous.owner !== task.owner || task.status === 'deleted') return coded('told.taskTaken')
  if (task.status === 'completed') return coded('told.taskCompleted')
  const isChanged = (['status', 'subject', 'description'] as const).some(
    (field) => previous[field] !== task[field],
  )
  return isChanged ? coded('told.taskChanged') : undefined
}

/** A session's shared task list. Every change is one transaction of the only writer, so a claim is atomic. */
export class TaskBoard {
  readonly #store: Store
  readonly #lifecycle: Lifecycle
  readonly #lastReserved = new Map<SessionId, number>()

  constructor(store: Store, lifecycle: Lifecycle) {
    this.#store = store
    this.#lifecycle = lifecycle
    lifecycle.on('entering', (agent, phase) => {
      if (agent.kind === 'teammate' && (phase === 'stopped' || phase === 'failed')) this.#releaseTasks(agent)
    })
  }

  list(sessionId: SessionId): Task[] {
    return this.#store.teams.tasks(sessionId).filter(({ status }) => status !== 'deleted')
  }

  nextId(sessionId: SessionId): string {
    const stored = Number(this.#store.teams.tasks(sessionId).at(-1)?.id ?? 0)
    return String(Math.max(stored, this.#lastReserved.get(sessionId) ?? 0) + 1)
  }

  /** A TaskCreated hook is told the id of a task that it may yet prevent. */
  reserveId(sessionId: SessionId): string {
    const id = this.nextId(sessionId)
    this.#lastReserved.set(sessionId, Number(id))
    return id
  }

  create(sessionId: SessionId, id: string, { owner, blockedBy, ...fields }: NewTask, actor: Actor): Task {
    return this.#store.transaction(() => {
      const { subject, description, activeForm = null, metadata = {} } = fields
      const blank: Task = {
        id,
        subject,
        description,
        activeForm,
        metadata,
        status: 'pending',
        owner: null,
        blockedBy: [],
        updatedAt: 0,
      }
      this.#store.teams.saveTask(sessionId, blank)
      const task = this.update(sessionId, { taskId: id, owner, addBlockedBy: blockedBy }, actor)
      const [lead] = this.#store.agents.members(sessionId)
      if (actor === null && !task.owner && lead) this.#tell(lead, coded('told.taskAdded'), task)
      return task
    })
  }

  update(sessionId: SessionId, change: TaskChange, actor: Actor): Task {
    return this.#store.transaction(() => {
      const members = this.#store.agents.members(sessionId)
      const assignee = change.owner ? requireAgent(change.owner, members) : undefined
      if (assignee?.stoppedByUser && actor !== null)
        throw conflict('task.ownerStopped', { name: handleOf(assignee) })
      const before = this.list(sessionId)
      const changed = changedTasks(
        before,
        { ...change, owner: assignee ? handleOf(assignee) : change.owner },
        actor,
      )
      for (const task of changed) this.#store.teams.saveTask(sessionId, task)
      this.#notify(
        members,
        before,
        before.map((task) => changed.find(({ id }) => id === task.id) ?? task),
        actor,
      )
      return changed[0]
    })
  }

  /** Notifies the owners of tasks that changed or can now start. An unowned task wakes one idle teammate. */
  #notify(members: AgentRecord[], before: Task[], after: Task[], actor: Actor): void {
    const idle = members.filter(({ kind, phase }) => kind === 'teammate' && phase === 'completed')
    const other = (name: string | null): AgentRecord | undefined =>
      name === null || name === actor ? undefined : agentCalled(name, members)
    for (const [index, task] of after.entries()) {
      const previous = before[index] ?? task
      const formerOwner = other(previous.owner)
      const notice = noticeForOwner(previous, task)
      // An idle one reads it when it next has work, which costs no request.
      if (formerOwner && notice) this.#tell(formerOwner, notice, task, { wake: isRunning(formerOwner) })
      if (!isOpen(task) || blockersOf(task, after).length > 0) continue

      const couldNotStart = !isOpen(previous) || blockersOf(previous, before).length > 0
      const owner = other(task.owner)
      const helper = couldNotStart && !task.owner ? idle.shift() : undefined
      if (owner && (couldNotStart || previous.owner !== task.owner))
        this.#tell(owner, coded('told.taskReady'), task)
      if (helper) this.#tell(helper, coded('told.taskFree'), task)
    }
  }

  #tell(member: AgentRecord, notice: Coded, task: Task, { wake = true } = {}): void {
    const message = systemMessage(
      joined([notice, verbatim(`${taskLine(task, [])}\n${task.description}`.trimEnd())], '\n'),
    )
    if (wake) this.#lifecycle.post(member, { ...message, opensTurn: true })
    else this.#store.mail.post(member, message)
  }

  #releaseTasks(member: AgentRecord): void {
    for (const task of this.list(member.sessionId)) {
      if (task.owner === member.name && isOpen(task)) {
        this.#store.teams.saveTask(member.sessionId, { ...task, owner: null, status: 'pending' })
      }
    }
  }
}
