import type { ArchiveFilter, Facets } from '#shared/archive'
import type { ArchiveMetadata, Provenance } from '#shared/sessions'
import type { AgentId, ItemId, SessionId } from '#shared/ids'
import { AGENTS_CHOICE } from '#shared/models'
import { NAMED_MODEL } from './agents'
import { Table } from './table'

// The archive's metadata is stored in the table `filings`. These are SQL expressions over one of its rows.

export const LAST_ACTIVE = '(SELECT max(updatedAt) FROM agents WHERE sessionId = filings.sessionId)'

const anyAgent = (condition: string): string =>
  `EXISTS (SELECT 1 FROM agents WHERE sessionId = filings.sessionId AND ${condition})`
const anyDenial = (condition: string): string =>
  `EXISTS (SELECT 1 FROM items WHERE sessionId = filings.sessionId AND kind = 'denial' AND ${condition})`

const STATE = `CASE
  WHEN ${anyAgent("phase IN ('active', 'waiting')")} THEN 'running'
  WHEN ${anyDenial("status = 'open'")} THEN 'denied'
  ELSE (SELECT phase FROM agents WHERE sessionId = filings.sessionId AND kind = 'lead')
END`

const SOURCE = "iif(imported = 'null', 'treeline', 'claude-code')"

const CONDITIONS: Record<keyof ArchiveFilter, string> = {
  project: 'project = ?',
  from: `${LAST_ACTIVE} >= ?`,
  to: '(SELECT createdAt FROM sessions WHERE id = filings.sessionId) <= ?',
  state: `${STATE} = ?`,
  agentType: anyAgent('type = ?'),
  model: anyAgent(`${NAMED_MODEL} = ?`),
  source: `${SOURCE} = ?`,
  hadDenials: `${anyDenial('TRUE')} = ?`,
  archived: 'archived = ?',
}

/** An SQL condition and its parameters. With no parameters, every session passes. */
export function conditionOf(filter: ArchiveFilter): { sql: string; params: unknown[] } {
  const keys = (Object.keys(CONDITIONS) as (keyof ArchiveFilter)[]).filter((key) => filter[key] !== undefined)
  return {
    sql: keys.map((key) => CONDITIONS[key]).join(' AND ') || 'TRUE',
    params: keys
      .map((key) => filter[key])
      .map((value) => (typeof value === 'boolean' ? Number(value) : value)),
  }
}

type Flag = 'pinned' | 'unread' | 'archived' | 'watched'
type MetadataRow = Record<Flag, number> & Record<'project' | 'imported', string>

/** Each session's project, flags and origin. A trigger gives every new session its row. */
export class ArchiveMetadataTable extends Table {
  /** Undefined once the session is deleted. */
  find(id: SessionId): ArchiveMetadata | undefined {
    const row = this.db.get<MetadataRow>('SELECT * FROM filings WHERE sessionId = ?', id)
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
    const metadata = this.find(id)
    if (!metadata) throw new Error(`There is no session ${id}.`)
    return metadata
  }

  set(sessionId: SessionId, flag: Flag, value: boolean): void {
    const sql = `UPDATE filings SET ${flag} = @value WHERE sessionId = @sessionId AND ${flag} != @value RETURNING 1`
    if (!this.db.exists(sql, { sessionId, value })) return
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
    return this.db.column(
      'SELECT sessionId FROM filings INDEXED BY liveSessions WHERE archived = 0 ORDER BY rowid',
    )
  }

  watched(): SessionId[] {
    return this.db.column('SELECT sessionId FROM filings WHERE watched')
  }

  list(filter: ArchiveFilter, offset: number, limit: number): { ids: SessionId[]; total: number } {
    const { sql, params } = conditionOf(filter)
    const order = `pinned DESC, ${LAST_ACTIVE} DESC, rowid DESC`
    const page = `SELECT sessionId FROM filings WHERE ${sql} ORDER BY ${order} LIMIT ? OFFSET ?`
    const total = this.db.value<number>(`SELECT count(*) FROM filings WHERE ${sql}`, ...params)
    return { ids: this.db.column(page, ...params, limit, offset), total: total ?? 0 }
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
      // An outside agent does not say which model a subagent has.
      model: count('agents', NAMED_MODEL).filter(({ value }) => value !== AGENTS_CHOICE),
      source: count('filings', SOURCE),
    }
  }

  /** Unpinned sessions that have ended, and were neither active, imported nor restored since `time`. */
  idleSince(time: number, archived: boolean): SessionId[] {
    return this.db.column(
      `SELECT sessionId FROM filings
      WHERE archived = ? AND NOT pinned AND max(filedAt, ${LAST_ACTIVE}) < ? AND ${STATE} != 'running'`,
      Number(archived),
      time,
    )
  }

  /** Removes the session and the rows that refer to it, but leaves its entries and requests to `ErasureTable`. */
  delete(sessionId: SessionId): void {
    this.db.run('DELETE FROM sessions WHERE id = ?', sessionId)
    this.announce({ sessionId })
  }
}
