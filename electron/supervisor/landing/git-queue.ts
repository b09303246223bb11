import PQueue from 'p-queue'
import type { Logger } from 'pino'
import { codedOf, conflict, TreelineError } from '#shared/errors'
import type { SessionId } from '#shared/ids'
import { coded, joined } from '#shared/language/coded'
import type { Environment } from '#shared/session-options'
import type { ProcessRecords } from '../../platform/processes/process-records'
import type { Store } from '../store/store'
import type { OperationRecord } from '../store/worktrees'
import { commonFolder, GitError, gitIn, type Git } from '../../git/git'
import { clearLocks, settle, start, type Operation, type Settlement } from '../../git/operations'
import type { Worktree } from '../../git/worktree'

/** How long a supervisor that is shutting down goes on settling. The next one does the rest. */
const CLOSING_GRACE_MS = 3000

interface Dependencies {
  store: Store
  log: Logger
  records: ProcessRecords
  timeoutSeconds: () => number
  /** Called in the transaction that ends an operation's record. */
  onSettled: (operation: Operation, settlement: Settlement) => void
}

export interface Job {
  worktree: Worktree
  env: Environment
  /** The session that it is done for. */
  sessionId?: SessionId
  signal?: AbortSignal
}

export interface Turn {
  /** Runs in the main checkout, until the job is stopped or out of time. */
  git: Git
  /** Records the operation, carries it out and settles it. It rejects if the operation had to be undone. */
  perform: (operation: Operation) => Promise<Settlement>
}

/** The operation could be neither finished nor undone. It stays on record, and is settled before the next one. */
export class UnsettledError extends TreelineError {}

/**
 * Runs the git work that changes a repository, one job at a time in each, and owns the record of operations.
 * It does not decide what is to be done, or when.
 */
export class GitQueue {
  readonly #deps: Dependencies
  readonly #queues = new Map<string, PQueue>()
  readonly #jobs = new Set<{ job: Job; isAside: boolean; stop: AbortController; done: Promise<unknown> }>()
  readonly #closed = new AbortController()

  constructor(deps: Dependencies) {
    this.#deps = deps
  }

  run<T>(job: Job, work: (turn: Turn) => Promise<T>): Promise<T> {
    return this.#track(job, (signal) => this.#inTurn(job, signal, work))
  }

  /** For slow work that changes no branch and nobody's checkout. It takes no turn, but is limited and stopped as a job is. */
  aside<T>(job: Job, work: (git: Git) => Promise<T>): Promise<T> {
    return this.#track(job, (signal) => this.#withGit(job, signal, work), { isAside: true })
  }

  async #track<T>(job: Job, work: (signal: AbortSignal) => Promise<T>, { isAside = false } = {}): Promise<T> {
    const stop = new AbortController()
    const signal = AbortSignal.any([stop.signal, this.#closed.signal, ...(job.signal ? [job.signal] : [])])
    const entry = { job, isAside, stop, done: work(signal) }
    this.#jobs.add(entry)
    try {
      return await entry.done
    } finally {
      this.#jobs.delete(entry)
    }
  }

  /** Whether a job on the worktree waits or runs. */
  isBusy(path: string): boolean {
    return [...this.#jobs].some(({ job, isAside }) => !isAside && job.worktree.path === path)
  }

  /** Whether an operation on the worktree is still on record. */
  isUnsettled(path: string): boolean {
    return this.#deps.store.worktrees.unsettled().some(({ operation }) => operation.worktree.path === path)
  }

  /** Finishes or undoes such an operation, as every job does first. */
  async settle(job: Job): Promise<void> {
    if (this.isUnsettled(job.worktree.path)) await this.run(job, () => Promise.resolve())
  }

  /** Stops jobs, and resolves once what they had begun is finished or undone. */
  async stop(matches: (job: Job) => boolean): Promise<void> {
    const jobs = [...this.#jobs].filter(({ job }) => matches(job))
    for (const { stop } of jobs) stop.abort(conflict('git.stopped'))
    await Promise.allSettled(jobs.map(({ done }) => done))
  }

  async close(): Promise<void> {
    const grace = setTimeout(() => this.#closed.abort(conflict('git.shuttingDown')), CLOSING_GRACE_MS)
    await this.stop(() => true)
    clearTimeout(grace)
    this.#closed.abort(conflict('git.shuttingDown'))
  }

  async #inTurn<T>(job: Job, signal: AbortSignal, work: (turn: Turn) => Promise<T>): Promise<T> {
    const repository = await this.#withGit(job, signal, commonFolder)
    const queue = this.#queues.get(repository) ?? new PQueue({ concurrency: 1 })
    this.#queues.set(repository, queue)
    return takeTurn(queue, signal, () =>
      this.#withGit(job, signal, async (git) => {
        await this.#settleEarlier(job, git)
        return work({ git, perform: (operation) => this.#perform(job, git, operation) })
      }),
    )
  }

  async #perform(job: Job, git: Git, operation: Operation): Promise<Settlement> {
    const record = this.#deps.store.worktrees.begin(operation)
    const failure = await start(git, operation).then(
      () => undefined,
      (error: unknown) => ({ error }),
    )
    // A git that exited by itself has released its locks, so any that are left are someone else's.
    const wasCutShort = failure !== undefined && !(failure.error instanceof GitError)
    // It has a time limit of its own, since the job may have been stopped or have used up its time.
    const settlement = await this.#withGit(job, this.#closed.signal, (fresh) =>
      this.#settle(fresh, record, wasCutShort),
    ).catch((error: unknown) => {
      const unsettled = coded('git.unsettled', { cause: codedOf(error) })
      throw new UnsettledError(
        'conflict',
        failure ? joined([codedOf(failure.error), unsettled], '\n') : unsettled,
      )
    })
    if (settlement === 'undone') throw failure ? failure.error : conflict('git.raced')
    return settlement
  }

  async #settleEarlier({ worktree }: Job, git: Git): Promise<void> {
    const { store, log } = this.#deps
    for (const record of store.worktrees.unsettled()) {
      const { path, mainCheckout } = record.operation.worktree
      if (mainCheckout !== worktree.mainCheckout) continue
      await this.#settle(git, record, true).catch((error: unknown) => {
        if (path === worktree.path)
          throw new UnsettledError('conflict', coded('git.earlierUnsettled', { cause: codedOf(error) }))
        log.warn({ err: error, path }, 'could not settle a git operation')
      })
    }
  }

  async #settle(git: Git, record: OperationRecord, wasCutShort: boolean): Promise<Settlement> {
    const { store, onSettled } = this.#deps
    const { operation, startedAt } = record
    if (wasCutShort) await clearLocks(git, operation, startedAt)
    const settlement = await settle(git, operation)
    store.transaction(() => {
      store.worktrees.end(record)
      onSettled(operation, settlement)
    })
    return settlement
  }

  async #withGit<T>({ worktree, env }: Job, stop: AbortSignal, work: (git: Git) => Promise<T>): Promise<T> {
    const { records, timeoutSeconds } = this.#deps
    const seconds = timeoutSeconds()
    const limit = new AbortController()
    const timer = setTimeout(() => limit.abort(conflict('git.timedOut', { seconds })), seconds * 1000)
    try {
      return await work(
        gitIn(worktree.mainCheckout, env, { records, signal: AbortSignal.any([stop, limit.signal]) }),
      )
    } finally {
      clearTimeout(timer)
    }
  }
}

/** The signal ends only the wait. Given to the queue itself, it would start the next task while this one winds up. */
export function takeTurn<T>(queue: PQueue, signal: AbortSignal, work: () => Promise<T>): Promise<T> {
  const waiting = new AbortController()
  const leave = (): void => waiting.abort(signal.reason)
  signal.throwIfAborted()
  signal.addEventListener('abort', leave)
  const start = (): Promise<T> => {
    signal.removeEventListener('abort', leave)
    return work()
  }
  return queue.add(start, { signal: waiting.signal })
}
