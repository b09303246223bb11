import { join } from 'node:path'
import type { WebContents } from 'electron'
import { ensureSupervisor } from '../local/supervisor-process'

/** Owns which supervisor's page the window shows. What is on that page is the renderer's business. */
export class Page {
  readonly #contents: WebContents
  readonly #env: NodeJS.ProcessEnv
  #url: string | undefined

  constructor(contents: WebContents, env: NodeJS.ProcessEnv) {
    this.#contents = contents
    this.#env = env
  }

  /** Whether `url` belongs to the supervisor that is shown. */
  owns(url: string): boolean {
    return this.#url !== undefined && originOf(url) === originOf(this.#url)
  }

  /** Shows the user's own sessions, and starts their supervisor if none runs. */
  async showSessions(): Promise<void> {
    const { TREELINE_NODE: node } = this.#env
    const url = await ensureSupervisor({
      node: node ?? process.execPath,
      script: join(__dirname, '../node/supervisor.js'),
      env: node ? this.#env : { ...this.#env, ELECTRON_RUN_AS_NODE: '1' },
    })
    await this.#show(url)
  }

  async showDemo(url: string): Promise<void> {
    if (!/^http:\/\/127\.0\.0\.1:\d+$/.test(originOf(url) ?? '')) {
      throw new Error('A demo runs on this machine, and that address is elsewhere.')
    }
    await this.#show(url)
  }

  /** A page whose address is unchanged reconnects by itself, and keeps what the user was typing. */
  async #show(url: string): Promise<void> {
    if (url === this.#url) return
    this.#url = url
    try {
      await this.#contents.loadURL(url)
    } catch {
      if (this.#url !== url) return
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
