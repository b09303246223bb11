import { join } from 'node:path'
import { app, dialog } from 'electron'
import { messageOf } from '#shared/errors'
import { dataFolderOf } from '../local/data-folder'
import { serveBridge } from './bridge'
import { installMenu } from './menu'
import { Page } from './page'
import { confine } from './security'
import { createWindow } from './window'

// The single-instance lock lives in this folder, which makes it one window for each data folder.
if (!app.commandLine.hasSwitch('user-data-dir')) {
  app.setPath('userData', join(dataFolderOf(process.env).root, 'window'))
}

if (app.requestSingleInstanceLock()) {
  // The supervisor is a process of its own, so sessions go on.
  app.on('window-all-closed', () => {
    app.quit()
  })
  void app.whenReady().then(start)
} else {
  app.quit()
}

async function start(): Promise<void> {
  const { TREELINE_DEMO_URL: demoUrl, ...env } = process.env
  const window = createWindow()
  const page = new Page(window.webContents, env)
  confine(window.webContents, page)
  serveBridge(window, page)
  installMenu(window)
  app.on('second-instance', () => {
    if (window.isMinimized()) window.restore()
    window.focus()
  })

  for (;;) {
    try {
      await (demoUrl ? page.showDemo(demoUrl) : page.showSessions())
      return
    } catch (error) {
      if (window.isDestroyed()) return
      const { response } = await dialog.showMessageBox({
        type: 'error',
        title: 'Treeline',
        message: 'Treeline could not start',
        detail: messageOf(error),
        buttons: ['Try Again', 'Quit'],
        cancelId: 1,
      })
      if (response === 1) break
    }
  }
  app.quit()
}
