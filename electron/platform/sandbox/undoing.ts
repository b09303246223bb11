import { randomUUID } from 'node:crypto'
import {
  cpSync,
  lstatSync,
  mkdirSync,
  readFileSync,
  readlinkSync,
  rmSync,
  symlinkSync,
  writeFileSync,
  type Stats,
} from 'node:fs'
import { basename, dirname, join } from 'node:path'
import { performance } from 'node:perf_hooks'
import { unlessThrown } from '#shared/errors'
import { realPath } from './mounts'

const LOOK_AFTER_MS = 10
/** How far a change may be from its report. It seems earlier when this process is busy, and later when the command is. */
const REPORT_DELAY_MS = 500
const MAX_UNDOINGS = 3
const MAX_COPIED_BYTES = 128 * 1024

export interface Watch {
  paths: readonly string[]
  /** Files that are mounted read-only. The mount is lost when someone outside replaces one, as git and editors do. */
  files: readonly string[]
  /** What in a `.git` that no mount guards would have git run a program. */
  risksIn: (dotGit: string) => Promise<string[]>
  /** Where to keep what is taken away. */
  keepIn: string
  /** The command keeps putting back what was taken away. */
  onPersistence: () => void
}

/** Undoes what no mount can prevent: a new file at a guarded name, a replaced link, or a new repository's hooks. */
export class Undoing {
  /** What was taken away, and where it is now. */
  readonly undone = new Map<string, string>()
  readonly #watch: Watch
  readonly #startedAt = Date.now()
  /** Each path's link, or undefined if nothing may be there. */
  readonly #expected: Map<string, string | undefined>
  /** Each `.git` that the command wrote to, and whether it made that or moved it there. */
  readonly #repositories = new Map<string, { isNew: boolean; isChecked: boolean }>()
  /** Each of the files as it was, and when the command last went for it. */
  readonly #originals = new Map<
    string,
    { content: Buffer; stats: Stats; tried?: { from: number; to: number } }
  >()
  /** The watched paths that the command has gone for by name, however long its write then takes. */
  readonly #named = new Set<string>()
  #repeats = 0
  #writingSince: number | undefined
  #lastWriteAt = 0
  #busyAtLastLook = performance.eventLoopUtilization().active
  #checking = Promise.resolve()
  #timer: NodeJS.Timeout | undefined
  #lateTimer: NodeJS.Timeout | undefined

  constructor(watch: Watch) {
    this.#watch = watch
    this.#expected = new Map(watch.paths.map((path) => [path, linkAt(path)]))
    for (const path of watch.files) {
      const stats = statsAt(path)
      const content =
        stats?.isFile() && stats.size <= MAX_COPIED_BYTES && unlessThrown(() => readFileSync(path))
      if (stats && content) this.#originals.set(path, { content, stats })
    }
  }

  /** The command is about to write there. */
  sawWrite(path: string): void {
    const dotGit = /^.*\/\.git(?=\/|$)/.exec(path)?.[0]
    if (dotGit) {
      const isNew = path === dotGit || this.#repositories.get(dotGit)?.isNew === true
      this.#repositories.set(dotGit, { isNew, isChecked: false })
    }
    const original = this.#originals.get(path)
    if (original) {
      // The report may have waited for as long as this process has been busy.
      const busy = performance.eventLoopUtilization().active - this.#busyAtLastLook
      original.tried = { from: Date.now() - busy - REPORT_DELAY_MS, to: Date.now() + REPORT_DELAY_MS }
    }
    if (this.#expected.has(path)) this.#named.add(path)
    this.#lastWriteAt = Date.now()
    this.#writingSince ??= this.#lastWriteAt
    this.#lateTimer = this.#lateTimer?.refresh() ?? setTimeout(() => this.#look(), REPORT_DELAY_MS)
    this.#timer ??= setTimeout(() => this.#look(), LOOK_AFTER_MS)
  }

  /** What was reported so far was bubblewrap's own work. */
  start(): void {
    for (const original of this.#originals.values()) original.tried = undefined
    this.#named.clear()
  }

  /** The command has ended. */
  async finish(): Promise<void> {
    clearTimeout(this.#lateTimer)
    await this.#checking
    for (const repository of this.#repositories.values()) repository.isChecked = false
    this.#look()
    await this.#checking
  }

  #look(): void {
    const since = this.#writingSince ?? Infinity
    this.#busyAtLastLook = performance.eventLoopUtilization().active
    clearTimeout(this.#timer)
    this.#timer = this.#writingSince = undefined
    for (const [path, link] of this.#expected) {
      const stats = statsAt(path)
      if (link === undefined ? !stats : linkAt(path) === link) continue
      // What changed while the command wrote nothing is somebody else's work, but nobody makes a `commondir`.
      const changedAt = stats?.ctimeMs ?? Date.now()
      const isOwn =
        this.#named.delete(path) ||
        changedAt > since - REPORT_DELAY_MS ||
        (changedAt > this.#lastWriteAt && changedAt < this.#lastWriteAt + REPORT_DELAY_MS)
      if (!isOwn && basename(path) !== 'commondir') this.#expected.delete(path)
      else if (this.#takeAway(path) && link !== undefined) unlessThrown(() => symlinkSync(link, path))
    }
    for (const [path, original] of this.#originals) {
      const { content, stats, tried } = original
      if (!tried) continue
      const changedAt = statsAt(path)?.ctimeMs ?? tried.to
      const isOwn = changedAt >= tried.from && changedAt <= tried.to
      if (changedAt === stats.ctimeMs || !isOwn || !this.#takeAway(path)) continue
      unlessThrown(() => writeFileSync(path, content, { flag: 'wx', mode: stats.mode }))
      original.stats = statsAt(path) ?? stats
      original.tried = undefined
    }
    this.#checking = this.#checking.then(() => this.#checkRepositories())
  }

  async #checkRepositories(): Promise<void> {
    for (const [written, repository] of this.#repositories) {
      if (repository.isChecked) continue
      repository.isChecked = true
      for (const path of await this.#watch.risksIn(join(realPath(dirname(written)), '.git'))) {
        if (repository.isNew || (statsAt(path)?.ctimeMs ?? 0) >= this.#startedAt) this.#takeAway(path)
      }
    }
  }

  #takeAway(path: string): boolean {
    // A folder above may have become a link, which must not lead this process elsewhere.
    if (realPath(dirname(path)) !== dirname(path)) return false
    const kept = join(this.#watch.keepIn, `${randomUUID().slice(0, 8)}-${basename(path)}`)
    unlessThrown(() => {
      mkdirSync(this.#watch.keepIn, { recursive: true })
      cpSync(path, kept, { recursive: true, verbatimSymlinks: true })
    })
    unlessThrown(() => rmSync(path, { recursive: true, force: true }))
    if (this.undone.has(path) && ++this.#repeats === MAX_UNDOINGS) this.#watch.onPersistence()
    this.undone.set(path, kept)
    return true
  }
}

function statsAt(path: string): Stats | undefined {
  return unlessThrown(() => lstatSync(path, { throwIfNoEntry: false }))
}

function linkAt(path: string): string | undefined {
  return statsAt(path)?.isSymbolicLink() ? unlessThrown(() => readlinkSync(path)) : undefined
}
