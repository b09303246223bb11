import { spawn } from 'node:child_process'
import { readFileSync } from 'node:fs'
import { request } from 'node:http'
import { homedir } from 'node:os'
import { setTimeout as delay } from 'node:timers/promises'
import { TreelineError } from '#shared/errors'
import { readAddress, urlOf } from './address'
import { dataFolderOf, type DataFolder } from './data-folder'

/** V8 would let the space for short-lived objects grow to over 100 MB during an import. */
const SMALL_NURSERY = '--max-semi-space-size=8'

const START_TIMEOUT_MS = 30_000
const PROBE_TIMEOUT_MS = 5000

/** What a new supervisor tells the process that started it. `taken`: another one holds the data folder. */
export type StartReport = { outcome: 'ready' | 'taken' } | { outcome: 'failed'; message: string }

export interface Launch {
  /** A Node 22.12 or later, or Electron with ELECTRON_RUN_AS_NODE in `env`. */
  node: string
  /** The built `supervisor.js`. */
  script: string
  env: NodeJS.ProcessEnv
}

/** The URL of the data folder's supervisor, if one runs. */
export async function findSupervisor(folder: DataFolder): Promise<string | undefined> {
  const address = await readAddress(folder)
  if (!address || !isAlive(address.pid)) return undefined
  const url = urlOf(address)
  // node:http, because loading fetch would add a third to the time of a CLI command.
  return new Promise((resolve) => {
    request(url, { method: 'HEAD', agent: false, signal: AbortSignal.timeout(PROBE_TIMEOUT_MS) })
      .on('response', (response) => {
        resolve(response.resume().headers['x-treeline'] ? url : undefined)
      })
      .on('error', () => {
        resolve(undefined)
      })
      .end()
  })
}

/** The URL of the data folder's supervisor, which is started if none runs. */
export async function ensureSupervisor(launch: Launch): Promise<string> {
  const folder = dataFolderOf(launch.env)
  const deadline = Date.now() + START_TIMEOUT_MS
  while (Date.now() < deadline) {
    const url = await findSupervisor(folder)
    if (url) return url
    const report = await start(launch, folder)
    if (report.outcome === 'failed') throw new TreelineError('internal', report.message)
    // The holder of the lock is still starting, or is shutting down.
    if (report.outcome === 'taken') await delay(100)
  }
  throw new TreelineError('disconnected', `The supervisor does not answer. Its log is ${folder.log}.`)
}

/** A process that has ended but has not been reaped, as happens in containers, is not alive. */
export function isAlive(pid: number): boolean {
  try {
    process.kill(pid, 0)
    return process.platform !== 'linux' || !/\) Z [^)]*$/.test(readFileSync(`/proc/${pid}/stat`, 'utf8'))
  } catch {
    return false
  }
}

function start({ node, script, env }: Launch, folder: DataFolder): Promise<StartReport> {
  const child = spawn(node, [SMALL_NURSERY, script], {
    cwd: homedir(),
    env: { ...env, TREELINE_HOME: folder.root },
    detached: true,
    windowsHide: true,
    stdio: ['ignore', 'ignore', 'ignore', 'ipc'],
  })
  return new Promise<StartReport>((resolve) => {
    child.once('message', (report) => {
      resolve(report as StartReport)
    })
    child.once('error', ({ message }) => {
      resolve({ outcome: 'failed', message: `Could not start the supervisor: ${message}` })
    })
    child.once('disconnect', () => {
      resolve({ outcome: 'failed', message: `The supervisor ended as it started. Its log is ${folder.log}.` })
    })
  }).finally(() => {
    if (child.connected) child.disconnect()
    child.unref()
  })
}
