import { randomBytes } from 'node:crypto'
import { appendFileSync } from 'node:fs'
import { destination, pino } from 'pino'
import type { Build } from '#shared/builds'
import type { Environment } from '#shared/session-options'
import { ProcessRecords } from '../platform/processes/process-records'
import { readAddress, writeAddress, type Address } from '../client/address'
import type { DataFolder } from '../client/data-folder'
import { Database } from './store/database'
import { MIGRATIONS } from './store/migrations'
import { Secrets } from './store/secrets'
import { Store } from './store/store'
import { removeCopies } from './daemon/build-copy'
import { followSettings } from './settings/follow-settings'
import { Keeper } from './daemon/keeper'
import { assemble } from './parts'
import { startServer } from './server/server'
import type { Successor } from './daemon/handover'
import { exportState, inherit, inheritanceSchema } from './daemon/handover-state'
import { startSuccessor } from './daemon/succession'

export interface Start {
  folder: DataFolder
  env: Environment
  build: Build
  /** How many times in a row a keeper has had to start it. */
  revivals: number
  /** From the supervisor before this one, or from its keeper. */
  inheritance: unknown
  /** Lets the data folder go. */
  unlock: () => void
}

export interface Supervisor {
  stop: () => void
  stopped: Promise<void>
}

/** Opens the store, starts serving, and takes up whatever the last supervisor left unfinished. */
export async function startSupervisor(start: Start): Promise<Supervisor> {
  const { folder, env, build, revivals } = start
  // Transcripts are private even in a data folder that others can list. SQLite's side files follow this mode.
  for (const file of [folder.log, folder.database]) appendFileSync(file, '', { mode: 0o600 })
  // On a full disk the lines wait in memory, up to this many bytes.
  const logFile = destination({ dest: folder.log, sync: true, maxLength: 1024 * 1024 })
  const secrets = new Secrets()
  const log = pino(
    { base: { pid: process.pid }, hooks: { streamWrite: (line) => secrets.blank(line) } },
    logFile.on('error', () => undefined),
  )
  process.on('uncaughtExceptionMonitor', (error) => {
    log.fatal({ err: error }, 'crashed')
  })
  // An agent must not resume while its last run, or a command of that run, is still at work.
  await new ProcessRecords(folder.processes).endAll()
  const store = new Store(new Database(folder.database, MIGRATIONS, secrets))
  const parts = assemble(store, folder, env, log, build)
  parts.settings.follow((error) => {
    // Users hear of it when they start a session. Until then they can still watch and stop the others.
    log.warn({ err: error }, 'kept the settings as they were')
  })

  if (start.inheritance) inherit(parts, inheritanceSchema.parse(start.inheritance))
  // Back unasked, it has cleared up after the crash, and stays only if something would be lost without it.
  const hasWork =
    store.agents.active().length > 0 ||
    store.mail.nextDue() !== undefined ||
    store.worktrees.unsettled().length > 0
  if (revivals > 0 && !hasWork && parts.environments.known.size === 0) {
    store.close()
    return { stop: () => undefined, stopped: Promise.resolve() }
  }
  followSettings(parts)

  const stopping = Promise.withResolvers<Successor | undefined>()
  const stop = (): void => {
    stopping.resolve(undefined)
  }
  // Reusing the last address lets open tabs find this supervisor.
  const last = await readAddress(folder)
  const token = last?.token ?? randomBytes(32).toString('base64url')
  secrets.add(token, 'token')
  store.commands.prune()
  const server = await startServer(parts, { token, preferredPort: last?.port ?? 0, stop })
  const address: Address = { pid: process.pid, port: server.port, token, build }
  writeAddress(folder, address)
  parts.handover.on('due', (successor) => {
    try {
      writeAddress(folder, { ...address, handingOverAt: Date.now() })
      stopping.resolve(successor)
    } catch (error) {
      // On a full disk no supervisor could start, and the keys would be lost with this one.
      log.error({ err: error }, 'could not hand over')
      parts.handover.cancel()
    }
  })
  const keeper = new Keeper(parts, revivals).on('started', (pid) => {
    address.keeper = pid
    try {
      writeAddress(folder, address)
    } catch (error) {
      log.warn({ err: error }, 'could not name the keeper')
    }
  })
  // A demo ends with its supervisor. Windows lacks the signal by which a client calls the keeper.
  if (!parts.app().demo && process.platform !== 'win32') keeper.start()
  parts.dispatcher.resume()
  parts.wakeUps.tick()
  parts.archive.start()
  parts.pool.warm()
  await removeCopies(folder, build)
  log.info({ port: server.port, build, revivals }, 'started')

  // Nothing is awaited before the runs end, or one could begin a call after the handover was found due.
  const stopped = stopping.promise.then(async (successor) => {
    if (!successor) keeper.dismiss()
    parts.handover.stop()
    parts.wakeUps.stop()
    parts.archive.stop()
    await Promise.all([server.close({ forGood: !successor }), parts.dispatcher.close()])
    parts.feed.flush()
    if (!successor) await parts.archive.housekeeping.erase(Infinity)
    const inheritance = successor && exportState(parts)
    store.close()
    if (!successor) await removeCopies(folder)
    log.info({ successor: successor?.build }, 'stopped')
    start.unlock()
    if (successor && inheritance) await startSuccessor(successor, inheritance, start, log)
    keeper.dismiss()
  })
  return { stop, stopped }
}
