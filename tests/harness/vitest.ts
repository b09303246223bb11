import { onTestFinished } from 'vitest'
import { serveScriptedAgent } from './agents/scripted'
import { runInProcess } from './in-process'
import * as machines from './machines'
import * as harness from './treeline'

/** Runs from source in this process. It needs a build only for the CLI, the page, the manual and imports. */
export const startTreeline = closedAfterTest((options) => harness.openTreeline(runInProcess, options))
export const spawnTreeline = closedAfterTest(harness.spawnTreeline)
export const prepareSandbox = closedAfterTest(harness.prepareSandbox)
export const openNetwork = closedAfterTest(machines.openNetwork)
export const startScriptedAgent = closedAfterTest(serveScriptedAgent)

function closedAfterTest<Options, T extends { close(): void | Promise<void> }>(
  open: (options?: Options) => Promise<T>,
): typeof open {
  return async (options) => {
    const opened = await open(options)
    onTestFinished(() => opened.close())
    return opened
  }
}
