import { existsSync, rmSync, writeFileSync } from 'node:fs'
import { join } from 'node:path'
import { findProgram } from './find-program.mjs'
import { withLock } from './lock.mjs'
import { CACHE } from './paths.mjs'
import { runQuietly, say, SetupError } from './run.mjs'

const FETCHED_VERSION = '24'

/**
 * undici, which carries every request, needs 22.19.
 * @param {string} version
 * @returns {boolean}
 */
export function isSuitable(version) {
  const [major = 0, minor = 0] = version.split('.').map(Number)
  return major > 22 || (major === 22 && minor >= 19)
}

/** @returns {Promise<string>} The path of conda-forge's Node, which is fetched the first time. */
export async function fetchedNode() {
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
