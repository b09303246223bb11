// The keeper: it waits beside the supervisor, kills it if it hangs, and starts another when it is gone.
// Its memory is where keys and the sessions' environments outlive a crash.
import { once } from 'node:events'
import { join } from 'node:path'
import { setTimeout as delay } from 'node:timers/promises'
import type { Environment } from '#shared/session-options'
import { dataFolderOf } from '../../client/data-folder'
import { startSupervisorProcess } from '../../client/launch'
import { hangSecondsIn, watchForHang } from '../../platform/processes/hang-watch'
import type { KeeperMessage, KeeperStart } from './keeper'

/** Longer than a worker's limit, since the supervisor blocks on the disk. */
const MIN_HANG_SECONDS = 6
/** Time for whoever killed the supervisor to remove its data folder. A waiting client cuts it short. */
const REVIVAL_DELAY_MS = 1000

async function keep({ pid: supervisor, env, root, revivals, inheritance }: KeeperStart): Promise<void> {
  let { keys } = inheritance
  const sessions = new Map<string, Environment>(inheritance.sessions.map(({ id, env }) => [id, env]))
  const ping = (): Promise<unknown> => {
    process.send?.('ping', () => undefined)
    return once(process, 'message')
  }
  const stopWatching = watchForHang(ping, Math.max(hangSecondsIn(env), MIN_HANG_SECONDS), () => {
    process.kill(supervisor, 'SIGKILL')
  })
  process.on('message', (message: KeeperMessage) => {
    if (message.kind === 'keys') keys = message.keys
    if (message.kind === 'session' && message.env) sessions.set(message.id, message.env)
    if (message.kind === 'session' && !message.env) sessions.delete(message.id)
  })
  await disconnected
  stopWatching()
  await Promise.race([delay(REVIVAL_DELAY_MS), once(process, 'SIGCONT')])

  // Loaded only now, since it brings more than the keeper needs in all the time that it waits.
  const { readAddress } = await import('../../client/address')
  const folder = dataFolderOf({ TREELINE_HOME: root })
  if (readAddress(folder)?.pid !== supervisor) return
  const launch = { node: process.execPath, script: join(import.meta.dirname, 'supervisor.js'), env }
  await startSupervisorProcess(launch, folder, {
    revivals: revivals + 1,
    inheritance: { ...inheritance, keys, sessions: Array.from(sessions, ([id, env]) => ({ id, env })) },
  })
}

const disconnected = once(process, 'disconnect')
process.once('message', (start: KeeperStart) => {
  void keep(start).finally(() => process.exit())
})
