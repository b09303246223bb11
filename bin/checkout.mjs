import { existsSync, lstatSync, readFileSync, rmSync, writeFileSync } from 'node:fs'
import { join, resolve } from 'node:path'
import { withLock } from './lock.mjs'
import { CACHE, IS_CHECKOUT, ROOT } from './paths.mjs'
import { runQuietly, say } from './run.mjs'
import { BUILT_FROM, describeSources, INSTALLED, isBuilt } from './sources.mjs'

/** Every native package ships its binary. Under `npm install --global`, that flag would be inherited. */
export const INSTALL_FLAGS = ['--ignore-scripts', '--global=false', '--no-audit', '--no-fund']

/** @returns {Promise<void>} Settles once a checkout is installed and built from its present source. */
export async function prepareCheckout() {
  if (!IS_CHECKOUT || isBuilt()) return
  await withLock(join(CACHE, 'locks'), async () => {
    if (isBuilt()) return
    await install()
    await build()
  })
}

/** @returns {Promise<void>} Settles once a checkout has the packages in its lock file. */
export function installCheckout() {
  return withLock(join(CACHE, 'locks'), install)
}

/** @returns {Promise<void>} */
async function install() {
  // A linked node_modules is shared with other checkouts, and `npm ci` would empty it.
  if (lstatSync(join(ROOT, 'node_modules'), { throwIfNoEntry: false })?.isSymbolicLink()) return
  const installed = packagesIn(INSTALLED)
  const isCurrent = Object.entries(packagesIn('package-lock.json')).every(
    ([path, { version, optional }]) => path === '' || optional || installed[path]?.version === version,
  )
  if (isCurrent) return
  say('Installing packages…')
  await runQuietly('npm ci', 'npm', ['ci', '--include=dev', ...INSTALL_FLAGS])
}

/** @returns {Promise<void>} */
async function build() {
  say('Building Treeline…')
  // Taken first, so that an edit made during the build leaves it stale.
  const sources = describeSources()
  rmSync(BUILT_FROM, { force: true })
  const env = { NODE_ENV: 'production', VITE_CONFIG_NATIVE_IGNORE_WARNING: 'true' }
  await runQuietly('The build', 'electron-vite', ['build'], env)
  // Last, since it writes the stamp on which a client that is already running would hand over to this build.
  await runQuietly('The build', 'vite', ['build', '--config', 'vite.node.config.ts'], env)
  writeFileSync(BUILT_FROM, sources)
}

/** @typedef {Record<string, { version?: string, optional?: boolean }>} Packages */

/**
 * @param {string} lockFile
 * @returns {Packages}
 */
export function packagesIn(lockFile) {
  const path = resolve(ROOT, lockFile)
  if (!existsSync(path)) return {}
  /** @type {unknown} */
  const lock = JSON.parse(readFileSync(path, 'utf8'))
  return /** @type {{ packages: Packages }} */ (lock).packages
}
