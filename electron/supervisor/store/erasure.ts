import { readdirSync } from 'node:fs'
import { basename, dirname, join } from 'node:path'
import { setImmediate } from 'node:timers/promises'
import type { SessionId } from '#shared/ids'
import { Database } from './database'
import { MIGRATIONS } from './migrations'
import { SearchTable } from './search'
import { Table } from './table'

/** A few milliseconds' worth of the search index. */
const MERGE_PAGES = 200
const FIRST_FORMAT_WITH_SEARCH = 2

/** The deleted sessions whose text may still lie in a file: SQLite deletes a row long before it overwrites it. */
export class ErasureTable extends Table {
  /** In the transaction that deletes the session. */
  add(id: SessionId): void {
    this.db.run('INSERT OR IGNORE INTO erasures VALUES (?)', id)
    forgetResults(this.db, id)
  }

  pending(): SessionId[] {
    return this.db.column('SELECT sessionId FROM erasures')
  }

  /**
   * Clears them out of the database, its log, its index and its backups. Rewriting a file blocks, so one that
   * is over `maxRewriteBytes` has only its deleted rows zeroed, and they stay pending.
   */
  async erase(ids: readonly SessionId[], maxRewriteBytes: number): Promise<void> {
    let isDone = await scrub(this.db, maxRewriteBytes)
    const [folder, name] = [dirname(this.db.path), basename(this.db.path)]
    for (const file of readdirSync(folder)) {
      const [, format] = /^\.v(\d+)\.backup$/.exec(file.replace(name, '')) ?? []
      if (format && !(await eraseInBackup(join(folder, file), Number(format), ids, maxRewriteBytes)))
        isDone = false
    }
    if (isDone)
      this.db.run(
        'DELETE FROM erasures WHERE sessionId IN (SELECT value FROM json_each(?))',
        JSON.stringify(ids),
      )
  }
}

async function eraseInBackup(
  path: string,
  format: number,
  ids: readonly SessionId[],
  maxRewriteBytes: number,
): Promise<boolean> {
  const db = new Database(path, MIGRATIONS.slice(0, format))
  try {
    const hasSearch = format >= FIRST_FORMAT_WITH_SEARCH
    const search = new SearchTable(db, () => undefined)
    db.transaction(() => {
      for (const id of ids) {
        if (hasSearch) search.forget(id)
        db.run('DELETE FROM sessions WHERE id = ?', id)
        forgetResults(db, id)
      }
    })
    return await scrub(db, maxRewriteBytes, { hasSearch })
  } finally {
    db.close()
  }
}

/** A command's result may quote the session. A task's result does not name its session, so all of those go. */
function forgetResults(db: Database, id: SessionId): void {
  db.run("UPDATE commands SET result = 'null' WHERE instr(result, ?) OR result ->> 'subject' IS NOT NULL", id)
}

/** Returns whether the file is now free of deleted text. */
async function scrub(db: Database, maxRewriteBytes: number, { hasSearch = true } = {}): Promise<boolean> {
  const changes = (): number => db.value('SELECT total_changes()') ?? 0
  // The index drops a deleted entry's words only when it merges. A negative count starts a merge of all of it.
  for (let pages = -MERGE_PAGES; hasSearch; pages = MERGE_PAGES) {
    const before = changes()
    db.run(`INSERT INTO search (search, rank) VALUES ('merge', ${pages})`)
    if (changes() - before < 2) break
    await setImmediate()
  }
  // `secure_delete` misses the copies that SQLite leaves behind when it moves rows between pages.
  const bytes = db.value<number>('SELECT page_count * page_size FROM pragma_page_count, pragma_page_size')
  const mayRewrite = bytes !== undefined && bytes <= maxRewriteBytes
  if (mayRewrite) db.run('VACUUM')
  const checkpoint = db.get<{ busy: number }>('PRAGMA wal_checkpoint(TRUNCATE)')
  return mayRewrite && checkpoint?.busy === 0
}
