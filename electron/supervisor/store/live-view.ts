import type { SessionId } from '#shared/ids'
import { Table } from './table'

/**
 * The sessions that are at work, wait for their user or are pinned, archived ones too. Each part reads an index
 * or a table that holds little else.
 */
const UNFINISHED = `
  SELECT sessionId FROM agents INDEXED BY unfinishedAgents
    WHERE phase IN ('active', 'waiting') OR (kind = 'lead' AND phase = 'failed')
  UNION ALL SELECT sessionId FROM agents INDEXED BY worktreesOnDisk WHERE NOT worktree ->> 'removed'
  UNION ALL SELECT sessionId FROM items INDEXED BY openItems WHERE status = 'open'
  UNION ALL SELECT sessionId FROM pulls INDEXED BY openPulls WHERE body ->> '$.pull.state' = 'open'
  UNION ALL SELECT sessionId FROM filings INDEXED BY pinnedSessions WHERE pinned
  UNION ALL SELECT sessionId FROM merges INDEXED BY unmerged CROSS JOIN agents ON id = agentId
    WHERE body ->> 'state' != 'merged'
  UNION ALL SELECT sessionId FROM commandOwners CROSS JOIN agents ON id = agentId`

const FINISHED = `filings INDEXED BY liveSessionsByEnd WHERE archived = 0 AND sessionId NOT IN (${UNFINISHED})`

/** Reads the live view in pages, at a cost that does not grow with the sessions that it leaves out. */
export class LiveViewTable extends Table {
  unfinished(): SessionId[] {
    return this.db.column(UNFINISHED)
  }

  isUnfinished(id: SessionId): boolean {
    return this.db.exists(`SELECT 1 FROM (${UNFINISHED}) WHERE sessionId = ? LIMIT 1`, id)
  }

  /** The last `limit` sessions that finished before a time, and any that tie with the oldest of them. */
  finished(before: number, limit: number): { ids: SessionId[]; since: number } {
    if (limit === 0) return { ids: [], since: before }
    const oldest = `SELECT endedAt FROM ${FINISHED} AND endedAt < ? ORDER BY endedAt DESC LIMIT 1 OFFSET ?`
    const since = this.db.value<number>(oldest, before, limit - 1) ?? 0
    const page = `SELECT sessionId FROM ${FINISHED} AND endedAt >= ? AND endedAt < ?`
    return { ids: this.db.column(page, since, before), since }
  }

  /** Those of the sessions that are live, with the other live tries of their groups. Oldest first. */
  withTries(ids: readonly string[]): SessionId[] {
    const sql = `WITH given AS (SELECT id, tryGroup FROM sessions WHERE id IN (SELECT value FROM json_each(?))),
      wanted AS (SELECT id FROM given UNION SELECT sessions.id FROM given CROSS JOIN sessions USING (tryGroup))
      SELECT id FROM wanted CROSS JOIN filings ON sessionId = id WHERE NOT archived ORDER BY filings.rowid`
    return this.db.column(sql, JSON.stringify(ids))
  }

  /** The tries of a group count as one. */
  total(): number {
    return this.db.value('SELECT liveTotal FROM archiveState') ?? 0
  }

  /** The folders that its sessions were started for, latest first. */
  projects(): string[] {
    return this.db.column(
      'SELECT project FROM filings WHERE archived = 0 GROUP BY 1 ORDER BY max(rowid) DESC',
    )
  }
}
