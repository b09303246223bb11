import { join } from 'node:path'
import { installCheckout, prepareCheckout } from './checkout.mjs'
import { launch } from './launch.mjs'
import { ROOT } from './paths.mjs'
import { run, SetupError } from './run.mjs'
import { lint } from './tasks/lint.mjs'
import { test } from './tasks/test.mjs'

/** @type {Record<string, () => Promise<boolean>>} What the npm scripts do. Each says whether it passed. */
const TASKS = {
  async bench() {
    await prepareCheckout()
    const { runnerImport } = await import('vite')
    await runnerImport(join(ROOT, 'bench', `${process.argv[3] ?? ''}.ts`))
    return true
  },
  async build() {
    await prepareCheckout()
    return true
  },
  async format() {
    await installCheckout()
    return (await run('prettier', ['--write', '--log-level=warn', '.'])).ok
  },
  async lint() {
    await installCheckout()
    return (await lint()).length === 0
  },
  test,
}

await launch(async () => {
  const task = TASKS[process.argv[2] ?? '']
  if (!task) throw new SetupError(`The task must be one of ${Object.keys(TASKS).join(', ')}.`)
  if (!(await task())) process.exitCode = 1
})
