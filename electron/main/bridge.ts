import { dialog, type BrowserWindow } from 'electron'
import type { ShellRequests } from '../preload/channels'
import type { Page } from './page'
import { reachSupervisor } from './supervisor'

/** The arguments come from the page, so each handler checks its own. */
type Handlers = { [Name in keyof ShellRequests]: (argument: unknown) => ReturnType<ShellRequests[Name]> }

/** Answers the requests of the window's `treelineShell`, and of no other frame or page. */
export function serveBridge(window: BrowserWindow, page: Page): void {
  const showOwnSessions = async (): Promise<void> => page.show(await reachSupervisor())
  const handlers: Handlers = {
    async pickFolder(startAt) {
      const { filePaths } = await dialog.showOpenDialog(window, {
        title: 'Choose a folder',
        properties: ['openDirectory', 'createDirectory'],
        ...(typeof startAt === 'string' && { defaultPath: startAt }),
      })
      return filePaths[0] ?? null
    },
    startSupervisor: showOwnSessions,
    enterDemo: (url) => page.show(String(url)),
    leaveDemo: showOwnSessions,
  }

  const { ipc } = window.webContents
  for (const [name, handle] of Object.entries(handlers)) {
    ipc.handle(name, ({ senderFrame }, argument: unknown) => {
      if (senderFrame?.parent !== null || !page.owns(senderFrame.url)) {
        throw new Error("Only Treeline's own page may ask for that.")
      }
      return handle(argument)
    })
  }
}
