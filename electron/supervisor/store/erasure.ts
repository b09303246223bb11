import { readdirSync } from 'node:fs'
import { basename, dirname, join } from 'node:path'
import { setImmediate } from 'node:timers/promises'
import type { AgentId, SessionId } from '#shared/ids'
import { Database } from './database'
import { MIGRATIONS } from './migrations'
import { scrub } from './scrub'
import { Table } from './table'

// Each is a few milliseconds' worth.
const STEP_ROWS = 200
const STEP_BYTES = 512 * 1024
const MERGE_PAGES = 25
/** How much of the index may be deleted between two merges. */
const SHARE_PER_MERGE = 0.75

const FIRST_FORMAT_WITH_SEARCH = 2
const IN_IDS = 'IN (SELECT value FROM json_each(@ids))'
/** SQLite gives the ids of the last entries out again once they are gone. */
const REINDEX_REUSED_IDS =
  'UPDATE archiveState SET indexedUpTo = min(indexedUpTo, coalesce((SELECT max(id) FROM entries), 0))'
const IS_LIVE_COPY = 'isCopy AND EXISTS (SELECT 1 FROM agents WHERE id = copy.agentId)'

/** The copy of the database that an upgrade left. */
export interface Backup {
  path: string
  format: number
}

/**
 * What is left of deleted sessions. Deleting one removes its small rows at once, so that nothing leads to it. Its
 * entries and requests follow in steps, and then their text is cleared out of the index and the file.
 */
export class ErasureTable extends Table {
  #entriesDeleted = 0

  /** In the transaction that deletes the session. */
  add(id: SessionId): void {
    this.db.run('REPLACE INTO erasures VALUES (?)', id)
    forgetResults(this.db, id)
  }

  /** `last` is for `finish`, which must spare a session that was imported and deleted again meanwhile. */
  pending(): { ids: SessionId[]; last: number } {
    const last = this.db.value<number>('SELECT max(rowid) FROM erasures') ?? 0
    return { ids: this.db.column('SELECT sessionId FROM erasures'), last }
  }

  finish(last: number): void {
    this.db.run('DELETE FROM erasures WHERE rowid <= ?', last)
  }

  /** Deletes a few of the rows that deleted agents have left, and says whether there were any. */
  deleteSome(): boolean {
    const agent = this.db.get<{ id: AgentId; wasImported: number }>('SELECT * FROM deletedAgents LIMIT 1')
    if (!agent) return false
    this.db.transaction(() => {
      if (this.#deleteRequests(agent.id, agent.wasImported === 1) || this.#deleteEntries(agent.id)) return
      this.db.run('DELETE FROM deletedAgents WHERE id = ?', agent.id)
    })
    return true
  }

  /** Deletes all that deleted agents have left, and its words from the index, while writing goes on. */
  async deleteRows(): Promise<void> {
    while (this.db.exists('SELECT 1 FROM deletedAgents LIMIT 1')) {
      // A step of a merge ends by what it has written, so an index with little left would merge in one.
      const indexed = this.db.value<number>('SELECT count(*) FROM search_docsize') ?? 0
      const until = this.#entriesDeleted + Math.max(indexed * SHARE_PER_MERGE, STEP_ROWS)
      while (this.#entriesDeleted < until && this.deleteSome()) await setImmediate()
      if (this.#entriesDeleted >= until) await this.#mergeIndex()
    }
  }

  /** Clears the rows deleted so far out of the database, its log and its index, while writing goes on. */
  async erase(): Promise<void> {
    await this.#mergeIndex()
    await scrub(this.db)
  }

  /** Gives the disk its space back, if a quarter of the file is free. It blocks while it rewrites the rest. */
  shrink(): void {
    if (this.db.pragma('freelist_count') * 4 > this.db.pragma('page_count')) this.db.run('VACUUM')
  }

  backups(): Backup[] {
    const [folder, name] = [dirname(this.db.path), basename(this.db.path)]
    return readdirSync(folder).flatMap((file) => {
      const [, format] = /^\.v(\d+)\.backup$/.exec(file.replace(name, '')) ?? []
      return format ? [{ path: join(folder, file), format: Number(format) }] : []
    })
  }

  /** The index drops a deleted entry's words only when it merges. */
  async #mergeIndex(): Promise<void> {
    const merge = (pages: number): boolean => {
      const before = this.db.value<number>('SELECT total_changes()') ?? 0
      this.db.run(`INSERT INTO search (search, rank) VALUES ('merge', ${pages})`)
      return this.db.exists('SELECT 1 WHERE total_changes() - ? >= 2', before)
    }
    // A merge that is under way may already have copied words that were deleted since.
    while (merge(MERGE_PAGES)) await setImmediate()
    // A negative count starts a merge of all of it.
    for (let pages = -MERGE_PAGES; merge(pages); pages = MERGE_PAGES) await setImmediate()
  }

  #deleteEntries(agentId: AgentId): boolean {
    const step = this.db.column<number>(
      `SELECT id FROM (
        SELECT id, sum(size) OVER (ORDER BY id) - size earlier
        FROM (SELECT id, octet_length(body) size FROM entries WHERE agentId = ? ORDER BY seq LIMIT ${STEP_ROWS}))
      WHERE earlier < ${STEP_BYTES}`,
      agentId,
    )
    const ids = { ids: JSON.stringify(step) }
    this.db.run(`DELETE FROM search WHERE rowid ${IN_IDS}`, ids)
    this.db.run(`DELETE FROM entries WHERE id ${IN_IDS}`, ids)
    this.db.run(REINDEX_REUSED_IDS)
    this.#entriesDeleted += step.length
    return step.length > 0
  }

  #deleteRequests(agentId: AgentId, wasImported: boolean): boolean {
    // With all the parts of each.
    const step = this.db.column<number>(
      `WITH first AS MATERIALIZED (SELECT id, key FROM requests WHERE agentId = @agentId LIMIT ${STEP_ROWS})
      SELECT id FROM first
      UNION SELECT part.id FROM first CROSS JOIN requests part ON part.key = first.key AND part.agentId = @agentId`,
      { agentId },
    )
    const ids = { ids: JSON.stringify(step) }
    // An import's spend went with it, so the first copy of each of its requests counts from now on.
    if (wasImported) {
      this.db.run(
        `UPDATE requests SET isCopy = 0 WHERE isCopy AND (agentId, startedAt) IN (
          SELECT (SELECT agentId FROM requests copy
            WHERE ${IS_LIVE_COPY} AND (copy.key IS NULL OR counted.key IS NULL) AND startedAt = counted.startedAt
              AND (model, inputTokens, outputTokens, cacheReadTokens, cacheWriteTokens) = (counted.model,
                counted.inputTokens, counted.outputTokens, counted.cacheReadTokens, counted.cacheWriteTokens)
            ORDER BY id LIMIT 1), startedAt
          FROM requests counted WHERE NOT isCopy AND id ${IN_IDS}
            AND NOT EXISTS (SELECT 1 FROM requests copy WHERE key = counted.key AND ${IS_LIVE_COPY}))`,
        ids,
      )
      this.db.run(
        `UPDATE requests SET isCopy = 0 WHERE (key, agentId) IN (
          SELECT key, (SELECT agentId FROM requests copy WHERE key = counted.key AND ${IS_LIVE_COPY} ORDER BY id LIMIT 1)
          FROM requests counted WHERE NOT isCopy AND id ${IN_IDS})`,
        ids,
      )
    }
    this.db.run(`DELETE FROM requests WHERE id ${IN_IDS}`, ids)
    return step.length > 0
  }
}

/** It blocks while it rewrites the file. */
export function eraseInBackup({ path, format }: Backup, ids: readonly SessionId[]): void {
  const db = new Database(path, MIGRATIONS.slice(0, format))
  try {
    const hasSearch = format >= FIRST_FORMAT_WITH_SEARCH
    db.transaction(() => {
      for (const id of ids) {
        const own = 'agentId IN (SELECT id FROM agents WHERE sessionId = ?)'
        if (hasSearch) db.run(`DELETE FROM search WHERE rowid IN (SELECT id FROM entries WHERE ${own})`, id)
        db.run(`DELETE FROM entries WHERE ${own}`, id)
        db.run('DELETE FROM sessions WHERE id = ?', id)
        forgetResults(db, id)
      }
      if (!hasSearch) return
      db.run(REINDEX_REUSED_IDS)
      db.run("INSERT INTO search (search) VALUES ('optimize')")
    })
    db.run('VACUUM')
    if (db.pragma('wal_checkpoint(TRUNCATE)') !== 0) throw new Error(`Another program is reading ${path}.`)
  } finally {
    db.close()
  }
}

/** A command's result may quote the session. So may one that names no session, such as a task or a check's output. */
function forgetResults(db: Database, id: SessionId): void {
  const namesNone = `NOT instr(result, '"sessionId"') AND NOT instr(result, '"leadId"')`
  db.run(
    `UPDATE commands SET result = 'null' WHERE instr(result, ?) OR (result != 'null' AND ${namesNone})`,
    id,
  )
}
