import { rm } from 'node:fs/promises'
import { sep } from 'node:path'
import { Mutex } from 'async-mutex'
import type { Logger } from 'pino'
import { sideOf, type Conflict } from '#shared/conflicts'
import { messageOf } from '#shared/errors'
import type { AgentId } from '#shared/ids'
import { MAX_LISTED_FILES } from '#shared/review'
import type { DataFolder } from '../../../client/data-folder'
import { gitIn } from '../../../git/git'
import { exists } from '../../../git/worktree'
import { withoutCredentials, type Environments } from '../../credentials/environments'
import type { SettingsFile } from '../../settings/settings'
import type { Comparable } from '../../store/conflicts'
import type { Store } from '../../store/store'
import type { StoreChange } from '../../store/table'
import { Repository, type Finding } from './repository'

/** Folds a burst of writes into one comparison. */
const SETTLE_MS = 400
/** A comparison is followed by a rest as long as itself, up to this. */
const MAX_REST_MS = 30_000

interface Dependencies {
  store: Store
  folder: DataFolder
  settings: SettingsFile
  environments: Environments
  log: Logger
}

/**
 * Keeps the stored conflicts of the live view's worktrees true. It compares only after a change, with about one git
 * at a time, and takes no turn in the git queue.
 */
export class Conflicts {
  readonly #deps: Dependencies
  /** By main checkout. */
  readonly #repositories = new Map<string, Repository>()
  readonly #turn = new Mutex()
  readonly #closed = new AbortController()
  /** The agents whose transcripts have grown, and so may have written. */
  readonly #active = new Set<AgentId>()
  /** The last one logged for each folder, so that a lasting fault does not fill the log. */
  readonly #faults = new Map<string | undefined, string>()
  #timer: NodeJS.Timeout | undefined
  #restsUntil = 0

  constructor(deps: Dependencies) {
    this.#deps = deps
  }

  start(): void {
    const { store, folder, log } = this.#deps
    store.on('change', this.#hear)
    this.#turn
      .runExclusive(() => rm(folder.conflicts, { recursive: true, force: true }))
      .catch((error: unknown) => log.warn({ err: error }, 'could not clear the last trial merges'))
    this.#schedule()
  }

  /** Reads every worktree again, or those of one repository, and resolves once what it found is stored. */
  refresh(mainCheckout?: string): Promise<void> {
    for (const { worktree } of this.#deps.store.conflicts.comparable()) {
      if (worktree.mainCheckout === (mainCheckout ?? worktree.mainCheckout))
        this.#repositories.get(worktree.mainCheckout)?.touch(worktree.path)
    }
    return this.#turn.runExclusive(() => this.#compareAll())
  }

  async close(): Promise<void> {
    this.#closed.abort()
    this.#deps.store.off('change', this.#hear)
    clearTimeout(this.#timer)
    await this.#turn.runExclusive(() =>
      Promise.all(Array.from(this.#repositories.values(), (each) => each.close())),
    )
  }

  readonly #hear = (change: StoreChange): void => {
    if (change.agentId && 'entries' in change) this.#active.add(change.agentId)
    this.#schedule()
  }

  #schedule(): void {
    if (this.#timer || this.#closed.signal.aborted) return
    const compare = async (): Promise<void> => {
      await this.#turn.waitForUnlock()
      this.#timer = undefined
      if (performance.now() < this.#restsUntil) this.#schedule()
      else await this.#turn.runExclusive(() => this.#compareAll())
    }
    this.#timer = setTimeout(
      () => void compare().catch((error: unknown) => this.#fault(error)),
      Math.max(SETTLE_MS, this.#restsUntil - performance.now()),
    )
  }

  async #compareAll(): Promise<void> {
    if (this.#closed.signal.aborted) return
    const startedAt = performance.now()
    const { store } = this.#deps
    const owners = store.conflicts.comparable()
    store.conflicts.keepOnly(owners.map(({ id }) => id))
    this.#touchActive(owners)
    const byRepository = Map.groupBy(owners, ({ worktree }) => worktree.mainCheckout)
    for (const [mainCheckout, repository] of this.#repositories) {
      if (byRepository.has(mainCheckout) && !repository.isSpent) continue
      this.#repositories.delete(mainCheckout)
      await repository.close()
    }
    for (const [mainCheckout, each] of byRepository)
      await this.#compare(mainCheckout, each).catch((error: unknown) => this.#fault(error, mainCheckout))
    this.#restsUntil = performance.now() + Math.min(performance.now() - startedAt, MAX_REST_MS)
  }

  #touchActive(owners: Comparable[]): void {
    const folders = owners.length > 0 ? this.#deps.store.conflicts.foldersOf([...this.#active]) : []
    for (const { id, worktree } of owners) {
      if (this.#active.has(id) || folders.some((cwd) => (cwd + sep).startsWith(worktree.path + sep)))
        this.#repositories.get(worktree.mainCheckout)?.touch(worktree.path)
    }
    this.#active.clear()
  }

  async #compare(mainCheckout: string, owners: Comparable[]): Promise<void> {
    const { store, folder, settings, environments } = this.#deps
    if (!(await exists(mainCheckout))) {
      this.#record(owners, [])
      return
    }
    const timeout = AbortSignal.timeout(settings.current.gitTimeoutSeconds * 1000)
    const signal = AbortSignal.any([this.#closed.signal, timeout])
    const main = gitIn(mainCheckout, withoutCredentials(environments.own), { signal })
    const repository =
      this.#repositories.get(mainCheckout) ??
      (await Repository.open(main, {
        folder: folder.conflicts,
        onChange: () => this.#schedule(),
        onFault: (error, path) => this.#fault(error, path),
      }))
    this.#repositories.set(mainCheckout, repository)

    const candidates = owners.map(({ id, worktree, tryGroup }) => {
      const merge = store.merges.of(id)
      return { ...worktree, tryGroup, target: merge?.target ?? merge?.choices.target ?? worktree.target }
    })
    const distinct = new Map(candidates.map((each) => [each.path, each]))
    const findings = await repository.compare(main, [...distinct.values()])
    signal.throwIfAborted()
    this.#record(owners, findings)
  }

  #record(owners: Comparable[], findings: Finding[]): void {
    const { store } = this.#deps
    // A worktree may have been merged meanwhile, or its session deleted.
    const current = new Set(store.conflicts.comparable().map(({ id }) => id))
    const remaining = owners.filter(({ id }) => current.has(id))
    const byFolder = Map.groupBy(findings, ({ folder }) => folder)
    store.transaction(() => {
      for (const owner of remaining) {
        const known = store.conflicts.of(owner.id)
        const found = (byFolder.get(owner.worktree.path) ?? []).flatMap(
          (each) => conflictOf(each, remaining) ?? [],
        )
        store.conflicts.set(
          owner,
          found.map((conflict) => withTold(conflict, known)),
        )
      }
    })
  }

  #fault(error: unknown, path?: string): void {
    if (this.#closed.signal.aborted || this.#faults.get(path) === messageOf(error)) return
    this.#faults.set(path, messageOf(error))
    this.#deps.log.warn({ err: error, path }, 'could not look for conflicts')
  }
}

function conflictOf({ otherFolder, branch, paths }: Finding, owners: Comparable[]): Conflict | undefined {
  const files = { branch, paths: paths.slice(0, MAX_LISTED_FILES), total: paths.length }
  if (otherFolder === undefined) return { with: 'target', ...files }
  // Of the sessions that share a worktree, the latest speaks for it.
  const other = owners.findLast(({ worktree }) => worktree.path === otherFolder)
  return other && { with: other.sessionId, other: { agentId: other.id, folder: otherFolder }, ...files }
}

function withTold(conflict: Conflict, known: Conflict[]): Conflict {
  const before = known.find((each) => sideOf(each) === sideOf(conflict))
  const isNews = conflict.paths.some((path) => !before?.paths.includes(path))
  return isNews || !before?.told ? conflict : { ...conflict, told: before.told }
}
