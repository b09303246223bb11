import { setTimeout as delay } from 'node:timers/promises'
import { StorageError } from '../../store/storage-error'
import type { Run, Runs } from '../agents/runs'

const RETRY_MS = 1000

/**
 * Does a run's `write`, which must be all or nothing. While the database cannot take it, the run shows why
 * and tries again. It gives up only when the run is over.
 */
export async function untilStored<T>(runs: Runs, run: Run, write: () => T | Promise<T>): Promise<T> {
  for (;;) {
    try {
      return await write()
    } catch (error) {
      if (!(error instanceof StorageError)) throw error
      const pause = delay(RETRY_MS, undefined, { signal: run.signal })
      await runs.holding(run, { state: 'needs-input', activity: error.message }, pause)
    }
  }
}
