import { availableParallelism } from 'node:os'
import { defineConfig } from '@playwright/test'
import { findChromium } from './bin/find-program.mjs'

export default defineConfig({
  testDir: 'e2e',
  testMatch: '*.spec.ts',
  globalSetup: './e2e/bundle-treeline.ts',
  build: { external: ['**/.cache/**'] },
  // A test that passes only the second time is listed as flaky.
  retries: process.env.CI ? 1 : 0,
  forbidOnly: Boolean(process.env.CI),
  // Each test runs a supervisor, its workers and a browser, so more than a few only crowd each other.
  workers: Math.min(4, availableParallelism()),
  // Limits for a hung test, not speed checks.
  timeout: 120_000,
  expect: { timeout: 30_000, toPass: { timeout: 30_000 } },
  reporter: 'list',
  use: {
    viewport: { width: 1440, height: 900 },
    // Without a GPU, every frame of an animation is drawn by the cores that run the tests.
    reducedMotion: 'reduce',
    screenshot: 'only-on-failure',
    launchOptions: {
      executablePath: findChromium(),
      args: [
        '--disable-gpu',
        '--in-process-gpu',
        '--num-raster-threads=1',
        '--enable-features=NetworkServiceInProcess2',
        // A page lives for seconds, which is too short for optimised code to repay its compiler.
        '--js-flags=--max-opt=1',
        '--disable-quic',
        '--no-first-run',
        '--disable-background-networking',
        '--disable-component-update',
        '--disable-sync',
      ],
    },
  },
})
