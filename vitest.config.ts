import { defineConfig } from 'vitest/config'

export default defineConfig({
  test: {
    include: ['{bin,electron,renderer,shared,tests}/**/*.test.ts'],
    // The default leaves a core free, which on two cores is half the machine.
    maxWorkers: '100%',
    // Limits for a hung test, not speed checks: many tests start real processes.
    testTimeout: 60_000,
    hookTimeout: 60_000,
    expect: { poll: { timeout: 30_000, interval: 20 } },
  },
})
