import { rm } from 'node:fs/promises'
import { join } from 'node:path'
import { setImmediate } from 'node:timers/promises'
import { Mutex } from 'async-mutex'
import type { Logger } from 'pino'
import { conflict } from '#shared/errors'
import type { SessionId } from '#shared/ids'
import { coded } from '#shared/language/coded'
import type { CheckedParams } from '#shared/methods'
import { oneLine } from '#shared/text'
import type { DataFolder } from '../../client/data-folder'
import type { Runs } from '../agents/runs'
import type { Credentials } from '../credentials/credentials'
import type { Environments } from '../credentials/environments'
import type { Reports } from '../reports/reports'
import type { Checkpoints } from '../rewind/checkpoints'
import type { SettingsFile } from '../settings/settings'
import { isRunning } from '../store/agents'
import type { Store } from '../store/store'

const DAY_MS = 24 * 60 * 60 * 1000

export interface HousekeepingDependencies {
  store: Store
  runs: Runs
  log: Logger
  folder: DataFolder
  settings: SettingsFile
  credentials: Credentials
  environments: Environments
  checkpoints: Checkpoints
  reports: Reports
}

/** Renames, pins, archives and deletes sessions, on request or by age. */
export class Housekeeping {
  readonly #deps: HousekeepingDependencies
  readonly #erasing = new Mutex()
  readonly #exports = new Map<Promise<unknown>, SessionId>()

  constructor(deps: HousekeepingDependencies) {
    this.#deps = deps
  }

  update(id: SessionId, { title, pinned, unread, archived }: CheckedParams<'sessions.update'>): void {
    const { sessions, archive } = this.#deps.store
    if (archived && sessions.get(id).capabilities.stop) this.#refuseWhileRunning(id, 'archived')
    if (title !== undefined) sessions.update(id, { title: oneLine(title, 80) })
    if (pinned !== undefined) archive.set(id, 'pinned', pinned)
    if (unread !== undefined) archive.set(id, 'unread', unread)
    if (archived !== undefined) archive.set(id, 'archived', archived)
  }

  /** An export reads in steps, and must not find the rest of its session deleted. */
  keepDuring<T>(id: SessionId, exporting: Promise<T>): Promise<T> {
    this.#exports.set(exporting, id)
    return exporting.finally(() => this.#exports.delete(exporting))
  }

  async untilExported(id: SessionId): Promise<void> {
    for (const [exporting, of] of this.#exports) if (of === id) await exporting.catch(() => undefined)
  }

  /** Takes the session out of every list, search and sum. Call `erase` after the commit. */
  delete(id: SessionId): void {
    const { store, credentials, environments } = this.#deps
    this.#refuseWhileRunning(id, 'deleted')
    store.transaction(() => {
      store.archive.delete(id)
      store.erasures.add(id)
      store.afterCommit(() => {
        credentials.forget(id)
        environments.forget(id)
      })
    })
  }

  /** Clears deleted sessions out of every file. What it cannot finish, or a crash cuts short, waits for the next time. */
  erase(): Promise<void> {
    const { store, folder, checkpoints, reports, log } = this.#deps
    const erase = async (): Promise<void> => {
      const { ids, last } = store.erasures.pending()
      await store.erasures.deleteRows()
      await checkpoints
        .prune()
        .catch((error: unknown) => log.error({ err: error }, 'could not prune checkpoints'))
      for (const path of store.worktrees.abandonedSetAside()) {
        await rm(path, { recursive: true, force: true }).then(
          () => store.worktrees.forgetSetAside(path),
          (error: unknown) => log.error({ err: error, path }, 'could not remove ignored files'),
        )
      }
      if (ids.length === 0) return
      // An imported session may be back, under the same id.
      for (const id of ids.filter((each) => !store.archive.find(each)))
        await rm(join(folder.sessionFiles, id), { recursive: true, force: true })
      await store.erasures.erase()
      for (const backup of store.erasures.backups()) await reports.eraseInBackup(backup, ids)
      store.erasures.finish(last)
    }
    return this.#erasing
      .runExclusive(erase)
      .catch((error: unknown) => log.error({ err: error }, 'could not erase deleted sessions'))
  }

  /** For a shutdown, when a pause holds nobody up. */
  async finish(): Promise<void> {
    await this.erase()
    try {
      this.#deps.store.erasures.shrink()
    } catch (error) {
      this.#deps.log.warn({ err: error }, 'could not shrink the database')
    }
  }

  async tidy(): Promise<void> {
    const { store, settings } = this.#deps
    const { cleanupPeriodDays, deleteAfterDays } = settings.current
    const idleFor = (days: number, archived: boolean): SessionId[] =>
      store.archive.idleSince(Date.now() - days * DAY_MS, archived).filter((id) => !this.#isBusy(id))
    store.transaction(() => {
      for (const id of idleFor(cleanupPeriodDays, false)) store.archive.set(id, 'archived', true)
    })
    for (const id of deleteAfterDays === undefined ? [] : idleFor(deleteAfterDays, true)) {
      await this.untilExported(id)
      // The user may have come back to it while the ones before it were deleted.
      const metadata = store.archive.find(id)
      if (!metadata?.archived || metadata.pinned) continue
      // They are work, as a worktree is, and may have been set aside only yesterday.
      store.worktrees.releaseSetAside(id)
      this.delete(id)
      await setImmediate()
    }
    await this.erase()
  }

  /** A lead's background command may outlive every agent. */
  #isBusy(id: SessionId): boolean {
    const { store, runs } = this.#deps
    return store.agents.inSession(id).some((agent) => isRunning(agent) || runs.commandsOf(agent.id) > 0)
  }

  #refuseWhileRunning(id: SessionId, action: 'archived' | 'deleted'): void {
    if (!this.#isBusy(id)) return
    const remedy = !this.#deps.store.sessions.get(id).capabilities.stop
      ? coded('session.letItEnd')
      : coded('session.stopFirst')
    throw conflict(action === 'archived' ? 'session.archiveRunning' : 'session.deleteRunning', { remedy })
  }
}
