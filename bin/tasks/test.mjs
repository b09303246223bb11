import { existsSync, readFileSync, rmSync } from 'node:fs'
import { join } from 'node:path'
import { installCheckout, prepareCheckout } from '../checkout.mjs'
import { findElectron } from '../electron.mjs'
import { findChromium, findProgram } from '../find-program.mjs'
import { CACHE, ROOT } from '../paths.mjs'
import { run, runBuffered, runQuietly, say, SetupError } from '../run.mjs'
import { installAgents } from './agents.mjs'
import { lint } from './lint.mjs'

/** The Debian package of each program that the tests run. Only root can run the tests of other machines. */
const PROGRAMS = {
  tmux: 'tmux',
  gh: 'gh',
  ...(process.platform === 'linux' && {
    bwrap: 'bubblewrap',
    socat: 'socat',
    'dbus-daemon': 'dbus',
    busctl: 'systemd',
    'gnome-keyring-daemon': 'gnome-keyring',
    'secret-tool': 'libsecret-tools',
  }),
  ...(process.platform === 'linux' && process.getuid?.() === 0 && { sshd: 'openssh-server', ip: 'iproute2' }),
}

/** The same for the desktop in which Linux runs the window's tests. Electron 25 needs libunity for its badge. */
const DESKTOP_PROGRAMS = {
  Xvfb: 'xvfb',
  dunst: 'dunst',
  'gtk-sni-tray-standalone': 'haskell-gtk-sni-tray-utils',
  'dbus-test-tool': ['dbus-tests', 'libunity9'],
  'desktop-file-validate': 'desktop-file-utils',
}

/** A test's process forks thousands of times, and each fork copies its page table. Huge pages keep that small. */
const QUICK_FORKS = {
  GLIBC_TUNABLES: 'glibc.malloc.hugetlb=1:glibc.malloc.arena_max=1:glibc.malloc.top_pad=0x2000000',
}

/** @returns {Promise<boolean>} Whether every check and test passed. All run, whichever fail. */
export async function test() {
  await installCheckout()
  await prepareCheckout()
  const electron = findElectron(ROOT)
  if ('missing' in electron && process.env.CI) {
    throw new SetupError(`${electron.missing}, and CI must run the tests of the window.`)
  }
  const programs = {
    ...PROGRAMS,
    ...('path' in electron && process.platform === 'linux' && DESKTOP_PROGRAMS),
  }
  await installSystemPackages([
    ...(findChromium() ? [] : ['chromium-headless-shell']),
    ...Object.entries(programs).flatMap(([program, names]) => (findProgram(program) ? [] : names)),
  ])
  await installAgents()
  // It gains a set of files with every build.
  rmSync(join(CACHE, 'compiled-in-tests'), { recursive: true, force: true })

  // Side by side, so that one's waits and last slow file leave no core idle.
  const [failedChecks, ...outcomes] = await Promise.all([
    lint(),
    runVitest(),
    runPlaywright({ ...QUICK_FORKS, ELECTRON_EXEC_PATH: 'path' in electron ? electron.path : '' }),
  ])

  if ('missing' in electron) {
    say(`\nWARNING: THE TESTS OF THE WINDOW WERE SKIPPED. ${electron.missing}.`)
    say('Set ELECTRON_EXEC_PATH to an Electron executable to run them.')
  }
  const failures = [...failedChecks, ...outcomes.filter(({ ok }) => !ok).map(({ runner }) => runner)]
  if (failures.length > 0) say(`\nFAILED: ${failures.join('; ')}`)
  console.log(`\n${summarize(outcomes)}`)
  return failures.length === 0
}

/**
 * @param {Counts[]} counts
 * @returns {string}
 */
function summarize(counts) {
  return /** @type {const} */ (['passed', 'failed', 'skipped'])
    .map((kind) => ({ kind, total: counts.reduce((sum, count) => sum + count[kind], 0) }))
    .filter(({ kind, total }) => kind !== 'skipped' || total > 0)
    .map(({ kind, total }) => `${total} ${kind}`)
    .join(', ')
}

/**
 * Installs Debian packages where that takes no password, and otherwise names them.
 * @param {string[]} packages
 * @returns {Promise<void>}
 */
async function installSystemPackages(packages) {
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

/**
 * @typedef {{ passed: number, failed: number, skipped: number }} Counts
 * @typedef {Counts & { runner: string, ok: boolean }} Outcome
 * @typedef {(reportFile: string) => Promise<boolean>} Start
 *
 * @typedef {object} VitestReport
 * @property {number} numTotalTests
 * @property {number} numPassedTests
 * @property {number} numFailedTests
 * @property {{ status: string, assertionResults: { status: string }[] }[]} testResults
 *
 * @typedef {object} PlaywrightReport
 * @property {{ expected: number, unexpected: number, flaky: number, skipped: number }} stats
 * @property {unknown[]} errors
 */

/** @returns {Promise<Outcome>} */
function runVitest() {
  const args = ['run', '--reporter=default', '--reporter=json']
  const env = { ...QUICK_FORKS, TREELINE_TEST_BUILT: '1' }
  /** @type {Start} */
  const start = async (file) => (await run('vitest', [...args, `--outputFile.json=${file}`], { env })).ok
  return runAndCount('vitest', start, (json) => {
    const report = /** @type {VitestReport} */ (json)
    const brokenFiles = report.testResults.filter(
      (file) => file.status === 'failed' && file.assertionResults.every(({ status }) => status !== 'failed'),
    )
    return {
      passed: report.numPassedTests,
      failed: report.numFailedTests + brokenFiles.length,
      skipped: report.numTotalTests - report.numPassedTests - report.numFailedTests,
    }
  })
}

/**
 * @param {NodeJS.ProcessEnv} env
 * @returns {Promise<Outcome>}
 */
function runPlaywright(env) {
  /** @type {Start} */
  const start = (file) =>
    runBuffered('playwright', ['test', '--reporter=list,json'], { ...env, PLAYWRIGHT_JSON_OUTPUT_FILE: file })
  return runAndCount('playwright', start, (json) => {
    const { stats, errors } = /** @type {PlaywrightReport} */ (json)
    return {
      passed: stats.expected + stats.flaky,
      failed: stats.unexpected + errors.length,
      skipped: stats.skipped,
    }
  })
}

/**
 * @param {string} runner
 * @param {Start} start
 * @param {(report: unknown) => Counts} count
 * @returns {Promise<Outcome>} A runner that dies without a report counts as one failure.
 */
async function runAndCount(runner, start, count) {
  const file = join(CACHE, `${runner}-report.json`)
  rmSync(file, { force: true })
  const ok = await start(file)
  return existsSync(file)
    ? { runner, ok, ...count(JSON.parse(readFileSync(file, 'utf8'))) }
    : { runner, ok: false, passed: 0, failed: 1, skipped: 0 }
}
