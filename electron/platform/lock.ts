import { setTimeout as delay } from 'node:timers/promises'
import Sqlite from 'better-sqlite3'

/**
 * Takes the lock at `path` and returns the function that releases it, or undefined if it is already held.
 * SQLite uses the operating system's locks, so unlike a lock file this cannot outlive a killed process.
 */
export function acquireLock(path: string): (() => void) | undefined {
  const file = new Sqlite(path, { timeout: 0 })
  try {
    file.pragma('journal_mode = MEMORY')
    file.exec('BEGIN IMMEDIATE')
    return () => file.close()
  } catch (error) {
    file.close()
    if (error instanceof Sqlite.SqliteError && error.code === 'SQLITE_BUSY') return undefined
    throw error
  }
}

/** Runs `work` with the lock at `path`, which it tries for every `retryMs` until `signal` aborts. */
export async function withLock(
  path: string,
  { signal, retryMs }: { signal: AbortSignal; retryMs: number },
  work: () => Promise<void>,
): Promise<void> {
  let release: (() => void) | undefined
  while (!(release = acquireLock(path))) await delay(retryMs, undefined, { signal })
  await work().finally(release)
}
