import { spawnSync } from 'node:child_process'
import { existsSync, readFileSync } from 'node:fs'
import { createRequire } from 'node:module'
import { join } from 'node:path'
import { isExecutable } from './find-program.mjs'

const DOWNLOAD_TIMEOUT_MS = 10 * 60_000

/**
 * The Electron executable for the project in `root`, or why there is none. Its npm package holds no
 * binary, so the first call downloads one.
 * @param {string} root
 * @param {{ download?: boolean }} [options]
 * @returns {{ path: string } | { missing: string }}
 */
export function findElectron(root, { download = true } = {}) {
  const chosen = process.env.ELECTRON_EXEC_PATH
  if (chosen) {
    return isExecutable(chosen)
      ? { path: chosen }
      : { missing: `ELECTRON_EXEC_PATH is ${chosen}, which is not a program` }
  }
  // An installed Treeline may have it in a folder further up.
  const folder = createRequire(join(root, 'package.json'))
    .resolve.paths('electron')
    ?.map((modules) => join(modules, 'electron'))
    .find((candidate) => existsSync(candidate))
  if (!folder) return { missing: 'Electron is not installed' }
  const pointer = join(folder, 'path.txt')
  if (!existsSync(pointer)) {
    if (!download) return { missing: 'Electron has not been downloaded yet' }
    console.error('Downloading Electron…')
    spawnSync(process.execPath, [join(folder, 'install.js')], {
      stdio: 'ignore',
      timeout: DOWNLOAD_TIMEOUT_MS,
    })
  }
  return existsSync(pointer)
    ? { path: join(folder, 'dist', readFileSync(pointer, 'utf8')) }
    : { missing: 'Electron could not be downloaded (`npx install-electron` shows why)' }
}
