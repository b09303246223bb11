import { expect } from '@playwright/test'
import { install } from '#testing/builds'
import { ELECTRON, test } from './electron-fixture'

test.skip(!ELECTRON && !process.env.CI, 'There is no Electron: set ELECTRON_EXEC_PATH.')

test('a window that opens on an older supervisor upgrades it', async ({ startDesktop }) => {
  const { sandbox, open } = await startDesktop()
  const older = await install(sandbox, '0.0.0')
  const { pid, build } = await older.status()
  expect(build.version).toBe('0.0.0')
  await open()
  await expect.poll(async () => (await older.status()).pid).not.toBe(pid)
  expect((await older.status()).build.version).not.toBe('0.0.0')
})
