import Sqlite from 'better-sqlite3'

/**
 * Takes the data folder for this process, and gives the function that lets it go, or undefined if another
 * has it. SQLite's lock is the operating system's, so it ends with its holder however that one dies.
 */
export function acquireLock(path: string): (() => void) | undefined {
  const file = new Sqlite(path, { timeout: 0 })
  try {
    file.pragma('journal_mode = MEMORY')
    file.exec('BEGIN IMMEDIATE')
    return () => file.close()
  } catch (error) {
    file.close()
    if (error instanceof Sqlite.SqliteError && error.code === 'SQLITE_BUSY') return undefined
    throw error
  }
}
