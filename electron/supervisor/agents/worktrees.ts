import type { Logger } from 'pino'
import type { AgentId, SessionId } from '#shared/ids'
import type { Environment } from '#shared/session-options'
import type { AgentRecord } from '../../store/agents'
import type { Store } from '../../store/store'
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

  /** The worktree that the agent works in, its own or an ancestor's, once it is on disk. */
  async enter(id: AgentId): Promise<Worktree | undefined> {
    const owner = this.#store.agents.lineage(id).find((agent) => agent.worktree)
    const worktree = owner?.worktree
    if (!worktree) return undefined
    await this.#inTurn(async () => {
      await restoreWorktree(worktree, this.#env(owner.sessionId))
      this.#store.agents.update(owner, { worktree: { ...worktree, removed: false } })
    })
    return worktree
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
    const items = this.#store.agents.subtree(id).flatMap((agent) => this.#store.items.ofAgent(agent.id))
    return items.some((item) => item.kind === 'denial' && item.status === 'open')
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
