import { spawn } from 'node:child_process'
import { once } from 'node:events'
import { existsSync, rmSync, writeFileSync } from 'node:fs'
import { join } from 'node:path'
import { findProgram } from './find-program.mjs'
import { withLock } from './lock.mjs'
import { CACHE } from './paths.mjs'
import { runQuietly, say, SetupError } from './run.mjs'

/** @type {NodeJS.Signals[]} */
const FORWARDED = ['SIGINT', 'SIGTERM', 'SIGHUP']

/**
 * Runs this command line under a newer Node, and ends as that does. PATH stays as it is, so that agents' tools
 * get the user's own Node.
 * @returns {Promise<void>}
 */
export async function relaunch() {
  const child = spawn(await fetchedNode(), process.argv.slice(1), { stdio: 'inherit' })
  // On Windows the console tells the child itself, and any signal from here would kill it.
  for (const signal of FORWARDED) process.on(signal, () => process.platform === 'win32' || child.kill(signal))
  await once(child, 'exit')
  for (const signal of FORWARDED) process.removeAllListeners(signal)
  process.exitCode = child.exitCode ?? 1
  if (child.signalCode) process.kill(process.pid, child.signalCode)
}

const FETCHED_VERSION = '24'

/** @returns {Promise<string>} The path of conda-forge's Node, which is fetched the first time. */
async function fetchedNode() {
  const prefix = join(CACHE, `node-${FETCHED_VERSION}`)
  const complete = join(prefix, 'complete')
  if (!existsSync(complete)) {
    await withLock(join(CACHE, 'locks'), async () => {
      if (existsSync(complete)) return
      await fetchInto(prefix)
      writeFileSync(complete, '')
    })
  }
  return join(prefix, process.platform === 'win32' ? 'node.exe' : 'bin/node')
}

/**
 * @param {string} prefix
 * @returns {Promise<void>}
 */
async function fetchInto(prefix) {
  const tooOld = `Treeline needs Node 22.19 or later, and this is ${process.versions.node}.`
  const micromamba = findProgram('micromamba')
  if (!micromamba) {
    throw new SetupError(`${tooOld} Install a newer Node (https://nodejs.org), or micromamba to fetch one.`)
  }
  say(`${tooOld} Fetching Node ${FETCHED_VERSION} from conda-forge into ${prefix}…`)
  const downloads = join(CACHE, 'micromamba')
  rmSync(prefix, { recursive: true, force: true })
  await runQuietly('Fetching Node', micromamba, [
    ...['create', '--yes', '--root-prefix', downloads, '--prefix', prefix],
    ...['--override-channels', '--channel', 'conda-forge', `nodejs=${FETCHED_VERSION}`],
  ])
  rmSync(downloads, { recursive: true, force: true })
}
