import { existsSync, readFileSync, rmSync } from 'node:fs'
import { join } from 'node:path'
import { CACHE } from '../paths.mjs'
import { run, say } from '../run.mjs'

/**
 * @typedef {{ passed: number, failed: number, skipped: number }} Counts
 * @typedef {Counts & { runner: string, ok: boolean }} Outcome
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

const REPORT = join(CACHE, 'test-report.json')

/** @returns {Promise<Outcome>} */
export function runVitest() {
  const args = ['run', '--reporter=default', '--reporter=json', `--outputFile.json=${REPORT}`]
  return runAndCount('vitest', args, {}, (json) => {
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
  const args = ['test', '--reporter=list,json']
  return runAndCount('playwright', args, { ...env, PLAYWRIGHT_JSON_OUTPUT_FILE: REPORT }, (json) => {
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
 * @param {string[]} args
 * @param {NodeJS.ProcessEnv} env
 * @param {(report: unknown) => Counts} count
 * @returns {Promise<Outcome>} A runner that dies without a report counts as one failure.
 */
async function runAndCount(runner, args, env, count) {
  say(`\n> ${runner}`)
  rmSync(REPORT, { force: true })
  const { ok } = await run(runner, args, { env })
  return existsSync(REPORT)
    ? { runner, ok, ...count(JSON.parse(readFileSync(REPORT, 'utf8'))) }
    : { runner, ok: false, passed: 0, failed: 1, skipped: 0 }
}
