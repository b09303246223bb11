import { statSync } from 'node:fs'
import { dirname } from 'node:path'
import { getSystemErrorMessage } from 'node:util'
import { codedOf } from '#shared/errors'
import { coded, verbatim, type Coded } from '#shared/language/coded'

const MEANINGS: Partial<Record<string, (path: string) => Coded>> = {
  ENOENT: (path) => coded('file.missing', { path }),
  ENOTDIR: (path) => coded('file.notFolder', { path: fileOnTheWayTo(path) }),
  EEXIST: (path) => coded('file.notFolder', { path }),
  EISDIR: (path) => coded('file.isFolder', { path }),
  EACCES: (path) => coded('file.forbidden', { path }),
  EPERM: (path) => coded('file.forbidden', { path }),
  EROFS: () => coded('file.readOnly'),
  ENOSPC: () => coded('file.diskFull'),
  EDQUOT: () => coded('file.overQuota'),
  ELOOP: () => coded('file.linkLoop'),
  ENAMETOOLONG: () => coded('file.longName'),
}

/** Why a file could not be read or written, as a clause without the system's error code. */
export function fileFault(error: unknown): Coded {
  const { code = '', errno = 0, path = '' } = error as NodeJS.ErrnoException
  return MEANINGS[code]?.(path) ?? (errno < 0 ? verbatim(getSystemErrorMessage(errno)) : codedOf(error))
}

function fileOnTheWayTo(path: string): string {
  try {
    statSync(path)
    return path
  } catch {
    return dirname(path) === path ? path : fileOnTheWayTo(dirname(path))
  }
}
