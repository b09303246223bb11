import { join } from 'node:path'
import { runThrowaway } from '../../platform/processes/throwaway'
import type { KeychainAction } from './keychain-thread'

/** Long enough to type the password that unlocks it. */
const TIMEOUT_MS = 60_000

/** The OS keychain's entry for one data folder's API key. */
export class Keychain {
  readonly #account: string

  constructor(dataFolder: string) {
    this.#account = dataFolder
  }

  /** Null if it holds no key. Undefined if it stays locked or does not answer, or the machine has none. */
  read(): Promise<string | null | undefined> {
    return this.#attempt({ action: 'read' })
  }

  /** Returns whether it worked, as `remove` does. */
  async write(key: string): Promise<boolean> {
    return (await this.#attempt({ action: 'write', key })) !== undefined
  }

  async remove(): Promise<boolean> {
    return (await this.#attempt({ action: 'remove' })) !== undefined
  }

  #attempt(action: KeychainAction): Promise<string | null | undefined> {
    const program = join(import.meta.dirname, 'keychain-thread')
    const job = { ...action, account: this.#account }
    return runThrowaway<string | null>(program, job, { timeoutMs: TIMEOUT_MS }).catch(() => undefined)
  }
}
