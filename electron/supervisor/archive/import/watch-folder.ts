import { existsSync, readdirSync, watch, type FSWatcher } from 'node:fs'
import { basename, dirname, join } from 'node:path'
import { setTimeout as delay } from 'node:timers/promises'
import { sessionIdOf, type ArchiveHost, type Job } from './protocol'
import { Finder, listTranscripts, modifiedAt, withOwnIdentity, sizeOf, statOf, type Source } from './discover'
import { fingerprintOf, SessionReader } from './session-reader'

const TICK_MS = 200
/** A session whose files have been still for this long is taken to have ended. */
const QUIET_MS = 10 * 60 * 1000
/** Not every file system reports changes, so all folders are also looked through this often. */
const RESCAN_MS = 30_000
/** A subagent may be at work long after its lead's last line. For this long, its folder is watched too. */
const SUBAGENTS_MS = 24 * 60 * 60 * 1000

interface Followed {
  source: Source
  reader?: SessionReader
  fingerprint?: string
}

/**
 * Follows the sessions that Claude Code is writing, and leaves older ones alone. It watches only a few folders and
 * polls the live sessions, since a watch on every file would not scale to a long history.
 */
export class FolderWatcher {
  readonly #job: Job
  readonly #host: ArchiveHost
  readonly #finder = new Finder()
  /** By project, and by the folder in it that each one watches. */
  readonly #watchers = new Map<string, Map<string, FSWatcher | undefined>>()
  readonly #changed = new Set<string>()
  readonly #followed = new Map<string, Followed>()

  constructor(job: Job, host: ArchiveHost) {
    this.#job = job
    this.#host = host
  }

  async run(): Promise<never> {
    for (let scannedAt = 0; ;) {
      const isRescan = Date.now() - scannedAt > RESCAN_MS
      if (isRescan) scannedAt = Date.now()
      this.#watchProjects(isRescan)
      for (const folder of this.#changed) this.#scan(folder)
      this.#changed.clear()
      for (const followed of this.#followed.values()) await this.#catchUp(followed)
      await delay(TICK_MS)
    }
  }

  #watchProjects(isRescan: boolean): void {
    const { path } = this.#job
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
      this.#changed.add(folder)
    }
  }

  /** If the folder cannot be watched, the next rescan finds its changes. */
  #watch(project: string, folder: string, transcript?: string): void {
    const watchers = this.#watchers.get(project)
    if (!watchers || watchers.has(folder)) return
    const markChanged = (_event: string, name: string | null): void => {
      if (!this.#followed.has(basename(transcript ?? name ?? '', '.jsonl'))) this.#changed.add(project)
    }
    try {
      watchers.set(
        folder,
        watch(folder, markChanged).on('error', () => undefined),
      )
    } catch {
      watchers.set(folder, undefined)
    }
  }

  #scan(folder: string): void {
    const paths = listTranscripts(folder, [], 0)
    const recent = paths.flatMap((path) => {
      const subagents = subagentFiles(path)
      const files = [path, ...subagents]
      const latest = files.reduce((time, file) => Math.max(time, statOf(file)?.mtimeMs ?? 0), 0)
      if (Date.now() - latest < SUBAGENTS_MS)
        for (const file of subagents) this.#watch(folder, dirname(file), path)
      return isRecent(latest) ? files : []
    })
    if (recent.length === 0) return
    for (const source of this.#finder.group([...new Set([...paths, ...recent])])) {
      const followed = this.#followed.get(source.id)
      if (followed?.source.folder === folder)
        followed.source = { ...source, identity: followed.source.identity }
      else if (!followed && isRecent(modifiedAt(source))) this.#followed.set(source.id, { source })
    }
  }

  async #catchUp(followed: Followed): Promise<void> {
    const { id, identity, files, summaries } = followed.source
    const paths = files.flatMap(({ path }) => [path, ...subagentFiles(path)])
    const found = this.#finder.group([...new Set(paths)]).find((source) => source.id === id)
    const source = { ...(found ?? followed.source), identity, summaries }
    const isLive = found !== undefined && isRecent(modifiedAt(source))
    const fingerprint = fingerprintOf(source)
    if (isLive && fingerprint === followed.fingerprint) return
    const sessionId = sessionIdOf(identity)
    const [cursor] = await this.#host.cursors([sessionId])
    const separate = withOwnIdentity(source, cursor)
    if (separate) return void this.#followed.set(id, { source: separate })
    if (!isLive) this.#followed.delete(id)
    // The user deleted this session. It comes back only if its files grow.
    if (!cursor && (!isLive || sizeOf(source) <= ((await this.#host.deletedSize(sessionId)) ?? -1))) {
      followed.fingerprint = fingerprint
      return
    }
    if (!followed.reader || followed.reader.isExport) followed.reader = new SessionReader(source, cursor)
    for (const batch of followed.reader.read(source, isLive, { bytes: 0, problems: [] })) {
      const [isWritten] = await this.#host.write([batch])
      if (isWritten) continue
      this.#followed.set(id, { source })
      return
    }
    followed.fingerprint = fingerprint
  }
}

function isRecent(time: number): boolean {
  return Date.now() - time < QUIET_MS
}

function subagentFiles(transcript: string): string[] {
  return listTranscripts(join(transcript.replace(/\.jsonl$/, ''), 'subagents'), [])
}
