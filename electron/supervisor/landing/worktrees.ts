import { randomUUID } from 'node:crypto'
import { mkdir } from 'node:fs/promises'
import { basename } from 'node:path'
import type { Logger } from 'pino'
import { codedOf, conflict } from '#shared/errors'
import type { AgentId, SessionId } from '#shared/ids'
import { describeOutcome } from '#shared/merging'
import type { ChangedFile, WorktreeOutcome } from '#shared/review'
import type { Environment } from '#shared/session-options'
import { systemMessage } from '#shared/transcript'
import type { DataFolder } from '../../client/data-folder'
import { ProcessRecords } from '../../platform/processes/process-records'
import type { AgentRecord } from '../store/agents'
import type { Store } from '../store/store'
import { isComplete, prepareAddition, relink } from '../../git/add'
import { changedFiles, summaryOf } from '../../git/changes'
import { prepareCleanUp } from '../../git/finish'
import { commitAt, gitIn, type Git } from '../../git/git'
import type { Operation, Settlement } from '../../git/operations'
import {
  isPutAway,
  ownBranch,
  planWorktree,
  type Placement,
  type Worktree,
  type WorktreeRequest,
} from '../../git/worktree'
import { withoutCredentials, type Environments } from '../credentials/environments'
import { GitQueue, type Job } from './git-queue'
import type { SettingsFile } from '../settings/settings'
import { followMove } from './moved-projects'
import { TerminalGuard } from './terminal-guard'

/** Short, since the end of a turn waits for the summary. If it times out, the window asks again. */
const SUMMARY_TIMEOUT_MS = 10_000

const IN_USE: Partial<Worktree> = { removed: false, outcome: undefined, hasLostBranch: undefined }

interface Dependencies {
  store: Store
  folder: DataFolder
  environments: Environments
  settings: SettingsFile
  log: Logger
}

interface Located extends Job {
  isComplete: boolean
  /** It is being made or removed, or waits for that. */
  isBusy: boolean
}

/** Decides when agents' worktrees are created, removed and restored. How that is done is in electron/git. */
export class Worktrees {
  readonly queue: GitQueue
  readonly terminals: TerminalGuard
  readonly #deps: Dependencies

  constructor(deps: Dependencies) {
    this.#deps = deps
    this.terminals = new TerminalGuard(deps.store, deps.environments.own)
    this.queue = new GitQueue({
      ...deps,
      records: new ProcessRecords(deps.folder.processes, 'git_'),
      timeoutSeconds: () => deps.settings.current.gitTimeoutSeconds,
      onSettled: (operation, settlement) => this.#record(operation, settlement),
    })
  }

  /** A worktree for a new agent. It is put on disk when that agent runs, where stopping the agent stops it. */
  async plan(request: WorktreeRequest, env: Environment): Promise<Placement> {
    const { worktree, cwd } = await planWorktree(this.gitIn(request.from, withoutCredentials(env)), request)
    // Work that builds on another agent's goes where that goes, since a merge deletes that agent's branch.
    const below =
      worktree.target &&
      this.#deps.store.worktrees
        .ownersIn(worktree.mainCheckout)
        .find((owner) => ownBranch(owner.worktree.path) === worktree.target)
    if (below) worktree.target = below.worktree.target
    // Claude Code keeps its worktrees in the same folder, so the name may be that of one of its own.
    const others = this.#deps.store.worktrees
      .ownersOf(worktree.path)
      .filter((owner) => !owner.worktree.removed)
    const isForeign = others.length > 0 && others.every((owner) => owner.worktree.isForeign)
    return { worktree: isForeign ? { ...worktree, isForeign } : worktree, cwd }
  }

  /** For work that changes nothing, and so need not queue. */
  gitIn(
    cwd: string,
    env: Environment,
    timeoutMs = this.#deps.settings.current.gitTimeoutSeconds * 1000,
  ): Git {
    return gitIn(cwd, env, { signal: AbortSignal.timeout(timeoutMs) })
  }

  envOf(id: SessionId): Environment {
    const { store, environments } = this.#deps
    // A watched session has no environment of its own, and git's author may be set in the user's.
    if (store.archive.get(id).imported) return withoutCredentials(environments.own)
    return environments.of(store.sessions.get(id))
  }

  /** The agent whose worktree this one works in: itself or an ancestor. */
  ownerFor(id: AgentId): AgentRecord | undefined {
    return this.#deps.store.agents.lineage(id).find((agent) => agent.worktree)
  }

  /** The worktree that the agent works in, wherever its project is now, and how it stands on disk. */
  async locate(id: AgentId, signal?: AbortSignal): Promise<Located | undefined> {
    const last = this.ownerFor(id)?.worktree
    if (last) await followMove(this.#deps.store, last)
    const owner = this.ownerFor(id)
    if (!owner?.worktree) return undefined
    const { worktree, sessionId } = owner
    const job = { worktree, sessionId, signal, env: this.envOf(sessionId) }
    const main = this.gitIn(worktree.mainCheckout, job.env)
    const wasBusy = this.queue.isBusy(worktree.path)
    if (!wasBusy) {
      await relink(main, worktree.path)
      await this.queue.settle(job)
    }
    const isOnDisk = await isComplete(main, worktree.path)
    const latest = this.ownerFor(id)?.worktree ?? worktree
    return {
      ...job,
      isComplete: isOnDisk && !latest.removed,
      worktree: latest,
      isBusy: wasBusy || this.queue.isBusy(worktree.path),
    }
  }

  /** The worktree that the agent works in, once it is on disk. */
  async enter(id: AgentId, signal: AbortSignal): Promise<Worktree | undefined> {
    const found = await this.locate(id, signal)
    if (!found) return undefined
    // A worktree that is ready need not queue behind other work on its repository.
    if (!found.isComplete || found.isBusy) {
      await this.queue
        .run(found, async ({ git, perform }) => {
          // Read again here, since a merge ahead in the queue may have moved its base.
          const worktree = this.ownerFor(id)?.worktree ?? found.worktree
          // A branch that the user makes from now on is meant for it.
          if (worktree.hasLostBranch && !(await commitAt(git, `refs/heads/${worktree.branch}`)))
            this.#update(worktree, () => ({ hasLostBranch: undefined }))
          if (!(await isComplete(git, worktree.path))) await perform(await prepareAddition(git, worktree))
          else if (isPutAway(worktree)) await this.#requireOwn(git, worktree)
        })
        .catch((error: unknown) => {
          throw conflict('worktree.notCreated', { cause: codedOf(error) })
        })
    }
    // The folder that the session was started from may hold nothing that git tracks.
    await mkdir(this.#deps.store.agents.get(id).cwd, { recursive: true })
    this.#update(this.ownerFor(id)?.worktree ?? found.worktree, () => IN_USE)
    return this.ownerFor(id)?.worktree ?? found.worktree
  }

  /** A folder in the place of work that was put away is that work only if the user checked out its kept branch there. */
  async #requireOwn(main: Git, { path, outcome, hasLostBranch }: Worktree): Promise<void> {
    const { worktrees, sessions } = this.#deps.store
    const other = worktrees.ownersOf(path).find((owner) => !owner.worktree.removed)
    if (other)
      throw conflict('worktree.nameTaken', {
        name: basename(path),
        title: sessions.get(other.sessionId).title,
      })
    const branch = await main.with({ cwd: path })('branch', '--show-current')
    if (outcome?.action !== 'keep' || hasLostBranch || branch !== outcome.branch)
      throw conflict('worktree.placeTaken', { path })
  }

  /** Stops the git work on the agent's worktree. What it had begun is finished or undone. */
  async cancel(id: AgentId): Promise<void> {
    const owner = this.ownerFor(id)
    await this.queue.stop(
      ({ worktree, sessionId }) => sessionId === owner?.sessionId && worktree.path === owner?.worktree?.path,
    )
  }

  cancelAll(id: SessionId): Promise<void> {
    return this.queue.stop(({ sessionId }) => sessionId === id)
  }

  /**
   * Called when an agent stops working; gives up once `isOver` is false. Removes a subagent's worktree if it has no
   * changes, no open denial and no rewind to undo. For any other, records the size of its changes for the review.
   */
  async sweep(id: AgentId, isOver: () => boolean): Promise<void> {
    const { store, log } = this.#deps
    const { worktree, parentId, sessionId, cwd } = store.agents.get(id)
    if (!worktree || worktree.removed || !isOver()) return
    const env = this.envOf(sessionId)
    const mayRemove = (): boolean =>
      isOver() &&
      store.agents.get(id).worktree?.removed === false &&
      !store.checkpoints.wasRewound(sessionId, cwd) &&
      !store.denialsBelow(id).some(({ status }) => status === 'open')
    try {
      const git = this.gitIn(worktree.path, env, SUMMARY_TIMEOUT_MS)
      if (!(await isComplete(git.with({ cwd: worktree.mainCheckout }), worktree.path))) return
      const files = await changedFiles({ top: worktree.path, git, worktree }).catch(() => undefined)
      if (files) this.recordChanges(worktree.path, files)
      if (!parentId || files?.length || !mayRemove() || (await this.terminals.processIn(worktree))) return
      await this.queue.run({ worktree, env, sessionId }, async ({ git: main, perform }) => {
        const removal = mayRemove() && (await prepareCleanUp(main, worktree))
        if (removal) await perform(removal)
      })
    } catch (error) {
      log.warn({ err: error, path: worktree.path }, 'kept a worktree that could not be checked')
    }
  }

  /** Stores the size of a worktree's changes, so that the overview can show it without running git. */
  recordChanges(path: string, files: ChangedFile[]): void {
    this.#update({ path }, ({ outcome }) => ({
      work: summaryOf(files),
      outcome: files.length > 0 ? undefined : outcome,
    }))
  }

  /** Finishes or undoes what the last supervisor had begun. Other work on those repositories waits for it. */
  recover(): void {
    const { store, environments, log } = this.#deps
    for (const { operation } of store.worktrees.unsettled()) {
      const { worktree } = operation
      const [owner] = store.worktrees.ownersOf(worktree.path)
      const env = owner ? this.envOf(owner.sessionId) : withoutCredentials(environments.own)
      this.queue
        .settle({ worktree, env })
        .catch((error: unknown) =>
          log.warn({ err: error, path: worktree.path }, 'could not settle a git operation'),
        )
    }
  }

  close(): Promise<void> {
    return this.queue.close()
  }

  #record(operation: Operation, settlement: Settlement): void {
    const { worktrees } = this.#deps.store
    const { worktree } = operation
    const { path } = worktree
    if (settlement === 'added') {
      this.#update(worktree, () => ({ ...IN_USE, isForeign: undefined }))
      for (const owner of worktrees.ownersOf(path))
        if (isPutAway(owner.worktree) && owner.worktree.branch === worktree.branch)
          worktrees.set(owner, { ...owner.worktree, hasLostBranch: true })
    }
    if (operation.kind !== 'remove') return
    const { outcome } = operation
    if (outcome && (settlement === 'merged' || settlement === 'removed')) this.#tell(path, outcome)
    if (settlement === 'merged') this.#update(worktree, () => ({ outcome, work: undefined }))
    if (settlement !== 'removed') return
    for (const owner of worktrees.ownersOf(path))
      if (outcome?.ignored && !owner.worktree.removed)
        worktrees.addSetAside(outcome.ignored.folder, owner.sessionId)
    // Sessions that shared it get it back together.
    const id = randomUUID()
    this.#update(worktree, ({ base }) => ({
      id,
      removed: true,
      outcome,
      work: undefined,
      base: outcome?.action === 'merge' ? outcome.commit : base,
      branch: outcome?.action === 'keep' ? outcome.branch : ownBranch(path),
      keptAt: outcome?.action === 'keep' ? operation.refs[`refs/heads/${outcome.branch}`] : undefined,
    }))
  }

  /** The agents read it if they are ever resumed. It does not wake them. */
  #tell(path: string, outcome: WorktreeOutcome): void {
    const { worktrees, sessions, mail } = this.#deps.store
    for (const owner of worktrees.ownersOf(path)) {
      if (!owner.worktree.removed && sessions.get(owner.sessionId).capabilities.message)
        mail.post(owner, systemMessage(describeOutcome(outcome, 'agent')))
    }
  }

  #update(worktree: Pick<Worktree, 'id' | 'path'>, change: (worktree: Worktree) => Partial<Worktree>): void {
    const { store } = this.#deps
    store.transaction(() => {
      for (const owner of store.worktrees.sharersOf(worktree))
        store.worktrees.set(owner, { ...owner.worktree, ...change(owner.worktree) })
    })
  }
}
