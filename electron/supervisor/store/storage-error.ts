import Sqlite from 'better-sqlite3'
import { TreelineError } from '#shared/errors'

/** The database cannot be used as things are. What failed has changed nothing, and may be tried again. */
export class StorageError extends TreelineError {
  readonly isDamage: boolean

  constructor(message: string, isDamage: boolean) {
    super('internal', message)
    this.isDamage = isDamage
  }
}

export function damageError(path: string, detail: string): StorageError {
  return new StorageError(
    `The database ${path} is damaged (${detail}). It was left as it is. Shut Treeline down, then restore a backup, or move the file and its -wal file away to start afresh.`,
    true,
  )
}

/** Undefined if the statement is at fault, and not the file or its disk. */
export function storageErrorOf(error: unknown, path: string): StorageError | undefined {
  if (!(error instanceof Sqlite.SqliteError)) return undefined
  const { code, message } = error
  if (/^SQLITE_(CORRUPT|NOTADB)/.test(code)) return damageError(path, message)
  // A quota or a limit on file size comes as an I/O error.
  if (!/^SQLITE_(FULL|IOERR)/.test(code)) return undefined
  const state = code === 'SQLITE_FULL' ? 'full' : 'full or failing'
  return new StorageError(
    `The disk is ${state}, so nothing can be saved in ${path}. Free some space to go on. What was saved is safe.`,
    false,
  )
}
