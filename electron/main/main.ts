import { mkdirSync } from 'node:fs'
import { join } from 'node:path'
import { app, dialog } from 'electron'
import { dataFolderOf } from '../client/data-folder'
import { serveBridge } from './bridge'
import { Desktop } from './desktop'
import { DESKTOP_ID, installDesktopEntry } from './desktop-entry'
import { sayError, t } from './language'
import { installMenu } from './menu'
import { confine, Page } from './page'
import { reachSupervisor } from './supervisor'
import { createWindow } from './window'

// The single-instance lock lives in this folder, which makes it one window for each data folder.
if (!app.commandLine.hasSwitch('user-data-dir')) {
  const profile = join(dataFolderOf(process.env).root, 'window')
  // This may be what creates the data folder, which is private to its user.
  mkdirSync(profile, { recursive: true, mode: 0o700 })
  app.setPath('userData', profile)
}

// Windows shows no notification from an app without an id. An installer gives its shortcut the appId.
if (process.platform === 'win32')
  app.setAppUserModelId(app.isPackaged ? 'app.treeline.desktop' : process.execPath)
if (process.platform === 'linux') app.setDesktopName(`${DESKTOP_ID}.desktop`)

if (app.requestSingleInstanceLock()) {
  // The supervisor is a process of its own, so sessions go on.
  app.on('window-all-closed', () => app.quit())
  void app.whenReady().then(start)
} else {
  app.quit()
}

async function start(): Promise<void> {
  const demoUrl = process.env.TREELINE_DEMO_URL
  // A supervisor started from here must not hand the demo's token to its agents.
  delete process.env.TREELINE_DEMO_URL
  // The entry opens the usual data folder, so a build that is being tried on another must not claim it.
  const isUsual = !demoUrl && dataFolderOf(process.env).root === dataFolderOf({}).root
  if (process.platform === 'linux' && isUsual) await installDesktopEntry().catch(console.error)
  let page: Page | undefined
  for (;;) {
    try {
      const url = demoUrl ?? (await reachSupervisor())
      page ??= openWindow(demoUrl !== undefined)
      await page.show(url)
      return
    } catch (error) {
      if (!(await offerRetry(error))) break
    }
  }
  app.quit()
}

function openWindow(isThrowaway: boolean): Page {
  const window = createWindow()
  const page = new Page(window.webContents)
  confine(window.webContents, page)
  const desktop = new Desktop(window, { isThrowaway })
  serveBridge(window, page, desktop)
  installMenu(window, desktop)
  return page
}

async function offerRetry(error: unknown): Promise<boolean> {
  const { response } = await dialog.showMessageBox({
    type: 'error',
    title: 'Treeline',
    message: t('Treeline could not start'),
    detail: sayError(error),
    buttons: [t('Try Again'), t('Quit')],
    cancelId: 1,
  })
  return response === 0
}
