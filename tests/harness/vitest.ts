import { onTestFinished } from 'vitest'
// Loaded with the test file, so that the time does not count against its first test.
import './in-process'
import * as harness from './treeline'

export const startTreeline = closedAfterTest(harness.startTreeline)
export const spawnTreeline = closedAfterTest(harness.spawnTreeline)
export const prepareSandbox = closedAfterTest(harness.prepareSandbox)

function closedAfterTest<T extends harness.TestSandbox>(
  open: (options?: harness.SandboxOptions) => Promise<T>,
): typeof open {
  return async (options) => {
    const opened = await open(options)
    onTestFinished(() => opened.close())
    return opened
  }
}
