import { Menu, type BrowserWindow, type MenuItemConstructorOptions } from 'electron'
import type { MenuCommand } from '#shared/shell-bridge'
import { MENU_CHANNEL } from '../preload/channels'

export function installMenu(window: BrowserWindow): void {
  const isMac = process.platform === 'darwin'
  const separator: MenuItemConstructorOptions = { type: 'separator' }
  const command = (id: MenuCommand, label: string, accelerator: string): MenuItemConstructorOptions => ({
    id,
    label,
    accelerator,
    click: () => {
      window.webContents.send(MENU_CHANNEL, id)
    },
  })

  const menu = Menu.buildFromTemplate([
    ...(isMac ? [{ role: 'appMenu' } as const] : []),
    {
      label: '&Session',
      submenu: [
        command('new-session', 'New Session…', 'CmdOrCtrl+N'),
        // The page handles this key itself, as it must in a browser tab. Here it is only shown.
        { ...command('send-to-background', 'Send to Background', 'Ctrl+B'), registerAccelerator: false },
        separator,
        { role: isMac ? 'close' : 'quit' },
      ],
    },
    { role: 'editMenu' },
    {
      label: '&View',
      submenu: [
        command('show-agents', 'Agents', 'CmdOrCtrl+1'),
        command('show-inbox', 'Inbox', 'CmdOrCtrl+2'),
        command('show-archive', 'Archive', 'CmdOrCtrl+3'),
        separator,
        { role: 'resetZoom' },
        { role: 'zoomIn' },
        { role: 'zoomOut' },
        separator,
        { role: 'togglefullscreen' },
        { role: 'reload' },
        { role: 'toggleDevTools' },
      ],
    },
    { role: 'windowMenu' },
  ])
  Menu.setApplicationMenu(menu)
}
