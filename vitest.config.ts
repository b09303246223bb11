import { availableParallelism } from 'node:os'
import { defineConfig } from 'vitest/config'

/** These pose as another system, or set what Node reads only once, so each needs a process of its own. */
const ISOLATED = ['electron/**/windows.test.ts', 'electron/platform/network.test.ts']

export default defineConfig({
  test: {
    // Tests wait for timers and other processes for part of their time, so one for each core leaves cores idle.
    // A percentage would not do, since Vitest takes none as more than all.
    maxWorkers: Math.ceil(availableParallelism() * 1.5),
    // No core is spare for the garbage collector's threads.
    execArgv: ['--single-threaded-gc', '--min-semi-space-size=32'],
    // Limits for a hung test, not speed checks: many tests start real processes.
    testTimeout: 180_000,
    hookTimeout: 60_000,
    expect: { poll: { timeout: 30_000, interval: 50 } },
    setupFiles: ['tests/harness/strict-negatives.ts', 'tests/harness/protocol-check.ts'],
    projects: [
      {
        extends: true,
        test: {
          name: 'shared',
          include: ['{bin,electron,renderer,shared,tests}/**/*.test.ts'],
          exclude: ISOLATED,
          // Loading the product takes longer than most files' tests do.
          isolate: false,
        },
      },
      { extends: true, test: { name: 'isolated', include: ISOLATED } },
    ],
  },
})
