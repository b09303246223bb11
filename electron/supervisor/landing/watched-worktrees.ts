import { randomUUID } from 'node:crypto'
import PQueue from 'p-queue'
import type { Logger } from 'pino'
import type { AgentId, SessionId } from '#shared/ids'
import { findWorktree } from '../../git/worktree'
import type { Environments } from '../credentials/environments'
import { isRunning } from '../store/agents'
import type { Batch } from '../store/imports'
import type { Store } from '../store/store'
import type { PullTracker } from './pulls/tracker'
import type { Worktrees } from './worktrees'

interface Dependencies {
  store: Store
  worktrees: Worktrees
  pullTracker: PullTracker
  environments: Environments
  log: Logger
}

/** Finds the worktrees that watched agents work in, so that their work can be reviewed like any other. */
export class WatchedWorktrees {
  readonly #deps: Dependencies
  /** One at a time, so that a parent's worktree is known before its child's. */
  readonly #queue = new PQueue({ concurrency: 1 })
  /** The folder of each agent that is at work. */
  readonly #folders = new Map<AgentId, string>()

  constructor(deps: Dependencies) {
    this.#deps = deps
  }

  /** Looks when an agent starts, moves or ends. */
  follow({ sessionId, agents }: Batch): void {
    for (const { id, cwd, endedAt } of agents) {
      if (endedAt !== null) this.#folders.delete(id)
      else if (this.#folders.get(id) === cwd) continue
      else this.#folders.set(id, cwd)
      this.#queue
        .add(() => this.#look(sessionId, id))
        .then(() => endedAt !== null && this.#deps.pullTracker.afterTurn(id))
        .catch((error: unknown) => this.#deps.log.warn({ err: error, cwd }, 'could not look for a worktree'))
    }
  }

  stop(): void {
    this.#queue.clear()
  }

  async #look(sessionId: SessionId, id: AgentId): Promise<void> {
    const { store, worktrees, environments } = this.#deps
    const env = environments.of(store.sessions.get(sessionId))
    const found = await findWorktree(store.agents.get(id).cwd, (cwd) => worktrees.gitIn(cwd, env))
    const [agent, ...above] = store.agents.lineage(id)
    const known = agent?.worktree
    if (!found || above.some(({ worktree }) => worktree?.path === found.path)) {
      if (known) store.worktrees.set(agent, { id: randomUUID(), ...known, removed: true, work: undefined })
      return
    }
    store.transaction(() => {
      store.worktrees.set({ id, sessionId }, { ...(known?.path === found.path && known), ...found })
      const { capabilities } = store.sessions.get(sessionId)
      store.sessions.update(sessionId, { capabilities: { ...capabilities, review: true } })
    })
    await worktrees.sweep(id, () => !store.agents.subtree(id).some(isRunning))
  }
}
