/// <reference types="electron-vite/node" />
import { readFileSync } from 'node:fs'
import {
  app,
  Menu,
  nativeImage,
  Notification,
  Tray,
  type BrowserWindow,
  type MenuItemConstructorOptions,
  type NativeImage,
} from 'electron'
import type { DesktopCommand, DesktopStatus, Destination, Notice } from '#shared/shell-bridge'
import { DESKTOP_CHANNEL } from '../preload/channels'
import badge from './icons/badge.png?asset'
import template from './icons/tray-template.png?asset'
import trayWaiting from './icons/tray-waiting.png?asset'
import trayCalm from './icons/tray.png?asset'
import { t } from './language'
import { Quitting } from './quitting'

/** Each is 32 pixels square, for 16 points. `template` is the one that macOS colours to suit its menu bar. */
function loadIcon(file: string): NativeImage {
  const image = nativeImage.createFromBuffer(readFileSync(file), { scaleFactor: 2 })
  image.setTemplateImage(file === template)
  return image
}

const UNKNOWN: DesktopStatus = { waiting: 0, oldest: [], running: 0, paused: false, demo: false }

/**
 * Owns what stands for Treeline outside its window: the tray, the badge and the notification. The page
 * follows the supervisor and says what they show, so a window with something to watch hides when closed.
 */
export class Desktop {
  readonly quitting: Quitting
  readonly #window: BrowserWindow
  readonly #showInTray: (status: DesktopStatus) => void
  #status = UNKNOWN
  /** Also held so that its click is not lost to the garbage collector. */
  #notification: Notification | undefined
  #hasExplainedHiding = false

  /** A throwaway window is that of `--demo`, which ends with it. */
  constructor(window: BrowserWindow, { isThrowaway }: { isThrowaway: boolean }) {
    this.#window = window
    this.quitting = new Quitting(window)
    this.#showInTray = createTray(this)
    this.showStatus(UNKNOWN)

    const show = (): void => this.show()
    app.on('second-instance', show)
    app.on('activate', show)
    window.webContents.on('render-process-gone', () => this.showStatus(UNKNOWN))
    window.on('focus', () => window.flashFrame(false))
    window.on('close', (event) => {
      const staysOpen = process.platform === 'darwin' || this.#running > 0
      if (this.quitting.hasBegun || isThrowaway || !staysOpen) return
      event.preventDefault()
      this.#hide()
    })
  }

  show(destination?: Destination): void {
    if (this.#window.isMinimized()) this.#window.restore()
    this.#window.show()
    if (destination) this.tell({ type: 'go', destination })
  }

  tell(command: DesktopCommand): void {
    this.#window.webContents.send(DESKTOP_CHANNEL, command)
  }

  async quit(): Promise<void> {
    if ((await this.quitting.ask(this.#running)) === 'stop') this.tell({ type: 'stop-all' })
  }

  showStatus(status: DesktopStatus): void {
    if (this.#window.isDestroyed()) return
    const { waiting } = status
    this.#status = status
    this.#showInTray(status)
    if (process.platform === 'win32') {
      const description = t('{{count}} waiting for you', { count: waiting })
      this.#window.setOverlayIcon(waiting > 0 ? loadIcon(badge) : null, description)
    } else {
      app.setBadgeCount(waiting)
    }
  }

  notify(notice: Notice | null): void {
    this.#window.flashFrame(false)
    this.#post(notice, () => this.#drawAttention())
  }

  #post(notice: Notice | null, onFailure: () => void = () => undefined): void {
    this.#notification?.close()
    this.#notification = undefined
    if (!notice) return
    if (!Notification.isSupported()) {
      onFailure()
      return
    }
    const { title, body, destination } = notice
    this.#notification = new Notification({
      title,
      body: process.platform === 'linux' ? unmarked(body) : body,
    })
    this.#notification.on('click', () => this.show(destination))
    this.#notification.on('failed', onFailure)
    this.#notification.show()
  }

  /** In place of a notification, which fails in an unsigned app on macOS, and on Linux without a server. */
  #drawAttention(): void {
    const window = this.#window
    if (window.isDestroyed() || window.isFocused()) return
    // Only macOS has a Dock icon to bounce for a hidden window.
    if (process.platform !== 'darwin' && !window.isVisible() && !window.isMinimized()) window.showInactive()
    window.flashFrame(true)
  }

  /** A demo's sessions are thrown away, so nothing is to be kept going for them. */
  get #running(): number {
    return this.#status.demo ? 0 : this.#status.running
  }

  #hide(): void {
    const window = this.#window
    if (window.isFullScreen() && process.platform === 'darwin') {
      // Hidden while in full screen, it would leave a black screen behind.
      window.once('leave-full-screen', () => window.hide())
      window.setFullScreen(false)
    } else {
      window.hide()
    }
    if (process.platform === 'darwin' || this.#hasExplainedHiding) return
    this.#hasExplainedHiding = true
    this.#post({
      title: t('Treeline is still watching your sessions'),
      body: t('Open it from the tray, or by starting it again.'),
      destination: { view: 'agents' },
    })
  }
}

/** Linux's notification servers may read a body as markup, and this one quotes a model. */
function unmarked(text: string): string {
  return text.replaceAll('<', '‹').replaceAll('>', '›').replaceAll('&', '＆')
}

/** Returns the function that keeps the tray current. */
function createTray(desktop: Desktop): (status: DesktopStatus) => void {
  const isMac = process.platform === 'darwin'
  const calm = loadIcon(isMac ? template : trayCalm)
  const pressing = isMac ? calm : loadIcon(trayWaiting)
  const tray = new Tray(calm)
  if (!isMac) tray.on('click', () => desktop.show())

  return (status) => {
    tray.setImage(status.waiting > 0 ? pressing : calm)
    tray.setToolTip(['Treeline', waitingLabel(status), runningLabel(status)].join(' · '))
    tray.setContextMenu(Menu.buildFromTemplate(menuOf(status, desktop)))
    if (isMac) tray.setTitle(status.waiting > 0 ? String(status.waiting) : '')
  }
}

function menuOf(status: DesktopStatus, desktop: Desktop): MenuItemConstructorOptions[] {
  const { oldest, paused } = status
  const link = (label: string, destination?: Destination): MenuItemConstructorOptions => ({
    // A single & would mark the next letter as the item's key.
    label: label.replaceAll('&', '&&'),
    click: () => desktop.show(destination),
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
      click: () => desktop.tell({ type: 'pause', paused: !paused }),
    },
    { type: 'separator' },
    { label: t('Quit Treeline'), click: () => void desktop.quit() },
  ]
}

function waitingLabel({ waiting }: DesktopStatus): string {
  return waiting > 0 ? t('{{count}} waiting for you', { count: waiting }) : t('Nothing needs you')
}

function runningLabel({ running }: DesktopStatus): string {
  return t('{{count}} sessions running', { count: running, one: '1 session running' })
}
