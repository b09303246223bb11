import { run, say } from '../run.mjs'

const CHECKS = [
  'prettier --check .',
  'eslint --max-warnings 0 .',
  'depcruise electron renderer shared',
  'knip',
  'tsc -p .',
  'tsc -p renderer',
]

/** @returns {Promise<string[]>} The checks that failed. */
export async function lint() {
  const failed = []
  for (const check of CHECKS) {
    say(`\n> ${check}`)
    const [program = '', ...args] = check.split(' ')
    if (!(await run(program, args)).ok) failed.push(check)
  }
  return failed
}
