import { existsSync, renameSync, rmSync, statSync, writeFileSync } from 'node:fs'
import Sqlite from 'better-sqlite3'
import { codedOf, TreelineError } from '#shared/errors'
import { coded } from '#shared/language/coded'
import { oneLine } from '#shared/text'
import { damageError } from './storage-error'

/** A check reads the whole file, so a larger one has it only with cause. */
const ALWAYS_CHECKED_BYTES = 32 * 1024 * 1024

/** Throws if the database is damaged. It reads only, since even closing a writable connection writes. */
export function checkHealth(path: string, latestVersion: number): void {
  const size = statSync(path, { throwIfNoEntry: false })?.size ?? 0
  if (size > 0) {
    const sqlite = new Sqlite(path, { readonly: true })
    try {
      const willMigrate = Number(sqlite.pragma('user_version', { simple: true })) < latestVersion
      if (size > ALWAYS_CHECKED_BYTES && !willMigrate && !existsSync(markOf(path))) return
      const verdict = String(sqlite.pragma('quick_check(1)', { simple: true }))
      if (verdict !== 'ok') throw damageError(path, oneLine(verdict.replace(/^\*.*\n/, ''), 100))
    } finally {
      sqlite.close()
    }
  }
  rmSync(markOf(path), { force: true })
}

/** Has the next start check the database, however large it is. */
export function markDamaged(path: string): void {
  try {
    writeFileSync(markOf(path), '')
  } catch {
    // The damage is what the user must hear of, and the next start will meet it again.
  }
}

/** A consistent copy, with what is still in the log. It has its name only once it is whole and on disk. */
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

function markOf(path: string): string {
  return `${path}.damaged`
}
