import { randomBytes } from 'node:crypto'
import { appendFileSync } from 'node:fs'
import { destination, pino } from 'pino'
import type { Environment } from '#shared/session-options'
import { readAddress, writeAddress } from '../local/address'
import type { DataFolder } from '../local/data-folder'
import { Database } from '../store/database'
import { Store } from '../store/store'
import { assemble } from './parts'
import { startServer } from './server/server'

export interface Supervisor {
  stop: () => void
  stopped: Promise<void>
}

/** Opens the store, starts serving, and takes up whatever the last supervisor left unfinished. */
export async function startSupervisor(folder: DataFolder, env: Environment): Promise<Supervisor> {
  // Transcripts are private even in a data folder that others can list. SQLite's side files follow this mode.
  for (const file of [folder.log, folder.database]) appendFileSync(file, '', { mode: 0o600 })
  const log = pino({ base: { pid: process.pid } }, destination({ dest: folder.log, sync: true }))
  process.on('uncaughtExceptionMonitor', (error) => {
    log.fatal({ err: error }, 'crashed')
  })
  const store = new Store(new Database(folder.database))
  const parts = assemble(store, folder, env, log)
  try {
    parts.settings.reload()
  } catch (error) {
    // Users hear of it when they start a session. Until then they can still watch and stop the others.
    log.warn({ err: error }, 'running on default settings')
  }

  const stopping = Promise.withResolvers<undefined>()
  const stop = (): void => {
    stopping.resolve(undefined)
  }
  // Reusing the last address lets open tabs find this supervisor.
  const last = await readAddress(folder)
  const token = last?.token ?? randomBytes(32).toString('base64url')
  store.commands.prune()
  const server = await startServer(parts, { token, preferredPort: last?.port ?? 0, stop })
  parts.dispatcher.resume()
  parts.wakeUps.tick()
  parts.archive.start()
  parts.pool.any()
  await writeAddress(folder, { pid: process.pid, port: server.port, token })
  log.info({ port: server.port }, 'started')

  const stopped = stopping.promise.then(async () => {
    parts.wakeUps.stop()
    parts.archive.stop()
    await Promise.all([server.close(), parts.dispatcher.close()])
    parts.feed.flush()
    store.close()
    log.info('stopped')
  })
  return { stop, stopped }
}
