import { lstat, stat } from 'node:fs/promises'
import { errorCode } from '#shared/errors'
import { coalesce } from './coalesce'
import { readProfile } from './preflight'
import { gitSnapshot } from './prompts/git-snapshot'

/** The reads that a worker's sessions share, as a batch or a fan-out in one folder makes them all at once. */
export class Readers {
  readonly profile = coalesce(readProfile)
  readonly gitSnapshot = coalesce(gitSnapshot)
  /** A text that changes whenever one of the files does. */
  readonly version = coalesce(async (files: readonly string[]) =>
    JSON.stringify(await Promise.all(files.map(versionOf))),
  )
}

/** The change time also moves with a file's permissions, and a broken link differs from no file. */
function versionOf(file: string): Promise<unknown> {
  return stat(file)
    .catch(() => lstat(file))
    .then(({ ino, ctimeMs, size }) => [ino, ctimeMs, size], errorCode)
}
