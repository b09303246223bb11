import { randomBytes } from 'node:crypto'
import { appendFileSync } from 'node:fs'
import { destination, pino } from 'pino'
import type { Build } from '#shared/builds'
import type { Environment } from '#shared/session-options'
import { readAddress, writeAddress, type Address } from '../client/address'
import type { DataFolder } from '../client/data-folder'
import { ProcessRecords } from '../platform/processes/process-records'
import { compose } from './compose'
import { removeCopies } from './daemon/build-copy'
import { startSuccessor, type Successor } from './daemon/handover'
import { exportState, importState, handoverStateSchema } from './daemon/handover-state'
import { Keeper } from './daemon/keeper'
import { Database } from './store/database'
import { MIGRATIONS } from './store/migrations'
import { Secrets } from './store/secrets'
import { Store } from './store/store'
import type { SpawnWorker } from './workers/pool'

export interface Start {
  folder: DataFolder
  /** The folder of built programs, which has the manual in it and the page beside it. */
  programs: string
  env: Environment
  build: Build
  /** How many times in a row a keeper has had to start it. */
  revivals: number
  /** From the supervisor before this one, or from its keeper. */
  inheritance: unknown
  /** Releases the lock on the data folder. */
  unlock: () => void
  /** Replaces worker processes, for a supervisor that runs inside another program. That one has no keeper. */
  spawnWorker?: SpawnWorker
}

export interface Supervisor {
  stop: () => void
  stopped: Promise<void>
}

/** Opens the store, starts serving, and resumes whatever the last supervisor left unfinished. */
export async function startSupervisor(start: Start): Promise<Supervisor> {
  const { folder, programs, env, build, revivals, spawnWorker } = start
  // Transcripts are private even in a data folder that others can list. SQLite's side files follow this mode.
  for (const file of [folder.log, folder.database]) appendFileSync(file, '', { mode: 0o600 })
  // On a full disk the lines wait in memory, up to this many bytes.
  const logFile = destination({ dest: folder.log, sync: true, maxLength: 1024 * 1024 })
  const secrets = new Secrets()
  const log = pino(
    { base: { pid: process.pid }, hooks: { streamWrite: (line) => secrets.blank(line) } },
    logFile.on('error', () => undefined),
  )
  if (!spawnWorker) {
    process.on('uncaughtExceptionMonitor', (error) => log.fatal({ err: error }, 'crashed'))
  }
  // An agent must not resume while its last run, or a command of that run, is still at work.
  await new ProcessRecords(folder.processes).endAll()
  const store = new Store(new Database(folder.database, MIGRATIONS, secrets))
  const stopping = Promise.withResolvers<Successor | undefined>()
  const stop = (): void => stopping.resolve(undefined)
  const modules = compose({ store, folder, programs, env, log, build, stop, spawnWorker })
  const { environments, credentials, handover, housekeeping, server } = modules

  if (start.inheritance) {
    const state = handoverStateSchema.parse(start.inheritance)
    importState({ environments, credentials }, state)
    handover.failedBuild = state.failedBuild
  }
  // A supervisor that the keeper restarted stays only if it has work, or holds environments that would be lost.
  const hasWork =
    store.agents.active().length > 0 ||
    store.mail.nextDue() !== undefined ||
    store.merges.open().length > 0 ||
    store.worktrees.unsettled().length > 0
  if (revivals > 0 && !hasWork && environments.known.size === 0) {
    store.close()
    return { stop: () => undefined, stopped: Promise.resolve() }
  }
  modules.followSettings()

  // Reusing the last address lets open tabs find this supervisor.
  const last = readAddress(folder)
  const token = last?.token ?? randomBytes(32).toString('base64url')
  secrets.add(token, 'token')
  store.commands.prune()
  const port = await server.listen(programs, token, last?.port ?? 0)
  const address: Address = { pid: process.pid, port, token, build }
  writeAddress(folder, address)
  handover.on('due', (successor) => {
    try {
      writeAddress(folder, { ...address, handingOverAt: Date.now() })
      stopping.resolve(successor)
    } catch (error) {
      // On a full disk no supervisor could start, and the keys would be lost with this one.
      log.error({ err: error }, 'could not hand over')
      handover.cancel()
    }
  })
  const keeper = new Keeper({ folder, environments, credentials }, revivals).on('started', (pid) => {
    address.keeper = pid
    try {
      writeAddress(folder, address)
    } catch (error) {
      log.warn({ err: error }, 'could not name the keeper')
    }
  })
  // A demo ends with its supervisor. Windows lacks the signal by which a client calls the keeper.
  if (!spawnWorker && env.TREELINE_DEMO !== '1' && process.platform !== 'win32') keeper.start()
  modules.resume()
  await removeCopies(folder, build)
  log.info({ port, build, revivals }, 'started')

  // The runs must end before the first await, or one could start a call after the handover was found safe.
  const stopped = stopping.promise.then(async (successor) => {
    if (!successor) keeper.dismiss()
    await modules.close({ forGood: !successor })
    if (!successor) await housekeeping.finish()
    const inheritance = successor && exportState({ environments, credentials })
    store.close()
    if (!successor) await removeCopies(folder)
    log.info({ successor: successor?.build }, 'stopped')
    start.unlock()
    if (successor && inheritance) await startSuccessor(successor, inheritance, start, log)
    keeper.dismiss()
  })
  return { stop, stopped }
}
