import { copyFileSync, existsSync, mkdirSync, realpathSync, unlinkSync } from 'node:fs'
import { join } from 'node:path'
import { INSTALL_FLAGS } from '../checkout.mjs'
import { ROOT } from '../paths.mjs'
import { runQuietly } from '../run.mjs'

/**
 * For `npm install --global` of a git URL, npm runs a second install in a temporary clone and leaves it
 * global too. That one replaces the package's folder with a link to the clone, which is then deleted. This
 * puts the folder back, with its dependencies, before the first install unpacks into it.
 * @returns {Promise<void>}
 */
export async function mendGlobalInstall() {
  const { npm_config_global: global, npm_config_global_prefix: prefix, _PACOTE_NO_PREPARE_ } = process.env
  const isSecondInstall = _PACOTE_NO_PREPARE_ !== undefined
  if (global !== 'true' || !prefix || isSecondInstall || !/_cacache.tmp.git-clone/.test(ROOT)) return
  const folder = join(prefix, process.platform === 'win32' ? '' : 'lib', 'node_modules/treeline')
  if (!existsSync(folder) || realpathSync(folder) !== ROOT) return
  unlinkSync(folder)
  mkdirSync(folder)
  copyFileSync(join(ROOT, 'package.json'), join(folder, 'package.json'))
  const here = ['--prefix', folder, ...INSTALL_FLAGS]
  // Electron is a peer too, and would be left out along with the tools.
  await runQuietly('npm pkg', 'npm', ['pkg', 'delete', 'devDependencies', ...here])
  await runQuietly('npm install', 'npm', ['install', '--no-package-lock', ...here])
}
