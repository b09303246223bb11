import { app, Notification, type BrowserWindow } from 'electron'
import type { DesktopCommand, DesktopStatus, Destination, Notice } from '#shared/shell-bridge'
import { DESKTOP_CHANNEL } from '../preload/channels'
import { ICONS, loadIcon } from './icons'
import { t } from './language'
import { Quitting } from './quitting'
import { createTray } from './tray'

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
      this.#window.setOverlayIcon(waiting > 0 ? loadIcon(ICONS.badge) : null, description)
    } else {
      app.setBadgeCount(waiting)
    }
  }

  notify(notice: Notice | null): void {
    this.#notification?.close()
    this.#notification = undefined
    if (!notice) return
    const { title, body, destination } = notice
    this.#notification = new Notification({
      title,
      body: process.platform === 'linux' ? unmarked(body) : body,
    })
    this.#notification.on('click', () => this.show(destination))
    this.#notification.show()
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
    this.notify({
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
