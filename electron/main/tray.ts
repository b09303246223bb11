import { Menu, Tray, type MenuItemConstructorOptions } from 'electron'
import type { DesktopCommand, DesktopStatus, Destination } from '#shared/shell-bridge'
import { ICONS, loadIcon } from './icons'
import { t } from './language'

interface Actions {
  show: (destination?: Destination) => void
  tell: (command: DesktopCommand) => void
  quit: () => Promise<void>
}

/** Returns the function that keeps it current. */
export function createTray(actions: Actions): (status: DesktopStatus) => void {
  const isMac = process.platform === 'darwin'
  const calm = loadIcon(isMac ? ICONS.template : ICONS.tray)
  const pressing = isMac ? calm : loadIcon(ICONS.waiting)
  const tray = new Tray(calm)
  if (!isMac) {
    tray.on('click', () => actions.show())
  }

  return (status) => {
    tray.setImage(status.waiting > 0 ? pressing : calm)
    tray.setToolTip(['Treeline', waitingLabel(status), runningLabel(status)].join(' · '))
    tray.setContextMenu(Menu.buildFromTemplate(menuOf(status, actions)))
    if (isMac) tray.setTitle(status.waiting > 0 ? String(status.waiting) : '')
  }
}

function menuOf(status: DesktopStatus, actions: Actions): MenuItemConstructorOptions[] {
  const { oldest, paused } = status
  const link = (label: string, destination?: Destination): MenuItemConstructorOptions => ({
    // A single & would mark the next letter as the item's key.
    label: label.replaceAll('&', '&&'),
    click: () => actions.show(destination),
  })
  return [
    link(t('Show Treeline')),
    { type: 'separator' },
    link(waitingLabel(status), { view: 'inbox' }),
    ...oldest.map(({ label, destination }) => link(label, destination)),
    { type: 'separator' },
    link(runningLabel(status), { view: 'agents' }),
    {
      label: paused ? t('Resume All') : t('Pause All'),
      click: () => actions.tell({ type: 'pause', paused: !paused }),
    },
    { type: 'separator' },
    { label: t('Quit Treeline'), click: () => void actions.quit() },
  ]
}

function waitingLabel({ waiting }: DesktopStatus): string {
  return waiting > 0 ? t('{{count}} waiting for you', { count: waiting }) : t('Nothing needs you')
}

function runningLabel({ running }: DesktopStatus): string {
  return t('{{count}} sessions running', { count: running, one: '1 session running' })
}
