import { Menu, type BrowserWindow, type MenuItemConstructorOptions as Entry } from 'electron'
import type { Phrase } from '#shared/language/translator'
import type { MenuCommand } from '#shared/shell-bridge'
import { MENU_CHANNEL } from '../preload/channels'
import type { Desktop } from './desktop'
import { t } from './language'

const SEPARATOR: Entry = { type: 'separator' }

/** Electron's own labels for its roles are English only. */
function standard(role: Entry['role'], label: Phrase): Entry {
  return { role, label: t(label) }
}

export function installMenu(window: BrowserWindow, desktop: Desktop): void {
  const isMac = process.platform === 'darwin'
  const command = (id: MenuCommand, label: Phrase, accelerator: string): Entry => ({
    id,
    label: t(label),
    accelerator,
    click: () => {
      desktop.show()
      window.webContents.send(MENU_CHANNEL, id)
    },
  })
  // The page handles such a key itself, as it must in a browser tab, and leaves it alone in a dialog. Here it is
  // only shown, except on macOS, whose menus act on every key that they show.
  const pageKey = ({ accelerator, ...entry }: Entry): Entry =>
    isMac ? entry : { ...entry, accelerator, registerAccelerator: false }

  const settings = command('show-settings', 'Settings', 'CmdOrCtrl+,')
  const quit: Entry = {
    id: 'quit',
    label: t('Quit Treeline'),
    accelerator: 'CmdOrCtrl+Q',
    click: () => void desktop.quit(),
  }
  const appMenu: Entry = {
    label: 'Treeline',
    submenu: [
      standard('about', 'About Treeline'),
      SEPARATOR,
      settings,
      SEPARATOR,
      standard('services', 'Services'),
      SEPARATOR,
      standard('hide', 'Hide Treeline'),
      standard('hideOthers', 'Hide Others'),
      standard('unhide', 'Show All'),
      SEPARATOR,
      quit,
    ],
  }

  // No label has a mnemonic: Alt with a letter is the page's, where Alt+S allows a call or stops sessions.
  const menu = Menu.buildFromTemplate([
    ...(isMac ? [appMenu] : []),
    {
      label: t('Session'),
      submenu: [
        command('new-session', 'New Session…', 'CmdOrCtrl+N'),
        pageKey(command('send-to-background', 'Send to Background', 'Ctrl+B')),
        ...(isMac ? [] : [SEPARATOR, settings, SEPARATOR, quit]),
      ],
    },
    {
      label: t('Edit'),
      submenu: [
        standard('undo', 'Undo'),
        standard('redo', 'Redo'),
        SEPARATOR,
        standard('cut', 'Cut'),
        standard('copy', 'Copy'),
        standard('paste', 'Paste'),
        standard('selectAll', 'Select All'),
      ],
    },
    {
      label: t('View'),
      submenu: [
        pageKey(command('show-palette', 'Jump to Anything…', 'CmdOrCtrl+K')),
        SEPARATOR,
        command('show-agents', 'Agents', 'CmdOrCtrl+1'),
        command('show-inbox', 'Inbox', 'CmdOrCtrl+2'),
        command('show-archive', 'Archive', 'CmdOrCtrl+3'),
        command('show-usage', 'Usage', 'CmdOrCtrl+4'),
        command('show-definitions', 'Definitions', 'CmdOrCtrl+5'),
        SEPARATOR,
        standard('resetZoom', 'Actual Size'),
        standard('zoomIn', 'Zoom In'),
        standard('zoomOut', 'Zoom Out'),
        SEPARATOR,
        standard('togglefullscreen', 'Toggle Full Screen'),
        standard('reload', 'Reload'),
        standard('toggleDevTools', 'Toggle Developer Tools'),
      ],
    },
    {
      ...standard('window', 'Window'),
      submenu: [standard('minimize', 'Minimize'), standard('close', 'Close Window')],
    },
    {
      ...standard('help', 'Help'),
      submenu: [command('show-shortcuts', 'Keyboard Shortcuts', 'CmdOrCtrl+/')],
    },
  ])
  Menu.setApplicationMenu(menu)
}
