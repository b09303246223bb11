import { TreelineError } from '#shared/errors'
import type { SessionId } from '#shared/ids'
import { agentCalled, handleOf, requireAgent } from '#shared/members'
import { blockersOf, isOpen, taskLine, type NewTask, type Task, type TaskChange } from '#shared/teams'
import { systemMessage } from '#shared/transcript'
import { isRunning, type AgentRecord } from '../../store/agents'
import type { Store } from '../../store/store'
import type { Lifecycle } from '../agents/lifecycle'
import { changedTasks, type Actor } from './task-rules'

/** A session's shared task list. Every change is one transaction of the only writer, so a claim is atomic. */
export class TaskBoard {
  readonly #store: Store
  readonly #lifecycle: Lifecycle
  readonly #lastReserved = new Map<SessionId, number>()

  constructor(store: Store, lifecycle: Lifecycle) {
    this.#store = store
    this.#lifecycle = lifecycle
    lifecycle.on('entering', (agent, phase) => {
      if (agent.kind === 'teammate' && (phase === 'stopped' || phase === 'failed')) this.#free(agent)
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
      if (actor === null && !task.owner && lead)
        this.#tell(lead, 'The user added a task. See that it gets done.', task)
      return task
    })
  }

  update(sessionId: SessionId, change: TaskChange, actor: Actor): Task {
    return this.#store.transaction(() => {
      const members = this.#store.agents.members(sessionId)
      const assignee = change.owner ? requireAgent(change.owner, members) : undefined
      if (assignee?.stoppedByUser && actor !== null) {
        throw new TreelineError('conflict', `The user stopped ${handleOf(assignee)}, so it takes no task.`)
      }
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

  /** Tells those who have gained, lost or can now start a task. An unowned one wakes one idle teammate. */
  #notify(members: AgentRecord[], before: Task[], after: Task[], actor: Actor): void {
    const idle = members.filter(({ kind, phase }) => kind === 'teammate' && phase === 'completed')
    const other = (name: string | null): AgentRecord | undefined =>
      name === null || name === actor ? undefined : agentCalled(name, members)
    for (const [index, task] of after.entries()) {
      const was = before[index] ?? task
      const loser = was.owner !== task.owner || task.status === 'deleted' ? other(was.owner) : undefined
      if (loser && isRunning(loser))
        this.#tell(loser, 'This task is no longer yours, so stop work on it.', task)
      if (!isOpen(task) || blockersOf(task, after).length > 0) continue

      const couldNotStart = !isOpen(was) || blockersOf(was, before).length > 0
      const owner = other(task.owner)
      const helper = couldNotStart && !task.owner ? idle.shift() : undefined
      if (owner && (couldNotStart || was.owner !== task.owner))
        this.#tell(owner, 'This task is yours, and can start now.', task)
      if (helper)
        this.#tell(helper, 'This task can start now. Claim it if it suits you and is still free.', task)
    }
  }

  #tell(member: AgentRecord, news: string, task: Task): void {
    const text = `${news}\n${taskLine(task, [])}\n${task.description}`.trimEnd()
    this.#lifecycle.post(member, { ...systemMessage(text), opensTurn: true })
  }

  #free(member: AgentRecord): void {
    for (const task of this.list(member.sessionId)) {
      if (task.owner === member.name && isOpen(task)) {
        this.#store.teams.saveTask(member.sessionId, { ...task, owner: null, status: 'pending' })
      }
    }
  }
}
