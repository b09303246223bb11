import { runBuffered } from '../run.mjs'

const WITHOUT_TESTS = '--ignore-pattern=*.test.ts --ignore-pattern=/tests --ignore-pattern=/e2e'

const CHECKS = [
  'prettier --check .',
  // Tests are not type-checked. One pass over the rest gives the compiler's errors and the rules that need types.
  `oxlint --type-aware --type-check --report-unused-disable-directives-severity=error ${WITHOUT_TESTS}`,
  'oxlint',
  'depcruise electron renderer shared',
  'knip',
  // Only this sees `shared/` without Node's types.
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
