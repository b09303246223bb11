import { runBuffered } from '../run.mjs'

const WITHOUT_TESTS = '--ignore-pattern=*.test.ts --ignore-pattern=/tests --ignore-pattern=/e2e'

const CHECKS = [
  'oxfmt --check',
  // Tests are not type-checked, so they get only the rules that need no types.
  `oxlint --type-aware --report-unused-disable-directives-severity=error ${WITHOUT_TESTS}`,
  'oxlint',
  'depcruise electron renderer shared',
  'knip',
  'tsc -p .',
  'tsc -p renderer',
]

/** @returns {Promise<string[]>} The checks that failed. */
export async function lint() {
  const failed = []
  for (const check of CHECKS) {
    const [program = '', ...args] = check.split(' ')
    if (!(await runBuffered(program, args))) failed.push(check)
  }
  return failed
}
