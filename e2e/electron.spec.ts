import { existsSync } from 'node:fs'
import { mkdir, readdir, writeFile } from 'node:fs/promises'
import { join } from 'node:path'
import { expect, type ElectronApplication } from '@playwright/test'
import { execa } from 'execa'
import { Client } from '#shared/client'
import { CHECKOUT, type TestSandbox } from '#testing/sandbox'
import { attempts, call, say } from '../electron/demo/script'
import { ELECTRON, test } from './electron-fixture'
import { FOREVER, gate } from './fixture'
import { retryAndAllow, seeDenial, seeEveryTranscript, seeWorkFinished, startSessions, story } from './story'
import { phrase, row, startSession, transcript } from './window'

test.skip(!ELECTRON && !process.env.CI, 'There is no Electron: set ELECTRON_EXEC_PATH.')

const LAUNCHER = join(CHECKOUT, 'bin/treeline.mjs')

async function supervisorPid(sandbox: TestSandbox): Promise<number> {
  return JSON.parse((await sandbox.cli(['status', '--json'])).stdout).pid
}

function boundsOf(app: ElectronApplication) {
  return app.evaluate(({ BrowserWindow }) => BrowserWindow.getAllWindows()[0]!.getBounds())
}

test('a denied command is retried, work goes on after quitting, and every transcript is kept', async ({
  startDesktop,
}) => {
  const { hold, release } = gate()
  const slow = [
    { ...call('Read', { file_path: 'cache.md' }), text: 'Starting.', hold },
    say('Done unwatched.'),
  ]
  const { sandbox, open } = await startDesktop({ ...story, scenes: { ...story.scenes, 'Slow work': slow } })
  const { app, page } = await open()
  await startSessions(page, sandbox.project)
  await seeDenial(page)
  await retryAndAllow(page)
  await seeWorkFinished(page, sandbox.project)

  await startSession(page, 'Slow work', sandbox.project)
  await expect(transcript(page)).toContainText('Starting.')
  await app.close()
  release()
  // Asked of the model, since any command would start a supervisor if quitting had ended it.
  await expect.poll(() => sandbox.model.requests.filter(({ scene }) => scene === 'Slow work')).toHaveLength(2)

  const { page: reopened } = await open()
  await row(reopened, 'Slow work').click()
  await expect(transcript(reopened)).toContainText('Done unwatched.')
  await seeEveryTranscript(reopened)
})

test('the page has the bridge and no Node, in a sandboxed renderer that opens links outside and stays on its page', async ({
  startDesktop,
}) => {
  const { sandbox, open } = await startDesktop()
  const { app, page } = await open()
  console.log(`Running on Electron ${await app.evaluate(() => process.versions.electron)}`)

  expect(await page.evaluate('[typeof require, typeof process, typeof Buffer]')).toEqual(
    Array(3).fill('undefined'),
  )
  expect(await page.evaluate('Object.keys(treelineShell).sort()')).toEqual([
    'enterDemo',
    'finishQuit',
    'leaveDemo',
    'notify',
    'onDesktopCommand',
    'onMenuCommand',
    'pickFolder',
    'setLanguage',
    'showStatus',
    'startSupervisor',
  ])
  const preferences = await app.evaluate(({ BrowserWindow }) =>
    (BrowserWindow.getAllWindows()[0]!.webContents as any).getLastWebPreferences(),
  )
  expect(preferences).toMatchObject({ sandbox: true, contextIsolation: true, nodeIntegration: false })
  expect(await page.evaluate('Notification.requestPermission()')).toBe('denied')

  const home = page.url()
  await app.evaluate(({ shell }) => {
    const opened: string[] = ((globalThis as any).opened = [])
    shell.openExternal = async (url) => void opened.push(url)
  })

  await page.evaluate(`void open('file://${sandbox.project}'); void open('${sandbox.model.url}/tab')`)
  await page.evaluate(`location.href = '${sandbox.model.url}/here'`)
  await expect
    .poll(() => app.evaluate(() => (globalThis as any).opened))
    .toEqual([`${sandbox.model.url}/tab`, `${sandbox.model.url}/here`])
  await expect(page.evaluate(`treelineShell.enterDemo('file://${sandbox.project}')`)).rejects.toThrow(
    'elsewhere',
  )
  expect(page.url()).toBe(home)
  expect(app.windows()).toHaveLength(1)
})

test('the menu opens the archive, and starts a session in a folder from the native picker', async ({
  startDesktop,
}) => {
  const { sandbox, open } = await startDesktop()
  const { app, page } = await open()
  await app.evaluate(({ dialog }, folder) => {
    dialog.showOpenDialog = async () => ({ canceled: false, filePaths: [folder] })
  }, sandbox.project)

  await expect(page.getByRole('navigation', { name: 'Views' })).toBeVisible()
  await app.evaluate(({ Menu }) => Menu.getApplicationMenu()!.getMenuItemById('show-archive')!.click())
  await expect(page.getByText('Every session is kept here')).toBeVisible()
  await app.evaluate(({ Menu }) => Menu.getApplicationMenu()!.getMenuItemById('new-session')!.click())
  await page
    .getByRole('dialog')
    .getByRole('button', { name: /Browse|Choose/ })
    .click()
  await expect(page.getByRole('dialog').getByLabel('Folder')).toHaveValue(sandbox.project)
})

test('opening the app again brings up the first window or, after quitting, one where that was', async ({
  startDesktop,
}) => {
  const { sandbox, env, open } = await startDesktop()
  const { app } = await open()
  await app.evaluate(({ app }) => void app.on('second-instance', () => ((globalThis as any).wasAsked = true)))

  const second = await sandbox.cli([], { env: { ...env, ELECTRON_EXEC_PATH: ELECTRON } })
  expect(second).toEqual({ exitCode: 0, stdout: '', stderr: '' })
  await expect.poll(() => app.evaluate(() => (globalThis as any).wasAsked)).toBe(true)
  expect(app.windows()).toHaveLength(1)

  const bounds = { x: 120, y: 80, width: 1000, height: 700 }
  await app.evaluate(
    ({ BrowserWindow }, bounds) => BrowserWindow.getAllWindows()[0]!.setBounds(bounds),
    bounds,
  )
  await expect.poll(() => boundsOf(app)).toEqual(bounds)
  await app.close()
  expect(await boundsOf((await open()).app)).toEqual(bounds)
})

test('after the supervisor is killed, the window starts another and the session finishes', async ({
  startDesktop,
}) => {
  const { sandbox, open } = await startDesktop({
    scenes: { Slow: [attempts({ hold: FOREVER }, say('Finished after the crash.'))] },
  })
  const { page } = await open()
  await sandbox.cli(['run', '--bg', 'Slow work'])
  await row(page, 'Slow work').click()
  await expect.poll(() => sandbox.model.requests).toHaveLength(1)

  process.kill(await supervisorPid(sandbox), 'SIGKILL')
  await expect(transcript(page)).toContainText('Finished after the crash.')
  await expect(page.getByText(phrase('Reconnecting'))).toBeHidden()
})

test('a supervisor that cannot start is explained in a dialog, in the system’s language', async ({
  startDesktop,
}) => {
  const { sandbox, launch } = await startDesktop()
  // It fails only once told to, so that the stand-in for the dialog is there in time.
  const node = join(sandbox.root, 'node')
  await writeFile(node, '#!/bin/sh\nuntil [ -e "$0.fail" ]; do sleep 0.05; done\n', { mode: 0o755 })
  const app = await launch({ TREELINE_NODE: node, LANGUAGE: 'ko' })
  await app.evaluate(({ dialog }) => {
    dialog.showMessageBox = ((options: object) =>
      new Promise(() => ((globalThis as any).shown = options))) as any
  })
  await writeFile(`${node}.fail`, '')
  await expect
    .poll(() => app.evaluate(() => (globalThis as any).shown))
    .toMatchObject({
      message: 'Treeline을 시작하지 못했습니다',
      detail: expect.stringMatching(/시작하자마자.*supervisor\.log/),
    })
})

test('first run leads into the demo and back, and a demo that crashes says so and stays until it is left', async ({
  startDesktop,
}) => {
  const { page } = await (await startDesktop({ key: false })).open()
  await page.getByRole('button', { name: 'Try the demo' }).click()
  await expect(page.getByRole('treeitem').first()).toBeVisible()
  await page.getByRole('button', { name: 'Leave demo' }).click()
  await expect(page.getByRole('heading', { name: 'Welcome to Treeline' })).toBeVisible()

  await page.getByRole('button', { name: 'Try the demo' }).click()
  await expect(page.getByRole('treeitem').first()).toBeVisible()
  const demoUrl = page.url()
  const { pid } = await (await Client.connect(demoUrl)).call('status', {})
  process.kill(pid, 'SIGKILL')

  await expect(page.getByText('The demo has ended.')).toBeVisible()
  expect(page.url()).toBe(demoUrl)
  await page.getByRole('button', { name: 'Leave demo' }).click()
  await expect(page.getByRole('heading', { name: 'Welcome to Treeline' })).toBeVisible()
})

test('--demo opens a window of its own, and leaves nothing behind', async ({ startDesktop }) => {
  const { sandbox, env } = await startDesktop({ key: false })
  const TMPDIR = join(sandbox.root, 'tmp')
  await mkdir(TMPDIR)
  const demo = execa(process.execPath, [LAUNCHER, '--demo'], {
    env: { ...env, TMPDIR, ELECTRON_EXEC_PATH: ELECTRON },
    extendEnv: false,
  })
  const leftBehind = async () => (await readdir(TMPDIR)).filter((name) => name.startsWith('treeline-'))
  const hasWindow = async () =>
    (await leftBehind()).some((name) => existsSync(join(TMPDIR, name, 'Local Storage')))
  try {
    await expect.poll(hasWindow).toBe(true)
  } finally {
    demo.kill('SIGINT')
  }
  expect((await demo).stderr).not.toContain('cannot open')
  expect(await leftBehind()).toEqual([])
  expect(await readdir(sandbox.dataFolder)).toEqual([])
})
