import { statSync } from 'node:fs'
import { dirname } from 'node:path'
import { getSystemErrorMessage } from 'node:util'
import { messageOf } from '#shared/errors'

const MEANINGS: Record<string, (path: string) => string> = {
  ENOENT: (path) => `${path} does not exist`,
  ENOTDIR: (path) => `${fileOnTheWayTo(path)} is a file, not a folder`,
  EEXIST: (path) => `${path} is a file, not a folder`,
  EISDIR: (path) => `${path} is a folder, not a file`,
  EACCES: (path) => `you do not have permission to use ${path}`,
  EPERM: (path) => `you do not have permission to use ${path}`,
  EROFS: () => 'the disk is read-only',
  ENOSPC: () => 'the disk is full',
  EDQUOT: () => 'your share of the disk is used up',
  ELOOP: () => 'its links lead round in a circle',
  ENAMETOOLONG: () => 'the path, or a name in it, is too long',
}

/** Why a file could not be read or written, as the end of a sentence and without the system's code. */
export function fileFault(error: unknown): string {
  const { code = '', errno = 0, path = 'it' } = error as NodeJS.ErrnoException
  return MEANINGS[code]?.(path) ?? (errno < 0 ? getSystemErrorMessage(errno) : messageOf(error))
}

function fileOnTheWayTo(path: string): string {
  try {
    statSync(path)
    return path
  } catch {
    return dirname(path) === path ? path : fileOnTheWayTo(dirname(path))
  }
}
