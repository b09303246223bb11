import { existsSync, lstatSync, readdirSync, readFileSync, rmSync, statSync, writeFileSync } from 'node:fs'
import { join, resolve } from 'node:path'
import { withLock } from './lock.mjs'
import { CACHE, IS_CHECKOUT, ROOT } from './paths.mjs'
import { runQuietly, say } from './run.mjs'

/** npm's own record of what it installed, so an install done by hand counts too. */
const INSTALLED = 'node_modules/.package-lock.json'
const SOURCE_FOLDERS = ['bin', 'docs', 'electron', 'renderer', 'shared']
const SOURCE_FILES = [
  INSTALLED,
  'package.json',
  'package-lock.json',
  'electron.vite.config.ts',
  'vite.node.config.ts',
  'protocol-schema.config.ts',
]
const BUILT_FROM = join(ROOT, 'out/built-from.txt')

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
  const env = { NODE_ENV: 'production' }
  await runQuietly('The build', 'vite', ['build', '--config', 'vite.node.config.ts'], env)
  await runQuietly('The build', 'electron-vite', ['build'], env)
  writeFileSync(BUILT_FROM, sources)
}

/** @returns {boolean} */
function isBuilt() {
  try {
    return readFileSync(BUILT_FROM, 'utf8') === describeSources()
  } catch {
    return false
  }
}

/** @returns {string} A line for each source file, with its size and time. It reads none of them. */
function describeSources() {
  return [...SOURCE_FILES, ...SOURCE_FOLDERS.flatMap(sourcesIn)]
    .map((path) => {
      const stats = statSync(`${ROOT}/${path}`, { throwIfNoEntry: false })
      return [path, stats?.size, stats?.mtimeMs].join(' ')
    })
    .join('\n')
}

/**
 * @param {string} folder
 * @returns {string[]}
 */
function sourcesIn(folder) {
  return readdirSync(`${ROOT}/${folder}`, { withFileTypes: true })
    .filter(({ name }) => !/^\.|\.test\.ts$|\.tsbuildinfo$/.test(name))
    .flatMap((entry) => {
      const path = `${folder}/${entry.name}`
      return entry.isDirectory() ? sourcesIn(path) : [path]
    })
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
