import { spawn } from 'node:child_process'
import { once } from 'node:events'
import { _electron, test as base, type ElectronApplication, type Page } from '@playwright/test'
import { openSessionBus, type SessionBus } from '#testing/session-bus'
import { CHECKOUT, prepareSandbox, type SandboxOptions, type TestSandbox } from '#testing/sandbox'

export const ELECTRON = process.env.ELECTRON_EXEC_PATH

export interface Desktop {
  sandbox: TestSandbox
  /** What a program needs in order to show its window here. */
  env: Record<string, string>
  /** Starts the app as the launcher does. */
  launch(env?: Record<string, string>): Promise<ElectronApplication>
  open(env?: Record<string, string>): Promise<{ app: ElectronApplication; page: Page }>
}

interface Fixtures {
  /** A machine with a display, on which no supervisor runs yet. */
  startDesktop: (options?: SandboxOptions) => Promise<Desktop>
  /** List it before `startDesktop`, so that it outlasts the app. */
  bus: SessionBus
}

export const test = base.extend<Fixtures, { display: Record<string, string> }>({
  display: [
    async ({}, use) => {
      if (process.platform !== 'linux') return use({})
      const server = spawn('Xvfb', ['-displayfd', '1', '-screen', '0', '1600x1000x24', '-noreset'])
      const [number] = await once(server.stdout, 'data')
      await use({ DISPLAY: `:${String(number).trim()}` })
      server.kill()
    },
    { scope: 'worker' },
  ],

  async bus({ display }, use) {
    base.skip(process.platform !== 'linux', 'Only Linux has a session bus.')
    const bus = await openSessionBus(display)
    await use(bus)
    await bus.close()
  },

  async startDesktop({ display }, use) {
    const cleanUps: (() => Promise<void>)[] = []
    await use(async (options) => {
      const sandbox = await prepareSandbox(options)
      cleanUps.push(() => sandbox.close())
      const env = { ...sandbox.env, ...display }

      async function launch(changes = {}) {
        const app = await _electron.launch({
          executablePath: ELECTRON,
          args: [CHECKOUT],
          env: { ...env, TREELINE_NODE: process.execPath, ...changes },
        })
        cleanUps.unshift(() => app.close())
        return app
      }

      async function open(changes = {}) {
        const app = await launch(changes)
        const page = await app.firstWindow()
        await page.waitForURL(/^http:/)
        return { app, page }
      }
      return { sandbox, env, launch, open }
    })
    for (const cleanUp of cleanUps) await cleanUp()
  },
})
