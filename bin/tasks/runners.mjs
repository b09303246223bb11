import { existsSync, readFileSync, rmSync } from 'node:fs'
import { join } from 'node:path'
import { CACHE } from '../paths.mjs'
import { run, runBuffered } from '../run.mjs'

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
export function runVitest() {
  const args = ['run', '--reporter=default', '--reporter=json']
  /** @type {Start} */
  const start = async (file) => (await run('vitest', [...args, `--outputFile.json=${file}`])).ok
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
export function runPlaywright(env) {
  /** @type {Start} */
  const start = (file) =>
    runBuffered('playwright', ['test', '--reporter=list,json'], { ...env, PLAYWRIGHT_JSON_OUTPUT_FILE: file })
  return runAndCount('playwright', start, (json) => {
    const { stats, errors } = /** @type {PlaywrightReport} */ (json)
    return {
      passed: stats.expected,
      failed: stats.unexpected + stats.flaky + errors.length,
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
