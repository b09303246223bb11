import type { ArchiveFilter, Facets, ArchiveMetadata, Provenance } from '#shared/archive'
import type { AgentId, ItemId, SessionId } from '#shared/ids'
import { conditionOf, LAST_ACTIVE, SOURCE, STATE } from './archive-filter'
import { Table } from './table'

type Flag = 'pinned' | 'unread' | 'archived' | 'watched'
type FilingRow = Record<Flag, number> & Record<'project' | 'imported', string>

/** Where each session stands in the archive. A trigger gives every new session its row. */
export class ArchiveMetadataTable extends Table {
  /** Undefined once the session is deleted. */
  find(id: SessionId): ArchiveMetadata | undefined {
    const [row] = this.db.all<FilingRow>('SELECT * FROM filings WHERE sessionId = ?', id)
    if (!row) return undefined
    return {
      project: row.project,
      pinned: row.pinned === 1,
      unread: row.unread === 1,
      archived: row.archived === 1,
      watched: row.watched === 1,
      imported: JSON.parse(row.imported) as Provenance | null,
    }
  }

  get(id: SessionId): ArchiveMetadata {
    const filing = this.find(id)
    if (!filing) throw new Error(`There is no session ${id}.`)
    return filing
  }

  set(sessionId: SessionId, flag: Flag, value: boolean): void {
    const sql = `UPDATE filings SET ${flag} = @value WHERE sessionId = @sessionId AND ${flag} != @value RETURNING 1`
    if (this.db.all(sql, { sessionId, value: Number(value) }).length === 0) return
    this.announce({ sessionId })
    if (flag !== 'archived' || value) return
    this.db.run('UPDATE filings SET filedAt = ? WHERE sessionId = ?', Date.now(), sessionId)
    // Its open items come back into the inbox with it.
    const open = "SELECT id, agentId FROM items WHERE sessionId = ? AND status = 'open'"
    for (const { id, agentId } of this.db.all<{ id: ItemId; agentId: AgentId }>(open, sessionId)) {
      this.announce({ sessionId, agentId, itemId: id })
    }
  }

  /** The sessions of the live view, oldest first. */
  live(): SessionId[] {
    return this.#ids(
      'SELECT sessionId FROM filings INDEXED BY liveSessions WHERE archived = 0 ORDER BY rowid',
    )
  }

  watched(): SessionId[] {
    return this.#ids('SELECT sessionId FROM filings WHERE watched')
  }

  list(filter: ArchiveFilter, offset: number, limit: number): { ids: SessionId[]; total: number } {
    const { sql, params } = conditionOf(filter)
    const order = `pinned DESC, ${LAST_ACTIVE} DESC, rowid DESC`
    const page = `SELECT sessionId FROM filings WHERE ${sql} ORDER BY ${order} LIMIT ? OFFSET ?`
    const [counted] = this.db.all<{ total: number }>(
      `SELECT count(*) total FROM filings WHERE ${sql}`,
      ...params,
    )
    return { ids: this.#ids(page, ...params, limit, offset), total: counted?.total ?? 0 }
  }

  facets(): Facets {
    const count = (table: string, value: string): Facets['project'] =>
      this.db.all(
        `SELECT ${value} value, count(DISTINCT sessionId) count FROM ${table} GROUP BY 1 ORDER BY 2 DESC, 1`,
      )
    return {
      project: count('filings', 'project'),
      state: count('filings', STATE),
      agentType: count('agents', 'type'),
      model: count('agents', 'model'),
      source: count('filings', SOURCE),
    }
  }

  /** Unpinned sessions that have ended, and were neither active, imported nor restored since `time`. */
  idleSince(time: number, archived: boolean): SessionId[] {
    return this.#ids(
      `SELECT sessionId FROM filings
      WHERE archived = ? AND NOT pinned AND max(filedAt, ${LAST_ACTIVE}) < ? AND ${STATE} != 'running'`,
      Number(archived),
      time,
    )
  }

  /** Removes the session and every row that refers to it. */
  delete(sessionId: SessionId): void {
    this.db.run('DELETE FROM sessions WHERE id = ?', sessionId)
    this.announce({ sessionId })
  }

  #ids(sql: string, ...params: unknown[]): SessionId[] {
    return this.db.all<{ sessionId: SessionId }>(sql, ...params).map(({ sessionId }) => sessionId)
  }
}
