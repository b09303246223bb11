import { once, setMaxListeners } from 'node:events'
import { join } from 'node:path'
import { Mutex } from 'async-mutex'
import type { Logger } from 'pino'
import { codedOf } from '#shared/errors'
import type { SessionId } from '#shared/ids'
import { coded, type Coded } from '#shared/language/coded'
import type { Environment } from '#shared/session-options'
import { notice, type EntryBody } from '#shared/transcript'
import type { DataFolder } from '../../client/data-folder'
import { FolderReader } from '../../git/checkpoints/folder-reader'
import { sha1 } from '../../git/checkpoints/plumbing'
import { Vault, type Snapshot } from '../../git/checkpoints/vault'
import { isWithin } from '../../platform/paths'
import type { Run } from '../agents/runs'
import type { Environments } from '../credentials/environments'
import type { Anchor, Author, FolderState, Moment } from '../store/checkpoints'
import type { Store } from '../store/store'
import type { AgentRef } from '../store/table'

interface Dependencies {
  store: Store
  folder: DataFolder
  environments: Environments
  /** The supervisor's own. */
  env: Environment
  log: Logger
}

/** A time in which some agent of a session is always at work. */
interface Stretch {
  runs: Set<Run>
  latest: Moment
  /** Nothing has happened since `latest`, so it can stand before the next message. */
  isFresh: boolean
  /** Something that can change a file has run since `latest`. */
  hasActed: boolean
}

/** Where a session's snapshots are kept, and of what. */
export interface Coverage {
  vault: Vault
  /** The lead's first. */
  folders: string[]
  env: Environment
}

/**
 * Reads a session's folders before each of the user's messages, and at both ends of each stretch of work. The
 * former are what a rewind goes back to, and the latter tell the session's changes from anyone else's.
 */
export class Checkpoints {
  readonly #deps: Dependencies
  readonly #closing = new AbortController()
  readonly #vaults = new Map<string, Vault>()
  readonly #readers = new Map<string, FolderReader>()
  readonly #stretches = new Map<SessionId, Stretch>()
  readonly #endings = new WeakMap<Run, Promise<void>>()
  readonly #queues = new Map<SessionId, Mutex>()

  constructor(deps: Dependencies) {
    this.#deps = deps
    setMaxListeners(0, this.#closing.signal)
  }

  /** Notes that a run is at work. If it is the session's only one, a snapshot starts, which nothing waits for yet. */
  enter(run: Run): Stretch {
    const { sessionId } = run.agent
    const stretch = this.#stretches.get(sessionId) ?? {
      runs: new Set(),
      latest: this.#mark(sessionId, this.#atWork(sessionId)),
      isFresh: true,
      hasActed: false,
    }
    this.#stretches.set(sessionId, stretch)
    stretch.runs.add(run)
    return stretch
  }

  /** Starts the checkpoint for a message that the run is about to read, unless the last snapshot will do. */
  prepare(run: Run): Moment {
    const stretch = this.enter(run)
    if (!stretch.isFresh) {
      stretch.latest = this.#mark(run.agent.sessionId, this.#atWork(run.agent.sessionId))
      stretch.isFresh = true
    }
    return stretch.latest
  }

  /** Makes the moment a checkpoint, if these entries, which are about to be appended, hold a message of the user's. */
  anchor(run: Run, moment: Moment, entries: readonly EntryBody[]): void {
    const { store } = this.#deps
    const position = entries.findLastIndex((entry) => entry.kind === 'message' && entry.origin === 'user')
    if (position === -1) return
    store.checkpoints.updateMoment(moment.id, { anchor: this.anchorAtEnd(run.agent, position) })
    this.enter(run).isFresh = false
  }

  /** The present end of an agent's transcript, for the entry that will come `position` places after it. */
  anchorAtEnd({ id: agentId }: AgentRef, position = 0): Anchor {
    const { agents, transcripts } = this.#deps.store
    const through = transcripts.lastSeq(agentId)
    const { definition, beforeHandoffs, reportedTotal } = agents.brief(agentId)
    const { type, color, model, effort, permissionMode, outsideId } = agents.get(agentId)
    const setup = beforeHandoffs && { definition, type, color, model, effort, permissionMode }
    const outside = outsideId === null ? undefined : { id: outsideId, reportedTotal }
    return { agentId, through, seq: through + position + 1, setup, outside }
  }

  /**
   * Resolves once the run may change files: when the snapshots that have started, and any rewind, are complete.
   * With `isForMessage`, what it does counts as coming after the message that it is about to read.
   */
  async beforeActing(run: Run, { isForMessage = false } = {}): Promise<void> {
    const { agent, signal } = run
    if (isForMessage) this.prepare(run)
    const stretch = this.enter(run)
    stretch.hasActed = true
    stretch.isFresh = isForMessage
    const queue = this.#queues.get(agent.sessionId)
    if (!queue) return
    const waiting = new AbortController()
    await Promise.race([this.inTurn(agent.sessionId, () => undefined), once(signal, 'abort', waiting)])
    waiting.abort()
    signal.throwIfAborted()
  }

  /** Notes that a run is over. After the session's last one, it resolves once the folders have been read again. */
  async leave(run: Run): Promise<void> {
    const { sessionId } = run.agent
    const stretch = this.#stretches.get(sessionId)
    if (stretch?.runs.delete(run) && stretch.runs.size === 0)
      this.#endings.set(run, this.#end(sessionId, stretch))
    await this.#endings.get(run)
  }

  async #end(sessionId: SessionId, stretch: Stretch): Promise<void> {
    this.#stretches.delete(sessionId)
    if (this.#closing.signal.aborted) return
    try {
      const { checkpoints, agents, sessions } = this.#deps.store
      // If the agents only talked, whatever has changed since is someone else's doing.
      if (stretch.hasActed) this.#mark(sessionId, 'others')
      else checkpoints.updateMoment(stretch.latest.id, { author: 'others' })
      // An empty worktree is about to be removed, which must not happen while it is being read.
      if (stretch.hasActed || agents.get(sessions.get(sessionId).leadId).worktree)
        await this.inTurn(sessionId, () => undefined)
    } catch (error) {
      this.#deps.log.warn({ err: error, sessionId }, 'could not record the end of a stretch of work')
    }
  }

  /** Notes that a command of the session's has gone to the background. */
  noteBackground(sessionId: SessionId): void {
    const stretch = this.#stretches.get(sessionId)
    if (stretch) this.#deps.store.checkpoints.updateMoment(stretch.latest.id, { author: 'background' })
  }

  /** Records the present moment, and reads the folders for it. Call it in the session's turn. */
  async readNow(sessionId: SessionId): Promise<Moment> {
    const stretch = this.#stretches.get(sessionId)
    const moment = this.#deps.store.checkpoints.addMoment(
      sessionId,
      stretch ? this.#atWork(sessionId) : 'others',
    )
    if (stretch) Object.assign(stretch, { latest: moment, isFresh: false, hasActed: true })
    await this.#read(moment)
    return moment
  }

  /** Records a moment, and reads the folders for it once the session's earlier work on them is done. */
  #mark(sessionId: SessionId, author: Author): Moment {
    const moment = this.#deps.store.checkpoints.addMoment(sessionId, author)
    this.inTurn(sessionId, () => this.#read(moment)).catch((error: unknown) => {
      if (!this.#closing.signal.aborted) this.#deps.log.warn({ err: error, sessionId }, 'a checkpoint failed')
    })
    return moment
  }

  /** Reads the folders, and stores that as their state at the moment. Call it in the session's turn. */
  async #read({ id: momentId, sessionId }: Moment): Promise<void> {
    const { store } = this.#deps
    const coverage = this.coverageOf(sessionId)
    const vault = this.#vaultNameOf(sessionId)
    for (const folder of coverage.folders) {
      const state = await this.stateOf(coverage, folder)
      store.transaction(() => {
        if (!store.archive.find(sessionId)) {
          store.checkpoints.markUnpruned(vault)
          return
        }
        if (state.fault) this.#warn(sessionId, folder, state.fault)
        store.checkpoints.addState(vault, { momentId, folder, ...state })
      })
    }
  }

  /** A folder as it is now. Unless that is stored, it lasts only until a session of the project is deleted. */
  async stateOf({ vault, env }: Coverage, folder: string): Promise<Pick<FolderState, 'snapshot' | 'fault'>> {
    const key = `${vault.path}\0${folder}`
    const reader = this.#readers.get(key) ?? new FolderReader(vault, folder, this.#deps.folder.root)
    this.#readers.set(key, reader)
    try {
      return { snapshot: await reader.snapshot(env), fault: null }
    } catch (error) {
      this.#closing.signal.throwIfAborted()
      return { snapshot: null, fault: codedOf(error) }
    }
  }

  firstSnapshot(sessionId: SessionId, folder: string): Snapshot | undefined {
    return this.#deps.store.checkpoints.states(sessionId, folder)[0]?.snapshot ?? undefined
  }

  coverageOf(sessionId: SessionId): Coverage {
    const { store, environments } = this.#deps
    const session = store.sessions.get(sessionId)
    const all = [...new Set([store.agents.get(session.leadId).cwd, ...(session.options.addDirs ?? [])])]
    const folders = all.filter((each, index) => !all.slice(0, index).some((other) => isWithin(each, other)))
    return { vault: this.#vault(this.#vaultNameOf(sessionId)), folders, env: environments.of(session) }
  }

  /** Runs work on a session's folders after what has already been asked for. */
  inTurn<T>(sessionId: SessionId, work: () => T | Promise<T>): Promise<T> {
    const queue = this.#queues.get(sessionId) ?? new Mutex()
    this.#queues.set(sessionId, queue)
    return queue.runExclusive(work).finally(() => {
      if (!queue.isLocked() && this.#queues.get(sessionId) === queue) this.#queues.delete(sessionId)
    })
  }

  /** Removes the files that only deleted sessions held. */
  async prune(): Promise<void> {
    const { store, env } = this.#deps
    for (const due of store.checkpoints.unpruned()) {
      await this.#vault(due.vault).prune(() => store.checkpoints.snapshotsIn(due.vault), env)
      store.checkpoints.markPruned(due)
    }
  }

  /** Ends the work under way, which the next supervisor does again. */
  async close(): Promise<void> {
    this.#closing.abort()
    await Promise.all(Array.from(this.#queues.keys(), (id) => this.inTurn(id, () => undefined)))
  }

  #atWork(sessionId: SessionId): Author {
    const hasCommands = this.#deps.store.agents.commandOwners().some((agent) => agent.sessionId === sessionId)
    return hasCommands ? 'background' : 'agents'
  }

  /** Once, until the folder has been read again. A worktree that is gone needs no warning. */
  #warn(sessionId: SessionId, folder: string, why: Coded): void {
    const { checkpoints, sessions, transcripts } = this.#deps.store
    if (why.code === 'checkpoint.noFolder' || checkpoints.states(sessionId, folder).at(-1)?.fault) return
    const lead = { id: sessions.get(sessionId).leadId, sessionId }
    transcripts.append(lead, [notice('warning', coded('checkpoint.missed', { folder, why }))])
  }

  /** It stays the same if the project is moved. */
  #vaultNameOf(sessionId: SessionId): string {
    const { checkpoints, sessions } = this.#deps.store
    const { repository, options } = sessions.get(sessionId)
    return checkpoints.vaultOf(sessionId) ?? sha1(repository ?? options.cwd)
  }

  #vault(name: string): Vault {
    const vault =
      this.#vaults.get(name) ?? new Vault(join(this.#deps.folder.checkpoints, name), this.#closing.signal)
    this.#vaults.set(name, vault)
    return vault
  }
}
