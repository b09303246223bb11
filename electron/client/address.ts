import { readFile, stat } from 'node:fs/promises'
import { request } from 'node:http'
import { z } from 'zod'
import { buildSchema } from '#shared/builds'
import { unlessThrown } from '#shared/errors'
import { writeAtomically } from '../platform/atomic-write'
import { isAlive, runsSince } from '../platform/processes/process-table'
import type { DataFolder } from './data-folder'

const addressSchema = z.object({
  pid: z.number().int(),
  port: z.number().int(),
  token: z.string().min(32),
  build: buildSchema.optional(),
  /** The process that starts the next supervisor after a crash, with the secrets of this one. */
  keeper: z.number().int().optional(),
  /** Set while it makes way for a newer build, which it starts itself. */
  handingOverAt: z.number().optional(),
})

/** How to reach a supervisor. It outlives one, so that the next can serve the tabs that are still open. */
export type Address = z.infer<typeof addressSchema>

export async function readAddress(folder: DataFolder): Promise<Address | undefined> {
  const text = await readFile(folder.address, 'utf8').catch(() => '')
  return unlessThrown(() => addressSchema.parse(JSON.parse(text)))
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
  const address = await readAddress(folder)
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
