import type { AsyncEntry } from '@napi-rs/keyring'

const TIMEOUT_MS = 60_000

/** The OS keychain's entry for one data folder's API key. */
export class Keychain {
  readonly #account: string

  constructor(dataFolder: string) {
    this.#account = dataFolder
  }

  async read(): Promise<string | undefined> {
    return (await this.#attempt((entry, signal) => entry.getPassword(signal)))?.value ?? undefined
  }

  /** Returns whether it worked, as `remove` does. */
  async write(key: string): Promise<boolean> {
    return (await this.#attempt((entry, signal) => entry.setPassword(key, signal))) !== undefined
  }

  async remove(): Promise<boolean> {
    return (await this.#attempt((entry, signal) => entry.deleteCredential(signal))) !== undefined
  }

  /** Undefined if the keychain is locked, or the machine has none. */
  async #attempt<T>(
    use: (entry: AsyncEntry, signal: AbortSignal) => Promise<T>,
  ): Promise<{ value: T } | undefined> {
    try {
      const { AsyncEntry } = await import('@napi-rs/keyring')
      // The other store on Linux, the kernel's, forgets at the next boot.
      const entry = new AsyncEntry('Treeline', this.#account, { linux: { store: 'secret-service' } })
      return { value: await use(entry, AbortSignal.timeout(TIMEOUT_MS)) }
    } catch {
      return undefined
    }
  }
}
