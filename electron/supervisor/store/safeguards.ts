import { existsSync, renameSync, rmSync, statSync, writeFileSync } from 'node:fs'
import Sqlite from 'better-sqlite3'
import { TreelineError, codedOf } from '#shared/errors'
import { coded, type Coded } from '#shared/language/coded'
import { oneLine } from '#shared/text'

/** The database cannot be used as things are. What failed has changed nothing, and may be tried again. */
export class StorageError extends TreelineError {
  readonly isDamage: boolean

  constructor(cause: Coded, isDamage: boolean) {
    super('internal', cause)
    this.isDamage = isDamage
  }
}

function damageError(path: string, detail: string): StorageError {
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

/** A check reads the whole file, so a larger one is checked only before a migration or after an error. */
const ALWAYS_CHECKED_BYTES = 32 * 1024 * 1024

/** Throws if the database is damaged. It reads only, since even closing a writable connection writes. */
export function checkHealth(path: string, latestVersion: number): void {
  const size = statSync(path, { throwIfNoEntry: false })?.size ?? 0
  if (size > 0) {
    const sqlite = new Sqlite(path, { readonly: true })
    try {
      const willMigrate = Number(sqlite.pragma('user_version', { simple: true })) < latestVersion
      if (size > ALWAYS_CHECKED_BYTES && !willMigrate && !existsSync(damageMarkerOf(path))) return
      const verdict = String(sqlite.pragma('quick_check(1)', { simple: true }))
      if (verdict !== 'ok') throw damageError(path, oneLine(verdict.replace(/^\*.*\n/, ''), 100))
    } finally {
      sqlite.close()
    }
  }
  rmSync(damageMarkerOf(path), { force: true })
}

/** Makes the next start check the database, however large it is. */
export function markDamaged(path: string): void {
  try {
    writeFileSync(damageMarkerOf(path), '')
  } catch {
    // Failing here would hide the damage from the user. The next start will run into it again.
  }
}

/** Writes a consistent copy, the log included, and names it only once it is complete. */
export function backUp(sqlite: Sqlite.Database, version: number): void {
  const backup = `${sqlite.name}.v${version}.backup`
  const partial = `${backup}.partial`
  try {
    writeFileSync(partial, '', { mode: 0o600 })
    try {
      sqlite.prepare('VACUUM INTO ?').run(partial)
      renameSync(partial, backup)
    } finally {
      rmSync(partial, { force: true })
    }
  } catch (error) {
    throw new TreelineError('internal', coded('database.noBackup', { path: backup, cause: codedOf(error) }))
  }
}

function damageMarkerOf(path: string): string {
  return `${path}.damaged`
}
