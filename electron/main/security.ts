import { shell, type WebContents } from 'electron'
import type { Page } from './page'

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
  contents.session.setPermissionRequestHandler((_contents, permission, decide) => {
    decide(permission === COPYING)
  })
}

/** Any other scheme could start a program. */
function openOutside(url: string): void {
  if (/^(https?|mailto):/i.test(url)) shell.openExternal(url).catch(console.error)
}
