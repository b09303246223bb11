import { conflict } from '#shared/errors'
import type { TrustReview } from '#shared/trust'
import { createContext, type Context } from '../../config/context'
import { reviewTrust } from '../../config/trust-review'
import type { Sessions } from '../sessions/sessions'
import type { Store } from '../store/store'
import type { WorkerPool } from '../workers/pool'

/** A folder's configuration, as a session started there from the window would see it. */
export class FolderConfiguration {
  readonly #store: Store
  readonly #sessions: Sessions
  readonly #pool: WorkerPool

  constructor(store: Store, sessions: Sessions, pool: WorkerPool) {
    this.#store = store
    this.#sessions = sessions
    this.#pool = pool
  }

  async context(cwd: string): Promise<Context> {
    const context = await this.#sessions.folderContext({ cwd }, undefined)
    return createContext(context.options.cwd, context)
  }

  async reviewTrust(cwd: string): Promise<TrustReview> {
    const context = await this.#sessions.folderContext({ cwd }, undefined)
    return reviewTrust(context.options.cwd, context)
  }

  /** Refuses if trusting `path` would now turn on anything but what the user was shown. */
  async requireAsShown(path: string, shown: string | undefined): Promise<void> {
    if (shown === undefined || (await this.reviewTrust(path)).digest === shown) return
    throw conflict('settings.trustOutdated')
  }

  /** Makes open sessions pick up a change of trust, or to a definition. */
  reloadSessions(): Promise<void> {
    return this.#pool.reloadConfiguration(this.#store.trust.folders())
  }
}
