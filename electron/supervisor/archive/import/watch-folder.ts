import { existsSync, readdirSync, watch, type FSWatcher } from 'node:fs'
import { basename, dirname, join } from 'node:path'
import { setTimeout as delay } from 'node:timers/promises'
import { isDeepStrictEqual } from 'node:util'
import { unlessThrown } from '#shared/errors'
import type { SessionId } from '#shared/ids'
import { isRecent, Processes, type Liveness } from './liveness'
import { sessionIdOf, type ArchiveHost, type Job, type TerminalState } from './protocol'
import { Finder, listTranscripts, modifiedAt, withOwnIdentity, sizeOf, statOf, type Source } from './discover'
import { fingerprintOf, SessionReader } from './session-reader'

const TICK_MS = 200
/** While nothing is at work, the processes are looked at only this often. */
const IDLE_MS = 1000
/** Not every file system reports changes, so all folders are also looked through this often. */
const RESCAN_MS = 30_000
/** A subagent may be at work long after its lead's last line. For this long, its folder is watched too. */
const SUBAGENTS_MS = 24 * 60 * 60 * 1000

interface Followed {
  source: Source
  reader?: SessionReader
  fingerprint?: string
  /** As it was last read. */
  liveness?: Liveness | null
}

/**
 * Follows the sessions that Claude Code is running or writing, and leaves older ones alone. It watches only a few folders and
 * polls the live sessions, since a watch on every file would not scale to a long history.
 */
export class FolderWatcher {
  readonly #job: Job
  readonly #host: ArchiveHost
  readonly #finder = new Finder()
  /** By project, and by the folder in it that each one watches. */
  readonly #watchers = new Map<string, Map<string, FSWatcher | undefined>>()
  /** The projects in which a file has changed, and whether it was one of a session that is not followed. */
  readonly #changed = new Map<string, boolean>()
  readonly #followed = new Map<string, Followed>()
  readonly #processes: Processes
  #reported: Map<SessionId, TerminalState> | undefined
  #listedVersion: number | undefined

  constructor(job: Job, host: ArchiveHost) {
    this.#job = job
    this.#host = host
    this.#processes = new Processes(job.path)
  }

  async run(): Promise<never> {
    for (let rescanAt = 0, lookAt = 0; ;) {
      const isRescan = performance.now() > rescanAt
      if (isRescan) rescanAt = performance.now() + RESCAN_MS
      this.#watchProjects(isRescan)
      const isAnyAtWork = this.#followed.values().some((followed) => this.#isAtWork(followed))
      if (isAnyAtWork || this.#changed.size > 0 || performance.now() > lookAt) {
        lookAt = performance.now() + IDLE_MS
        await this.#look()
      }
      await delay(TICK_MS)
    }
  }

  #isAtWork({ source, liveness }: Followed): boolean {
    return !!liveness && this.#processes.running.get(source.id)?.status !== 'waiting'
  }

  async #look(): Promise<void> {
    // A session that was resumed, or has long been waiting, has files that are not recent.
    for (const id of await this.#processes.refresh()) {
      for (const project of this.#watchers.keys())
        if (existsSync(join(project, `${id}.jsonl`))) this.#changed.set(project, true)
    }
    const changed = new Map(this.#changed)
    this.#changed.clear()
    for (const [project, hasNews] of changed) if (hasNews) this.#scan(project)
    for (const followed of this.#followed.values()) {
      const { source, liveness } = followed
      const isDue = liveness !== null || this.#processes.livenessOf(source.id, 0) !== null
      if (isDue || changed.has(source.folder)) await this.#catchUp(followed)
    }
    await this.#reportStates()
  }

  async #reportStates(): Promise<void> {
    const states = new Map<SessionId, TerminalState>()
    for (const [id, { status, waitingFor, statusUpdatedAt: at = 0 }] of this.#processes.running) {
      const { source, reader } = this.#followed.get(id) ?? {}
      const started = new Map(reader?.started)
      states.set(sessionIdOf(source?.identity ?? id), { status, waitingFor, at, started })
    }
    if (!isDeepStrictEqual(states, this.#reported)) await this.#host.states(states)
    this.#reported = states
  }

  #watchProjects(isRescan: boolean): void {
    const { path } = this.#job
    const version = statOf(path)?.ctimeMs
    if (version === this.#listedVersion && !isRescan) return
    this.#listedVersion = version
    const entries = existsSync(path) ? readdirSync(path, { withFileTypes: true }) : []
    const folders = new Set(entries.filter((entry) => !entry.isFile()).map(({ name }) => join(path, name)))
    for (const [folder, watchers] of this.#watchers) {
      if (folders.has(folder) && !isRescan) continue
      for (const watcher of watchers.values()) watcher?.close()
      this.#watchers.delete(folder)
    }
    for (const folder of folders) {
      if (this.#watchers.has(folder)) continue
      this.#watchers.set(folder, new Map())
      this.#watch(folder, folder)
      this.#changed.set(folder, true)
    }
  }

  /** If the folder cannot be watched, the next rescan finds its changes. */
  #watch(project: string, folder: string, transcript?: string): void {
    const watchers = this.#watchers.get(project)
    if (!watchers || watchers.has(folder)) return
    const markChanged = (_event: string, name: string | null): void => {
      const isNew = !this.#followed.has(basename(transcript ?? name ?? '', '.jsonl'))
      this.#changed.set(project, isNew || this.#changed.get(project) === true)
    }
    const watcher = unlessThrown(() => watch(folder, markChanged).on('error', () => undefined))
    watchers.set(folder, watcher)
  }

  #scan(folder: string): void {
    const paths = listTranscripts(folder, [], 0)
    const recent = paths.flatMap((path) => {
      const subagents = subagentFiles(path)
      const files = [path, ...subagents]
      const latest = files.reduce((time, file) => Math.max(time, statOf(file)?.mtimeMs ?? 0), 0)
      if (Date.now() - latest < SUBAGENTS_MS)
        for (const file of subagents) this.#watch(folder, dirname(file), path)
      return this.#isCurrent(basename(path, '.jsonl'), latest) ? files : []
    })
    if (recent.length === 0) return
    for (const source of this.#finder.group([...new Set([...paths, ...recent])])) {
      const followed = this.#followed.get(source.id)
      if (followed?.source.folder === folder)
        followed.source = { ...source, identity: followed.source.identity }
      else if (!followed && this.#isCurrent(source.id, modifiedAt(source)))
        this.#followed.set(source.id, { source })
    }
  }

  #isCurrent(id: string, modified: number): boolean {
    return isRecent(modified) || this.#processes.running.has(id)
  }

  async #catchUp(followed: Followed): Promise<void> {
    const { id, identity, files, summaries } = followed.source
    const paths = files.flatMap(({ path }) => [path, ...subagentFiles(path)])
    const found = this.#finder.group([...new Set(paths)]).find((source) => source.id === id)
    const source = { ...(found ?? followed.source), identity, summaries }
    const isCurrent = found !== undefined && this.#isCurrent(id, modifiedAt(source))
    const liveness = isCurrent ? this.#processes.livenessOf(id, modifiedAt(source)) : null
    const fingerprint = fingerprintOf(source)
    if (!isCurrent) this.#followed.delete(id)
    if (fingerprint === followed.fingerprint && isDeepStrictEqual(liveness, followed.liveness)) return
    const sessionId = sessionIdOf(identity)
    const [cursor] = await this.#host.cursors([sessionId])
    const separate = withOwnIdentity(source, cursor)
    if (separate) return void this.#followed.set(id, { source: separate })
    // The user deleted this session. It comes back only if its files grow.
    if (!cursor && (!isCurrent || sizeOf(source) <= ((await this.#host.deletedSize(sessionId)) ?? -1))) {
      Object.assign(followed, { fingerprint, liveness })
      return
    }
    if (!followed.reader || followed.reader.isExport) followed.reader = new SessionReader(source, cursor)
    for (const batch of followed.reader.read(source, liveness, { bytes: 0, problems: [] })) {
      const [isWritten] = await this.#host.write([batch])
      if (isWritten) continue
      this.#followed.set(id, { source })
      return
    }
    Object.assign(followed, { fingerprint, liveness })
  }
}

function subagentFiles(transcript: string): string[] {
  return listTranscripts(join(transcript.replace(/\.jsonl$/, ''), 'subagents'), [])
}
