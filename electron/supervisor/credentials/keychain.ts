import type { AsyncEntry } from '@napi-rs/keyring'

const TIMEOUT_MS = 60_000

/** The OS keychain's entry for one data folder's API key. A machine may have no keychain at all. */
export class Keychain {
  readonly #account: string

  constructor(dataFolder: string) {
    this.#account = dataFolder
  }

  async read(): Promise<string | undefined> {
    try {
      return (await (await this.#entry()).getPassword(AbortSignal.timeout(TIMEOUT_MS))) ?? undefined
    } catch {
      return undefined
    }
  }

  /** Whether the keychain took it. */
  async write(key: string): Promise<boolean> {
    try {
      await (await this.#entry()).setPassword(key, AbortSignal.timeout(TIMEOUT_MS))
      return true
    } catch {
      return false
    }
  }

  /** Whether the keychain is now without it. */
  async remove(): Promise<boolean> {
    try {
      await (await this.#entry()).deleteCredential(AbortSignal.timeout(TIMEOUT_MS))
      return true
    } catch {
      return false
    }
  }

  async #entry(): Promise<AsyncEntry> {
    const { AsyncEntry } = await import('@napi-rs/keyring')
    // The other store on Linux, the kernel's, forgets at the next boot.
    return new AsyncEntry('Treeline', this.#account, { linux: { store: 'secret-service' } })
  }
}
