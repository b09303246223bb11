import { request } from 'node:http'
import { TreelineError } from '#shared/errors'
import { isAlive } from '../processes/is-alive'
import { readAddress, urlOf, type Address } from './address'
import type { DataFolder } from './data-folder'

const PROBE_TIMEOUT_MS = 5000

/** The data folder's supervisor, if one runs. A hung one takes a connection and never answers. */
export async function probe(folder: DataFolder): Promise<{ address: Address; answers: boolean } | undefined> {
  const address = await readAddress(folder)
  if (!address || !isAlive(address.pid)) return undefined
  const signal = AbortSignal.timeout(PROBE_TIMEOUT_MS)
  // node:http, because loading fetch would add a third to the time of a CLI command.
  return new Promise((resolve) => {
    request(urlOf(address), { method: 'HEAD', agent: false, signal })
      .on('response', (response) => {
        resolve(response.resume().headers['x-treeline'] ? { address, answers: true } : undefined)
      })
      .on('error', () => {
        resolve(signal.aborted ? { address, answers: false } : undefined)
      })
      .end()
  })
}

export function hungError({ pid }: Address): TreelineError {
  return new TreelineError(
    'disconnected',
    `The supervisor does not answer. If it stays so, end it with "kill -9 ${pid}". Its sessions resume in the next one.`,
  )
}

/** The URL of the data folder's supervisor, if one runs and answers. */
export async function findSupervisor(folder: DataFolder): Promise<string | undefined> {
  const found = await probe(folder)
  return found?.answers ? urlOf(found.address) : undefined
}
