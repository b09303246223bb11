import { existsSync } from 'node:fs'
import { OPEN_DIALOG, SessionFiles, type SessionFile } from '../session-files'

/** Where no process speaks for a session, it is taken to have ended once its files are still for this long. */
const QUIET_MS = 10 * 60 * 1000
/** A transcript and a process's status are written apart, so each may be this far behind the other. */
const LAG_MS = 1500
/** Of two processes that run one session, the one with the later status here speaks for it. */
const PRESSING = [undefined, 'idle', 'shell', 'busy', 'waiting']

/** A session that is under way. */
export interface Liveness {
  /** A turn that was left unfinished before this time belonged to an earlier process. */
  since: number
  /** Its process is at work, even if the transcript shows no unfinished turn. */
  isBusy: boolean
}

export function isRecent(time: number): boolean {
  return Date.now() - time < QUIET_MS
}

/** Knows which sessions Claude Code's processes are running. Sessions go by their ids in Claude Code. */
export class Processes {
  readonly #files: SessionFiles
  /** Nothing older than this is under way without a process, unless no version here writes session files. */
  readonly #firstLookAt: number
  readonly #leftAt = new Map<string, number>()
  #running = new Map<string, SessionFile>()
  /** The files of processes that were killed, or run in a container. */
  #others = new Map<string, SessionFile>()

  constructor(projectsFolder: string) {
    this.#files = new SessionFiles(projectsFolder)
    this.#firstLookAt = existsSync(this.#files.folder) ? Date.now() : 0
  }

  get running(): ReadonlyMap<string, SessionFile> {
    return this.#running
  }

  /** Returns the sessions that a process has newly taken up. */
  async refresh(): Promise<string[]> {
    const files = await this.#files.read()
    const before = this.#running
    const running = files
      .filter(({ isRunning }) => isRunning)
      .sort((a, b) => PRESSING.indexOf(a.status) - PRESSING.indexOf(b.status))
    this.#running = new Map(running.map((file) => [file.sessionId, file]))
    this.#others = new Map(files.filter(({ isRunning }) => !isRunning).map((file) => [file.sessionId, file]))
    for (const id of before.keys()) if (!this.#running.has(id)) this.#leftAt.set(id, Date.now() + LAG_MS)
    return [...this.#running.keys()].filter((id) => !before.has(id))
  }

  /** Null for a session that is not under way. `modifiedAt` is when its transcripts last changed. */
  livenessOf(id: string, modifiedAt: number): Liveness | null {
    const process = this.#running.get(id)
    const { status, startedAt: since = 0, statusUpdatedAt = 0, waitingFor } = process ?? {}
    if (status === 'busy') return { since, isBusy: true }
    // The user may have opened a menu, between turns or during one.
    if (status === 'waiting') return { since, isBusy: waitingFor !== OPEN_DIALOG }
    const age = Math.abs(Date.now() - Math.max(modifiedAt, statusUpdatedAt))
    if (status) return age < LAG_MS ? { since, isBusy: false } : null
    return isRecent(modifiedAt) && (process || !this.#hasEnded(id, modifiedAt))
      ? { since, isBusy: false }
      : null
  }

  #hasEnded(id: string, modifiedAt: number): boolean {
    const file = this.#others.get(id)
    return file ? file.isRunning === false : modifiedAt < (this.#leftAt.get(id) ?? this.#firstLookAt)
  }
}
