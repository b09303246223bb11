import { spawn } from 'node:child_process'
import { once } from 'node:events'
import { fetchedNode, isSuitable } from './node.mjs'
import { say, SetupError } from './run.mjs'

/** @type {NodeJS.Signals[]} */
const FORWARDED = ['SIGINT', 'SIGTERM', 'SIGHUP']

/**
 * Calls `main` if this Node will do, and otherwise runs the same command line under one that will.
 * @param {() => Promise<void>} main
 * @returns {Promise<void>}
 */
export async function launch(main) {
  try {
    await (isSuitable(process.versions.node) ? main() : relaunch(await fetchedNode()))
  } catch (error) {
    if (!(error instanceof SetupError)) throw error
    say(error.message)
    if (process.argv.includes('--json')) {
      console.log(JSON.stringify({ error: { code: 'internal', message: error.message } }))
    }
    process.exitCode = 1
  }
}

/**
 * PATH stays as it is, so that agents' tools get the user's own Node. This process ends as the child does.
 * @param {string} node
 * @returns {Promise<void>}
 */
async function relaunch(node) {
  const child = spawn(node, process.argv.slice(1), { stdio: 'inherit' })
  // On Windows the console tells the child itself, and any signal from here would kill it.
  for (const signal of FORWARDED) process.on(signal, () => process.platform === 'win32' || child.kill(signal))
  await once(child, 'exit')
  for (const signal of FORWARDED) process.removeAllListeners(signal)
  process.exitCode = child.exitCode ?? 1
  if (child.signalCode) process.kill(process.pid, child.signalCode)
}
