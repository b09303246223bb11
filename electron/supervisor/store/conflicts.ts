import type { Conflict } from '#shared/conflicts'
import type { AgentId } from '#shared/ids'
import type { Worktree } from '../../git/worktree'
import { Table, type AgentRef, type Row } from './table'
import type { Owner } from './worktrees'

export interface Comparable extends Owner {
  tryGroup: string | null
}

/** What each agent's worktree conflicted with when it was last compared. */
export class ConflictTable extends Table {
  of(id: AgentId): Conflict[] {
    return this.db.json('SELECT body FROM conflicts WHERE agentId = ?', id) ?? []
  }

  set({ id, sessionId }: AgentRef, conflicts: Conflict[]): void {
    const body = JSON.stringify(conflicts)
    if (body === JSON.stringify(this.of(id))) return
    if (conflicts.length > 0) this.db.run('REPLACE INTO conflicts VALUES (?, ?)', id, body)
    else this.db.run('DELETE FROM conflicts WHERE agentId = ?', id)
    this.announce({ sessionId, agentId: id })
  }

  keepOnly(ids: AgentId[]): void {
    const sql = `SELECT id, sessionId FROM conflicts CROSS JOIN agents ON id = agentId
      WHERE agentId NOT IN (SELECT value FROM json_each(?))`
    for (const agent of this.db.all<AgentRef>(sql, JSON.stringify(ids))) this.set(agent, [])
  }

  /** The agents of the live view whose worktrees are on disk, oldest first. A retry stands for its original. */
  comparable(): Comparable[] {
    const sql = `SELECT max(agents.rowid) latest, id, sessionId, worktree,
        (SELECT tryGroup FROM sessions WHERE id = sessionId) tryGroup
      FROM agents INDEXED BY worktreesOnDisk CROSS JOIN filings USING (sessionId)
      WHERE NOT archived AND NOT worktree ->> 'removed'
      GROUP BY sessionId, worktree ->> 'path' ORDER BY latest`
    return this.db
      .all<Row<Comparable, 'worktree'>>(sql)
      .map((row) => ({ ...row, worktree: JSON.parse(row.worktree) as Worktree }))
  }

  /** The folders that these agents work in. */
  foldersOf(ids: AgentId[]): string[] {
    const sql = 'SELECT DISTINCT cwd FROM agents WHERE id IN (SELECT value FROM json_each(?))'
    return this.db.column(sql, JSON.stringify(ids))
  }
}
