import { lstat, stat } from 'node:fs/promises'
import { errorCode } from '#shared/errors'
import { loadProfile } from '../../config/load-profile'
import type { Profile } from '../../config/profile'
import { coalesce } from '../../platform/coalesce'
import type { FolderContext } from '../runtime'
import { builtInAgents } from './delegation/built-ins'
import { gitSnapshot } from './prompts/git-snapshot'

export function readProfile(context: FolderContext): Promise<Profile> {
  const { options, env, trustedFolders, models, manualFolder } = context
  return loadProfile({ options, env, trustedFolders, models, builtIns: builtInAgents(manualFolder) })
}

/** Reads that a worker's sessions share, because a batch or a fan-out makes the same ones all at once. */
export class SharedReads {
  readonly profile = coalesce(readProfile)
  readonly gitSnapshot = coalesce(gitSnapshot)
  /** A text that changes whenever one of the files does. */
  readonly version = coalesce(async (files: readonly string[]) =>
    JSON.stringify(await Promise.all(files.map(versionOf))),
  )
}

/** The change time also changes with a file's permissions, and a broken link differs from no file. */
function versionOf(file: string): Promise<unknown> {
  return lstat(file)
    .then((own) => (own.isSymbolicLink() ? stat(file).catch(() => own) : own))
    .then(({ ino, ctimeMs, size }) => [ino, ctimeMs, size], errorCode)
}
