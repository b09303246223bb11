import { shell, type WebContents } from 'electron'
import { TreelineError } from '#shared/errors'
import { coded } from '#shared/language/coded'
import { unlessThrown } from '#shared/errors'

/** Owns which supervisor's page the window shows. What is on that page is the renderer's business. */
export class Page {
  readonly #contents: WebContents
  #url: string | undefined

  constructor(contents: WebContents) {
    this.#contents = contents
  }

  /** Whether `url` belongs to the supervisor that is shown. */
  owns(url: string): boolean {
    return this.#url !== undefined && originOf(url) === originOf(this.#url)
  }

  /** A page whose address is unchanged reconnects by itself, and keeps what the user was typing. */
  async show(url: string): Promise<void> {
    if (!/^http:\/\/127\.0\.0\.1:\d+$/.test(originOf(url) ?? '')) {
      throw new Error('A supervisor runs on this machine, and that address is elsewhere.')
    }
    if (url === this.#url) return
    this.#url = url
    try {
      await this.#contents.loadURL(url)
    } catch {
      // Closing the window, or showing another page, cuts the load short.
      if (this.#contents.isDestroyed() || this.#url !== url) return
      this.#url = undefined
      // Electron's own message holds the address, and with it the token.
      throw new TreelineError('internal', coded('start.noPage'))
    }
  }
}

const COPYING = 'clipboard-sanitized-write'

/** Keeps the window on the supervisor's page. Links there come from models and tools, so none is trusted. */
export function confine(contents: WebContents, page: Page): void {
  const stayOnPage = (event: Electron.Event, url: string): void => {
    if (page.owns(url)) return
    event.preventDefault()
    openOutside(url)
  }
  contents.on('will-navigate', stayOnPage)
  contents.on('will-redirect', stayOnPage)
  contents.setWindowOpenHandler(({ url }) => {
    openOutside(url)
    return { action: 'deny' }
  })

  contents.session.setPermissionCheckHandler((_contents, permission) => permission === COPYING)
  contents.session.setPermissionRequestHandler((_contents, permission, decide) =>
    decide(permission === COPYING),
  )
}

/** Any other scheme could start a program. */
function openOutside(url: string): void {
  if (/^(https?|mailto):/i.test(url)) shell.openExternal(url).catch(console.error)
}

/** The Node inside an older Electron has no `URL.parse`. */
function originOf(url: string): string | undefined {
  return unlessThrown(() => new URL(url).origin)
}
