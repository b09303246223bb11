import { stat } from 'node:fs/promises'
import { coalesce } from './coalesce'
import { readProfile } from './preflight'
import { gitSnapshot } from './prompts/git-snapshot'

/** The reads that a worker's sessions share, as a batch or a fan-out in one folder makes them all at once. */
export class Readers {
  readonly profile = coalesce(readProfile)
  readonly gitSnapshot = coalesce(gitSnapshot)
  /** A text that changes whenever one of the files does. */
  readonly version = coalesce(async (files: readonly string[]) => {
    const stats = await Promise.all(files.map((file) => stat(file).catch(() => undefined)))
    return JSON.stringify(stats.map((each) => [each?.mtimeMs, each?.size]))
  })
}
