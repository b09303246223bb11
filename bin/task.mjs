import { join } from 'node:path'
import { installCheckout, prepareCheckout } from './checkout.mjs'
import { launch } from './launch.mjs'
import { ROOT } from './paths.mjs'
import { run, SetupError } from './run.mjs'
import { installAgents } from './tasks/agents.mjs'
import { mendGlobalInstall } from './tasks/global-install.mjs'
import { lint } from './tasks/lint.mjs'
import { test } from './tasks/test.mjs'

/** Fetched when needed, since it would double the size of every checkout. */
const ELECTRON_BUILDER = 'electron-builder@26.18.1'

/** @type {Record<string, () => Promise<boolean>>} What the npm scripts do. Each says whether it passed. */
const TASKS = {
  agents: () => installAgents().then(() => true),
  bench: () => runScript(`bench/${process.argv[3] ?? ''}.ts`),
  async build() {
    await prepareCheckout()
    await mendGlobalInstall()
    return true
  },
  async dist() {
    await prepareCheckout()
    const args = [
      '--config',
      'packaging/electron-builder.yml',
      '--publish',
      'never',
      ...process.argv.slice(3),
    ]
    return (await run('npm', ['exec', '--yes', '--', ELECTRON_BUILDER, ...args])).ok
  },
  fixture: () => runScript('tests/harness/make-fixture.ts'),
  async format() {
    await installCheckout()
    return (await run('oxfmt', [])).ok
  },
  async lint() {
    await installCheckout()
    return (await lint()).length === 0
  },
  'record-hooks': () => runScript('tests/harness/record-hooks.ts'),
  screenshot: () => runScript('packaging/screenshot.ts'),
  test,
}

/**
 * @param {string} path A TypeScript file, which fails by throwing.
 * @returns {Promise<boolean>}
 */
async function runScript(path) {
  await prepareCheckout()
  const { runnerImport } = await import('vite')
  await runnerImport(join(ROOT, path))
  return true
}

await launch(async () => {
  const task = TASKS[process.argv[2] ?? '']
  if (!task) throw new SetupError(`The task must be one of ${Object.keys(TASKS).join(', ')}.`)
  if (!(await task())) process.exitCode = 1
})
