import { randomUUID } from 'node:crypto'
import { dirname, join } from 'node:path'
import { setTimeout as delay } from 'node:timers/promises'
import { isDeepStrictEqual } from 'node:util'
import { isNewer, type Build } from '#shared/builds'
import { TreelineError } from '#shared/errors'
import { coded } from '#shared/language/coded'
import type { Environment } from '#shared/session-options'
import { isAlive, signalGroup } from '../platform/processes/process-table'
import { waitUntil } from '../platform/waiting'
import { probe, readAddress, stillRuns, urlOf, type Address } from './address'
import { buildIn, copyOf } from './builds'
import { connect } from './connect'
import { dataFolderOf, type DataFolder } from './data-folder'
import { startSupervisorProcess, type Launch, type StartReport } from './launch'

/** Long enough for the keeper to replace a supervisor that has just hung. */
const START_TIMEOUT_MS = 40_000
const IMMINENT_MS = 1000
const POLL_MS = 25
const MAX_KILLS = 5

/** The URL of the supervisor that runs and answers, unless `launch` has a newer build to offer it. */
export async function findUpToDate(launch: Launch): Promise<string | undefined> {
  const found = await probe(dataFolderOf(launch.env))
  return found?.answers && !upgradeFor(found.address, launch) ? urlOf(found.address) : undefined
}

/** The URL of the data folder's supervisor, which is started if none runs, and asked to make way if it is older. */
export async function ensureSupervisor(launch: Launch): Promise<string> {
  const folder = dataFolderOf(launch.env)
  const deadline = Date.now() + START_TIMEOUT_MS
  let hasOffered = false
  let kills = 0
  let found: Awaited<ReturnType<typeof probe>>
  while (Date.now() < deadline) {
    found = await probe(folder)
    const address = found?.address ?? readAddress(folder)
    const keeper = address?.keeper
    if (found?.answers) {
      if (found.address.build?.version === '0.1.0')
        throw new TreelineError('conflict', coded('start.oldRuns'))
      if (hasOffered || !(await offerUpgrade(launch, found.address))) return urlOf(found.address)
      hasOffered = true
      // Spares the caller a connection that is about to be cut, unless new work has put the handover off.
      await waitUntil(() => !isDeepStrictEqual(readAddress(folder), address), IMMINENT_MS)
    } else if (found || isHandingOver(address)) {
      await delay(POLL_MS)
    } else if (keeper && (await stillRuns(keeper, folder))) {
      // Only the keeper has the keys and the sessions' environments. It ends once the next supervisor has started.
      await waitUntil(() => !(signalGroup(keeper, 'SIGCONT') && isAlive(keeper)), IMMINENT_MS)
    } else {
      const report = await startNewest(launch, folder, address?.build)
      if (report.outcome === 'failed') throw new TreelineError('internal', report.why)
      if (report.outcome === 'killed' && ++kills === MAX_KILLS) break
      // The holder of the lock is still starting, or is shutting down.
      if (report.outcome === 'taken') await delay(100)
    }
  }
  throw new TreelineError(
    'disconnected',
    found ? coded('start.hung') : coded('start.silent', { log: folder.log }),
  )
}

/** The build of `launch`, if it should take over from the one at `address`. */
function upgradeFor(address: Address, launch: Launch): Build | undefined {
  // An agent's shell changes nothing, and has neither the user's key nor their environment.
  if (launch.env.TREELINE_AGENT_ID !== undefined) return undefined
  const build = buildIn(dirname(launch.script))
  return build && address.build && isNewer(build, address.build) ? build : undefined
}

/** Says whether the supervisor is about to hand over. If it is not, it goes on serving until it can. */
async function offerUpgrade(launch: Launch, address: Address): Promise<boolean> {
  const build = upgradeFor(address, launch)
  if (!build) return false
  try {
    const client = await connect(urlOf(address))
    const params = { build, launch: { ...launch, env: launch.env as Environment } }
    const { isImminent } = await client.call('upgrade', params, randomUUID()).finally(() => client.close())
    return isImminent
  } catch (error) {
    if (!(error instanceof TreelineError)) throw error
    // Another client may have been first.
    return true
  }
}

function isHandingOver(address: Address | undefined): boolean {
  if (address?.handingOverAt === undefined) return false
  return Date.now() - address.handingOverAt < START_TIMEOUT_MS && isAlive(address.pid)
}

/** A supervisor that crashed has left its copy of its build, so an older client need not put its own in place. */
async function startNewest(
  launch: Launch,
  folder: DataFolder,
  last: Build | undefined,
): Promise<StartReport> {
  const own = buildIn(dirname(launch.script))
  if (last && (!own || isNewer(last, own)) && buildIn(copyOf(last, folder))) {
    const script = join(copyOf(last, folder), 'supervisor.js')
    const report = await startSupervisorProcess({ ...launch, script }, folder)
    if (report.outcome !== 'failed') return report
  }
  return startSupervisorProcess(launch, folder)
}

/** On a connection of its own, since one that reconnects would start another supervisor to repeat the request. */
export async function askToShutDown(address: Address): Promise<void> {
  // Its going away is as good as an answer, and is what the caller waits for.
  const client = await connect(urlOf(address)).catch(() => undefined)
  await client?.call('shutdown', {}).catch(() => null)
  client?.close()
}
