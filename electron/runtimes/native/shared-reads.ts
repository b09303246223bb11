import { lstat, stat } from 'node:fs/promises'
import { errorCode } from '#shared/errors'
import { loadProfile } from '../../config/load-profile'
import type { Profile } from '../../config/profile'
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
  return stat(file)
    .catch(() => lstat(file))
    .then(({ ino, ctimeMs, size }) => [ino, ctimeMs, size], errorCode)
}

/**
 * Lets callers with equal arguments share a read. None gets one that began before it asked, since that could miss
 * a change that it must see: those who come during a read all share the next.
 */
export function coalesce<Args extends unknown[], Result>(
  read: (...args: Args) => Promise<Result>,
): (...args: Args) => Promise<Result> {
  const reads = new Map<string, { current: Promise<Result>; next?: Promise<Result> }>()

  function begin(key: string, args: Args): Promise<Result> {
    const entry: { current: Promise<Result>; next?: Promise<Result> } = {
      current: read(...args).finally(() => {
        if (!entry.next) reads.delete(key)
      }),
    }
    reads.set(key, entry)
    return entry.current
  }

  return (...args) => {
    const key = JSON.stringify(args)
    const entry = reads.get(key)
    if (!entry) return begin(key, args)
    entry.next ??= Promise.allSettled([entry.current]).then(() => begin(key, args))
    return entry.next
  }
}
