import Sqlite from 'better-sqlite3'
import { TreelineError } from '#shared/errors'
import { coded, type Coded } from '#shared/language/coded'

/** The database cannot be used as things are. What failed has changed nothing, and may be tried again. */
export class StorageError extends TreelineError {
  readonly isDamage: boolean

  constructor(cause: Coded, isDamage: boolean) {
    super('internal', cause)
    this.isDamage = isDamage
  }
}

export function damageError(path: string, detail: string): StorageError {
  return new StorageError(coded('database.damaged', { path, detail }), true)
}

/** Undefined if the statement is at fault, and not the file or its disk. */
export function storageErrorOf(error: unknown, path: string): StorageError | undefined {
  if (!(error instanceof Sqlite.SqliteError)) return undefined
  const { code, message } = error
  if (/^SQLITE_(CORRUPT|NOTADB)/.test(code)) return damageError(path, message)
  // A quota or a limit on file size comes as an I/O error.
  if (!/^SQLITE_(FULL|IOERR)/.test(code)) return undefined
  const state = code === 'SQLITE_FULL' ? coded('database.full') : coded('database.failing')
  return new StorageError(coded('database.unwritable', { state, path }), false)
}
