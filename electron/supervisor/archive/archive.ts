import { EventEmitter } from 'node:events'
import type { Logger } from 'pino'
import type { ArchiveStatus } from '#shared/archive'
import type { Environment } from '#shared/session-options'
import type { DataFolder } from '../../client/data-folder'
import type { Reports } from '../reports/reports'
import type { Checkpoints } from '../rewind/checkpoints'
import type { Store } from '../store/store'
import type { Lifecycle } from '../agents/lifecycle'
import type { Runs } from '../agents/runs'
import type { Credentials } from '../credentials/credentials'
import type { Environments } from '../credentials/environments'
import type { PullTracker } from '../landing/pulls/tracker'
import { WatchedWorktrees } from '../landing/watched-worktrees'
import type { Worktrees } from '../landing/worktrees'
import type { Catalogue } from '../runtimes/catalogue'
import type { Sessions } from '../sessions/sessions'
import type { SettingsFile } from '../settings/settings'
import type { WorkerPool } from '../workers/pool'
import { Continuations } from './continuation'
import { Housekeeping } from './housekeeping'
import { Importer } from './importer'
import { Indexer } from './indexer'
import { claudeFolderIn } from './session-files'
import { Watcher } from './watcher'

const TIDY_MS = 60 * 60 * 1000

interface Dependencies {
  store: Store
  checkpoints: Checkpoints
  reports: Reports
  folder: DataFolder
  programs: string
  log: Logger
  settings: SettingsFile
  credentials: Credentials
  environments: Environments
  runs: Runs
  lifecycle: Lifecycle
  sessions: Sessions
  pool: WorkerPool
  worktrees: Worktrees
  pullTracker: PullTracker
  catalogue: Catalogue
}

/** The archive's modules, and the work that they do in the background between `start` and `stop`. */
export class Archive extends EventEmitter<{ status: [ArchiveStatus] }> {
  readonly indexer: Indexer
  readonly importer: Importer
  readonly watcher: Watcher
  readonly housekeeping: Housekeeping
  readonly continuations: Continuations
  readonly #deps: Dependencies
  #claudeFolder: string
  #timer: NodeJS.Timeout | undefined

  constructor(deps: Dependencies) {
    super()
    this.setMaxListeners(0)
    const { store, log, lifecycle, environments } = deps
    this.#deps = deps
    this.#claudeFolder = claudeFolderIn(environments.own)
    this.indexer = new Indexer(store, log)
    const reading = { ...deps, indexer: this.indexer, changed: () => void this.emit('status', this.status) }
    this.importer = new Importer(reading)
    this.watcher = new Watcher(reading, new WatchedWorktrees(deps), log)
    this.housekeeping = new Housekeeping(deps)
    this.continuations = new Continuations(deps)
    lifecycle.on('activated', ({ sessionId }) => store.archive.set(sessionId, 'archived', false))
  }

  get status(): ArchiveStatus {
    const watched = this.#deps.store.imports.watchedFolder()
    return {
      claudeFolder: watched ?? this.#claudeFolder,
      watching: watched !== null,
      importing: this.importer.progress,
    }
  }

  /** Looks in the client's environment, or in the login shell's when the window asks. */
  async findClaudeFolder(env?: Environment): Promise<string> {
    if (env) return claudeFolderIn(env)
    this.#claudeFolder = claudeFolderIn(await this.#deps.environments.loginShell())
    return this.status.claudeFolder
  }

  start(): void {
    const tidy = (): void => {
      this.housekeeping
        .tidy()
        .catch((error: unknown) => this.#deps.log.error({ err: error }, 'could not tidy the archive'))
    }
    this.watcher.start()
    this.indexer.schedule()
    this.#timer = setInterval(tidy, TIDY_MS)
    tidy()
  }

  stop(): void {
    clearInterval(this.#timer)
    this.importer.cancel()
    this.watcher.stop()
    this.indexer.stop()
  }
}
