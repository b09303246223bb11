import { findProgram } from '../find-program.mjs'
import { runQuietly, say, SetupError } from '../run.mjs'

/**
 * Installs Debian packages where that takes no password, and otherwise names them.
 * @param {string[]} packages
 * @returns {Promise<void>}
 */
export async function installSystemPackages(packages) {
  if (packages.length === 0) return
  const names = packages.join(' ')
  if (process.getuid?.() !== 0 || !findProgram('apt-get')) {
    throw new SetupError(
      `The tests need these system packages: ${names}. On Debian: sudo apt-get install ${names}`,
    )
  }
  say(`Installing ${names}…`)
  const step = `Installing the system packages that the tests need (${names})`
  const env = { DEBIAN_FRONTEND: 'noninteractive' }
  await runQuietly(step, 'apt-get', ['update'], env)
  await runQuietly(step, 'apt-get', ['install', '--yes', '--no-install-recommends', ...packages], env)
}
