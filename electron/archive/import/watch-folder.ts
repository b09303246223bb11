import { existsSync, readdirSync, statSync, watch, type FSWatcher } from 'node:fs'
import { join } from 'node:path'
import { setTimeout as delay } from 'node:timers/promises'
import { sessionIdOf } from './batch'
import { Finder, listTranscripts, modifiedAt, type Source } from './discover'
import type { ArchiveHost, Job } from './protocol'
import { fingerprintOf, SessionReader } from './session-reader'

const TICK_MS = 200
/** A session whose files have been still for this long is taken to have ended. */
const QUIET_MS = 10 * 60 * 1000
/** Not every file system reports changes, so all folders are also looked through this often. */
const RESCAN_MS = 30_000

interface Followed {
  source: Source
  reader?: SessionReader
  fingerprint?: string
}

/**
 * Follows the sessions that Claude Code is writing, and leaves older ones alone. It watches only the projects'
 * own folders and polls the few live sessions, since a watch on every file would not scale to a long history.
 */
export class FolderWatcher {
  readonly #job: Job
  readonly #host: ArchiveHost
  readonly #finder = new Finder()
  readonly #watchers = new Map<string, FSWatcher | undefined>()
  readonly #stirred = new Set<string>()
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
      for (const folder of this.#stirred) this.#lookThrough(folder)
      this.#stirred.clear()
      for (const followed of this.#followed.values()) await this.#catchUp(followed)
      await delay(TICK_MS)
    }
  }

  #watchProjects(isRescan: boolean): void {
    const { path } = this.#job
    const entries = existsSync(path) ? readdirSync(path, { withFileTypes: true }) : []
    const folders = new Set(entries.filter((entry) => !entry.isFile()).map(({ name }) => join(path, name)))
    for (const [folder, watcher] of this.#watchers) {
      if (folders.has(folder) && !isRescan) continue
      watcher?.close()
      this.#watchers.delete(folder)
    }
    for (const folder of folders) {
      if (this.#watchers.has(folder)) continue
      this.#watchers.set(folder, this.#watch(folder))
      this.#stirred.add(folder)
    }
  }

  /** Where a watch cannot be had, the next rescan stands in for it. */
  #watch(folder: string): FSWatcher | undefined {
    try {
      return watch(folder, (_event, name) => {
        const isFollowed = this.#followed.has(name?.replace(/\.jsonl$/, '') ?? '')
        if (!isFollowed) this.#stirred.add(folder)
      }).on('error', () => undefined)
    } catch {
      return undefined
    }
  }

  #lookThrough(folder: string): void {
    const paths = listTranscripts(folder, [], 0)
    const recent = paths.filter((path) => isRecent(statSync(path, { throwIfNoEntry: false })?.mtimeMs ?? 0))
    if (recent.length === 0) return
    for (const source of this.#finder.group([...paths, ...recent.flatMap(subagentFiles)])) {
      const followed = this.#followed.get(source.id)
      if (followed?.source.folder === folder) followed.source = source
      else if (!followed && isRecent(modifiedAt(source))) this.#followed.set(source.id, { source })
    }
  }

  async #catchUp(followed: Followed): Promise<void> {
    const { id, files, summaries } = followed.source
    const paths = files.flatMap(({ path }) => [path, ...subagentFiles(path)])
    const found = this.#finder.group([...new Set(paths)]).find((source) => source.id === id)
    const source = { ...(found ?? followed.source), summaries }
    const isLive = found !== undefined && isRecent(modifiedAt(source))
    const fingerprint = fingerprintOf(source)
    if (isLive && fingerprint === followed.fingerprint) return
    const [cursor] = await this.#host.cursors([sessionIdOf(id)])
    if (!isLive) this.#followed.delete(id)
    // The user has deleted it. Only a change to its files brings it back.
    if (!isLive && !cursor) return
    followed.reader ??= new SessionReader(id, cursor, this.#job.models)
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
