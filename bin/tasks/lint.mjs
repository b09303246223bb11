import { runBuffered } from '../run.mjs'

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
    const [program = '', ...args] = check.split(' ')
    if (!(await runBuffered(program, args))) failed.push(check)
  }
  return failed
}
