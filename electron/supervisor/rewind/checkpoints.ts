import { once, setMaxListeners } from 'node:events'
import { basename, join, relative } from 'node:path'
import { Mutex } from 'async-mutex'
import type { Logger } from 'pino'
import { codedOf } from '#shared/errors'
import type { SessionId } from '#shared/ids'
import { coded, type Coded } from '#shared/language/coded'
import type { Environment } from '#shared/session-options'
import { notice, type EntryBody } from '#shared/transcript'
import type { DataFolder } from '../../client/data-folder'
import { FileReader } from '../../git/checkpoints/file-reader'
import { FolderReader } from '../../git/checkpoints/folder-reader'
import { sha1 } from '../../git/checkpoints/plumbing'
import { Vault, type Snapshot } from '../../git/checkpoints/vault'
import { realPathOf } from '../../git/project'
import { exists, isPutAway } from '../../git/worktree'
import { isWithin } from '../../platform/paths'
import type { Reach } from '../../runtimes/host'
import type { Run } from '../agents/runs'
import type { Environments } from '../credentials/environments'
import type { Anchor, Author, FolderState, Moment } from '../store/checkpoints'
import type { Store } from '../store/store'
import type { AgentRef } from '../store/table'
import { areaOf, areasOf, holds, isKept, pastOf, type Coverage } from './coverage'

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

/**
 * Reads a session's folders before each of the user's messages, and at both ends of each stretch of work. The
 * former are what a rewind goes back to, and the latter tell the session's changes from anyone else's.
 */
export class Checkpoints {
  readonly #deps: Dependencies
  readonly #closing = new AbortController()
  readonly #vaults = new Map<string, Vault>()
  readonly #readers = new Map<string, FolderReader | FileReader>()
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
   * With `isForMessage`, what it does counts as coming after the message that it is about to read. With `onlyReads`,
   * the folders need not be read again for its sake.
   */
  async beforeActing(run: Run, { isForMessage = false, onlyReads = false } = {}): Promise<void> {
    if (isForMessage) this.prepare(run)
    const stretch = this.enter(run)
    stretch.hasActed ||= !onlyReads
    stretch.isFresh = isForMessage
    if (this.#queues.has(run.agent.sessionId)) await this.#awaitTurn(run, () => undefined)
  }

  /** Resolves once the agent's own folder, which may be a worktree, and what its call reaches have been read. */
  cover(run: Run, { file, folders = [] }: Reach): Promise<void> {
    const { store, folder: dataFolder } = this.#deps
    const { id, sessionId } = run.agent
    const { latest } = this.enter(run)
    return this.#awaitTurn(run, async () => {
      const add = (coverage: Coverage, area: string): Promise<void> =>
        this.#readArea(store.checkpoints.addMoment(sessionId, this.#atWork(sessionId)), coverage, area)
      const read = (): FolderState[] => store.checkpoints.statesFrom(latest)
      for (const folder of [store.agents.get(id).cwd, ...(await Promise.all(folders.map(realPathOf)))])
        if (!read().some((state) => holds(state.folder, folder)))
          await add(this.coverageOf(sessionId), folder)
      if (file === undefined) return
      const [path, data] = await Promise.all([realPathOf(file), realPathOf(dataFolder.root)])
      const coverage = this.coverageOf(sessionId)
      if (isWithin(path, data)) return
      const states = read()
      if ((await isKept(coverage, states, path)) && !(await this.#isNewAndIgnored(coverage, states, path)))
        return
      const past = await pastOf(coverage, path, (folder) => store.checkpoints.states(sessionId, folder))
      store.transaction(() => {
        for (const state of past) store.checkpoints.addState(basename(coverage.vault.path), state)
      })
      await add({ ...coverage, files: [path] }, path)
    })
  }

  /** A folder's snapshot names only the ignored files that exist, and will never hold this one. */
  async #isNewAndIgnored(coverage: Coverage, states: FolderState[], file: string): Promise<boolean> {
    const folder = areaOf(coverage, file)
    const reader = folder && this.#readerOf(coverage, folder)
    if (!folder || !(reader instanceof FolderReader) || (await exists(file))) return false
    if (!(await reader.ignores(file, coverage.env))) return false
    // A folder goes on holding a file until a snapshot finds it gone.
    const last = states.findLast((state) => state.folder === folder)?.snapshot
    return !(last && (await coverage.vault.has(last, relative(folder, file), coverage.env)))
  }

  async #awaitTurn({ agent, signal }: Run, work: () => Promise<void> | undefined): Promise<void> {
    const waiting = new AbortController()
    await Promise.race([this.inTurn(agent.sessionId, work), once(signal, 'abort', waiting)]).finally(() =>
      waiting.abort(),
    )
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
      // If the agents only talked and read, whatever has changed since is someone else's doing.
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
    if (stretch) this.#deps.store.checkpoints.setAuthorFrom(stretch.latest, 'background')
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
  async #read(moment: Moment): Promise<void> {
    const coverage = this.coverageOf(moment.sessionId)
    await Promise.all(areasOf(coverage).map((area) => this.#readArea(moment, coverage, area)))
  }

  async #readArea({ id: momentId, sessionId }: Moment, coverage: Coverage, area: string): Promise<void> {
    const { store } = this.#deps
    const vault = basename(coverage.vault.path)
    const state = await this.stateOf(coverage, area)
    store.transaction(() => {
      if (!store.archive.find(sessionId)) {
        store.checkpoints.markUnpruned(vault)
        return
      }
      if (state.fault) this.#warn(sessionId, area, state.fault)
      // Only a snapshot tells a file from a folder.
      if (state.fault && coverage.files.includes(area) && !this.firstSnapshot(sessionId, area)) return
      store.checkpoints.addState(vault, { momentId, folder: area, ...state })
    })
  }

  /** An area as it is now. Unless that is stored, it lasts only until a session of the project is deleted. */
  async stateOf(coverage: Coverage, area: string): Promise<Pick<FolderState, 'snapshot' | 'fault'>> {
    if (coverage.putAway && isWithin(area, coverage.putAway))
      return { snapshot: null, fault: coded('checkpoint.noFolder') }
    try {
      return { snapshot: await this.#readerOf(coverage, area).snapshot(coverage.env), fault: null }
    } catch (error) {
      this.#closing.signal.throwIfAborted()
      return { snapshot: null, fault: codedOf(error) }
    }
  }

  #readerOf({ vault, files }: Coverage, area: string): FolderReader | FileReader {
    const isFile = files.includes(area)
    const key = [vault.path, area, isFile].join('\0')
    const reader =
      this.#readers.get(key) ??
      (isFile ? new FileReader(vault, area) : new FolderReader(vault, area, this.#deps.folder.root))
    this.#readers.set(key, reader)
    return reader
  }

  firstSnapshot(sessionId: SessionId, area: string): Snapshot | undefined {
    return this.#deps.store.checkpoints.states(sessionId, area)[0]?.snapshot ?? undefined
  }

  coverageOf(sessionId: SessionId): Coverage {
    const { store, environments } = this.#deps
    const session = store.sessions.get(sessionId)
    const lead = store.agents.get(session.leadId)
    const given = [...new Set([lead.cwd, ...(session.options.addDirs ?? [])])]
    const folders = given.filter((each, index) => !given.slice(0, index).some((other) => holds(other, each)))
    const later = store.checkpoints.areas(sessionId).filter(({ path }) => !folders.includes(path))
    const agents = later.length > 0 ? store.agents.inSession(sessionId) : []
    const gone = agents.flatMap(({ worktree }) => (worktree?.removed ? [worktree.path] : []))
    const files: string[] = []
    for (const { path, isFile } of later)
      if (!gone.some((worktree) => isWithin(path, worktree))) (isFile ? files : folders).push(path)
    const putAway = lead.worktree && isPutAway(lead.worktree) ? lead.worktree.path : undefined
    const vault = this.#vault(this.#vaultNameOf(sessionId))
    return { vault, folders, files, putAway, env: environments.of(session) }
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
