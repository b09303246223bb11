import type { Logger } from 'pino'
import { TreelineError } from '#shared/errors'
import type { AgentId, SessionId } from '#shared/ids'
import type { WorktreeOutcome } from '#shared/review'
import type { Environment } from '#shared/session-options'
import type { AgentRecord } from '../../store/agents'
import type { Store } from '../../store/store'
import { finishWorktree, type Finish } from '../../worktrees/finish'
import {
  createWorktree,
  removeIfUnchanged,
  restoreWorktree,
  type Worktree,
  type WorktreeRequest,
} from '../../worktrees/worktree'
import type { Environments } from '../environments'

/** When agents' worktrees are made, cleared away and brought back. The git work is in worktrees/. */
export class Worktrees {
  readonly #store: Store
  readonly #environments: Environments
  readonly #log: Logger
  /** Git locks a repository's files while it adds or removes a worktree, so these go one at a time. */
  #queue: Promise<unknown> = Promise.resolve()

  constructor(store: Store, environments: Environments, log: Logger) {
    this.#store = store
    this.#environments = environments
    this.#log = log
  }

  createIn(request: WorktreeRequest, env: Environment): Promise<{ worktree: Worktree; cwd: string }> {
    return this.#inTurn(() => createWorktree(request, env))
  }

  create(
    parent: AgentRecord,
    name: string,
    base: WorktreeRequest['base'],
  ): ReturnType<Worktrees['createIn']> {
    return this.createIn({ name, from: parent.cwd, base }, this.#env(parent.sessionId))
  }

  /** A worktree for an agent that may never run. It is put on disk when that agent does. */
  async reserve(request: WorktreeRequest, env: Environment): ReturnType<Worktrees['createIn']> {
    const { worktree, cwd } = await this.createIn(request, env)
    const removed = await this.#inTurn(() => removeIfUnchanged(worktree, env))
    return { worktree: { ...worktree, removed }, cwd }
  }

  /** The agent whose worktree this one works in: itself or an ancestor. */
  ownerFor(id: AgentId): AgentRecord | undefined {
    return this.#store.agents.lineage(id).find((agent) => agent.worktree)
  }

  /** The worktree that the agent works in, once it is on disk. */
  async enter(id: AgentId): Promise<Worktree | undefined> {
    if (!this.ownerFor(id)) return undefined
    return this.#inTurn(async () => {
      // Read in turn, since a merge just ahead moves its base.
      const owner = this.ownerFor(id)
      const worktree = owner?.worktree
      if (!worktree) return undefined
      await restoreWorktree(worktree, this.#env(owner.sessionId))
      this.#store.agents.update(owner, { worktree: { ...worktree, removed: false, outcome: undefined } })
      return worktree
    })
  }

  /** Merges, keeps or discards the work. An agent that is resumed meanwhile waits its turn to enter. */
  finish(
    id: AgentId,
    choice: Omit<Finish, 'message'>,
    isAtWork: (agent: AgentRecord) => boolean,
  ): Promise<WorktreeOutcome> {
    const { agents, sessions } = this.#store
    return this.#inTurn(async () => {
      const owner = this.ownerFor(id)
      const worktree = owner?.worktree
      if (!worktree) throw new TreelineError('conflict', 'This agent does not work in a worktree.')
      // Sessions that ask for a worktree by the same name share it.
      if (agents.inFolder(worktree.path).some(isAtWork)) {
        throw new TreelineError('conflict', 'An agent is working in this worktree. Wait for it, or stop it.')
      }
      const message = owner.parentId ? owner.description : sessions.get(owner.sessionId).title
      const outcome = await finishWorktree(worktree, { ...choice, message }, this.#env(owner.sessionId))
      const base = outcome.action === 'merge' ? outcome.commit : worktree.base
      for (const agent of agents.inFolder(worktree.path)) {
        if (agent.worktree) agents.update(agent, { worktree: { ...worktree, base, removed: true, outcome } })
      }
      return outcome
    })
  }

  /** Removes a subagent's worktree if it holds no work, no denial is open in it, and `isOver` still holds. */
  async sweep(id: AgentId, isOver: () => boolean): Promise<void> {
    if (!this.#store.agents.get(id).worktree) return
    await this.#inTurn(async () => {
      const agent = this.#store.agents.get(id)
      const { worktree, parentId } = agent
      if (!worktree || worktree.removed || !parentId || !isOver() || this.#hasOpenDenial(id)) return
      if (await this.#remove(worktree, agent.sessionId)) {
        this.#store.agents.update(agent, { worktree: { ...worktree, removed: true } })
      }
    })
  }

  /** For an agent that was never stored. */
  async discardUnused(worktree: Worktree, sessionId: SessionId): Promise<void> {
    await this.#inTurn(() => this.#remove(worktree, sessionId))
  }

  #remove(worktree: Worktree, sessionId: SessionId): Promise<boolean> {
    return removeIfUnchanged(worktree, this.#env(sessionId)).catch((error: unknown) => {
      this.#log.warn({ err: error, path: worktree.path }, 'kept a worktree that could not be checked')
      return false
    })
  }

  #hasOpenDenial(id: AgentId): boolean {
    return this.#store.denialsBelow(id).some(({ status }) => status === 'open')
  }

  #inTurn<T>(work: () => Promise<T>): Promise<T> {
    const result = this.#queue.then(work)
    this.#queue = result.catch(() => undefined)
    return result
  }

  #env(id: SessionId): Environment {
    return this.#environments.of(this.#store.sessions.get(id))
  }
}
