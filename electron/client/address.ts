import { readFileSync } from 'node:fs'
import { stat } from 'node:fs/promises'
import { request } from 'node:http'
import type { Build } from '#shared/builds'
import { unlessThrown } from '#shared/errors'
import { writeAtomically } from '../platform/atomic-write'
import { isAlive, runsSince } from '../platform/processes/process-table'
import type { DataFolder } from './data-folder'

/** How to reach a supervisor. It outlives one, so that the next can serve the tabs that are still open. */
export interface Address {
  pid: number
  port: number
  token: string
  build?: Build
  /** The process that starts the next supervisor after a crash, with the secrets of this one. */
  keeper?: number
  /** Set while it makes way for a newer build, which it starts itself. */
  handingOverAt?: number
}

/** Every command starts here, so it is checked without a schema, whose library is slow to load. */
export function readAddress(folder: DataFolder): Address | undefined {
  return unlessThrown(() => {
    const address = JSON.parse(readFileSync(folder.address, 'utf8')) as Address
    const { pid, port, token, build, keeper = 0 } = address
    const isWhole = [pid, port, keeper].every(Number.isInteger) && token.trim().length >= 32
    return isWhole && (!build || typeof build.version === 'string') ? address : undefined
  })
}

export function writeAddress(folder: DataFolder, address: Address): void {
  writeAtomically(folder.address, JSON.stringify(address), 0o600)
}

export function urlOf({ port, token }: Pick<Address, 'port' | 'token'>): string {
  return `http://127.0.0.1:${String(port)}/?token=${token}`
}

const PROBE_TIMEOUT_MS = 5000

/** Whether a process that the address names still runs. */
export async function stillRuns(pid: number | undefined, folder: DataFolder): Promise<boolean> {
  const file = await stat(folder.address).catch(() => undefined)
  return pid !== undefined && file !== undefined && runsSince(pid, file.mtimeMs)
}

/** The data folder's supervisor, if one runs. A hung one takes a connection and never answers. */
export async function probe(folder: DataFolder): Promise<{ address: Address; answers: boolean } | undefined> {
  const address = readAddress(folder)
  if (!address || !isAlive(address.pid)) return undefined
  const signal = AbortSignal.timeout(PROBE_TIMEOUT_MS)
  // node:http, because loading fetch would add a third to the time of a CLI command.
  return new Promise((resolve) => {
    request(urlOf(address), { method: 'HEAD', agent: false, signal })
      .on('response', (response) =>
        resolve(response.resume().headers['x-treeline'] ? { address, answers: true } : undefined),
      )
      .on('error', () => {
        if (!signal.aborted) resolve(undefined)
        else
          resolve(
            stillRuns(address.pid, folder).then((runs) => (runs ? { address, answers: false } : undefined)),
          )
      })
      .end()
  })
}

/** The URL of the data folder's supervisor, if one runs and answers. */
export async function findSupervisor(folder: DataFolder): Promise<string | undefined> {
  const found = await probe(folder)
  return found?.answers ? urlOf(found.address) : undefined
}
