import type { WebContents } from 'electron'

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
      throw new Error("The supervisor's page did not load.")
    }
  }
}

function originOf(url: string): string | undefined {
  try {
    return new URL(url).origin
  } catch {
    return undefined
  }
}
