import { conflict } from '#shared/errors'
import type { Environment } from '#shared/session-options'
import { findProject, realPathOf } from '../../git/project'
import type { Worktree } from '../../git/worktree'
import { lineage } from '../../platform/paths'
import { claudeFolderIn, SessionFiles, type SessionFile } from '../archive/session-files'
import type { Store } from '../store/store'

/** Keeps Treeline from changing files under a Claude Code that runs in a terminal, whether it is watched or not. */
export class TerminalGuard {
  readonly #store: Store
  readonly #env: Environment

  constructor(store: Store, env: Environment) {
    this.#store = store
    this.#env = env
  }

  /** Even an idle one would lose its folder, or find its work committed behind its back. */
  async processIn({ path }: Worktree): Promise<SessionFile | undefined> {
    const { worktrees, sessions } = this.#store
    const top = await realPathOf(path)
    // A session may have entered the worktree after its process started.
    const entered = worktrees.ownersOf(path).flatMap(({ id, sessionId }) => {
      const { leadId, sourceId } = sessions.get(sessionId)
      return leadId === id ? [sourceId] : []
    })
    for (const file of await this.#running()) {
      const folders = file.cwd ? lineage(await realPathOf(file.cwd)) : []
      if (folders.includes(top) || entered.includes(file.sessionId)) return file
    }
    return undefined
  }

  async requireUnused(worktree: Worktree): Promise<void> {
    const file = await this.processIn(worktree)
    if (file) throw conflict('worktree.inTerminal', { pid: String(file.pid) })
  }

  /** For the checkout that a merge goes into, where only a turn that is under way is in the way. */
  async requireIdle(checkout: string): Promise<void> {
    const top = await realPathOf(checkout)
    for (const { cwd, status } of await this.#running()) {
      if (cwd && (status === 'busy' || status === 'waiting') && (await findProject(cwd)).root === top)
        throw conflict('merge.inTerminal', { folder: checkout })
    }
  }

  async #running(): Promise<SessionFile[]> {
    const { imports, agents } = this.#store
    const folders = new Set(
      [claudeFolderIn(this.#env), imports.watchedFolder()].filter((each) => each !== null),
    )
    const files = await Promise.all([...folders].map((folder) => new SessionFiles(folder).read()))
    // A Claude Code that Treeline itself runs keeps such a file too.
    return files
      .flat()
      .filter((file) => file.isRunning && (file.entrypoint === 'cli' || !agents.wasRunHere(file.sessionId)))
  }
}
