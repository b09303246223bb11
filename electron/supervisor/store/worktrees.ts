import type { AgentId, SessionId } from '#shared/ids'
import type { Operation } from '../../git/operations'
import type { Worktree } from '../../git/worktree'
import { Table, type AgentRef } from './table'

export interface OperationRecord {
  id: number
  startedAt: number
  operation: Operation
}

export interface Owner extends AgentRef {
  worktree: Worktree
}

/** Agents' worktrees, and the git operations on them that have started and are not settled. */
export class WorktreeTable extends Table {
  /** Sessions that ask for a worktree by the same name share it. */
  ownersOf(path: string): Owner[] {
    return this.#owners('path', path)
  }

  /** Those that work in its folder now, and those that last shared this very worktree. */
  sharersOf({ id, path }: Pick<Worktree, 'id' | 'path'>): Owner[] {
    return this.ownersOf(path).filter(({ worktree }) => !worktree.removed || (id && worktree.id === id))
  }

  ownersIn(mainCheckout: string): Owner[] {
    return this.#owners('mainCheckout', mainCheckout)
  }

  /** Leaves `updatedAt` alone, so that the session keeps its place in lists. */
  set({ id, sessionId }: AgentRef, worktree: Worktree): void {
    const json = JSON.stringify(worktree)
    const sql = 'UPDATE agents SET worktree = ? WHERE id = ? AND worktree != ? RETURNING 1'
    if (this.db.exists(sql, json, id, json)) this.announce({ sessionId, agentId: id })
  }

  /** The folders that sessions were started for, latest first. */
  projects(): string[] {
    return this.db.column('SELECT project FROM filings GROUP BY project ORDER BY max(rowid) DESC')
  }

  setProject(sessionId: SessionId, project: string): void {
    this.db.run('UPDATE filings SET project = ? WHERE sessionId = ?', project, sessionId)
  }

  addSetAside(folder: string, sessionId: SessionId): void {
    this.db.insert('setAside', { folder, sessionId })
  }

  moveSetAside(sessionId: SessionId, from: string, to: string): void {
    const sql = `UPDATE setAside SET folder = @to || substr(folder, length(@from) + 1)
      WHERE sessionId = @sessionId AND instr(folder, @from) = 1`
    this.db.run(sql, { sessionId, from, to })
  }

  /** The folders of ignored files whose sessions have all been deleted. */
  abandonedSetAside(): string[] {
    return this.db.column(`SELECT folder FROM setAside LEFT JOIN sessions ON sessions.id = sessionId
      GROUP BY folder HAVING count(sessions.id) = 0`)
  }

  /** Leaves the session's folders to the user, whatever becomes of the session. */
  releaseSetAside(sessionId: SessionId): void {
    const sql = 'DELETE FROM setAside WHERE folder IN (SELECT folder FROM setAside WHERE sessionId = ?)'
    this.db.run(sql, sessionId)
  }

  forgetSetAside(folder: string): void {
    this.db.run('DELETE FROM setAside WHERE folder = ?', folder)
  }

  begin(operation: Operation, startedAt = Date.now()): OperationRecord {
    const sql = 'INSERT INTO gitOperations (startedAt, body) VALUES (?, ?) RETURNING id'
    const [row] = this.db.all<{ id: number }>(sql, startedAt, JSON.stringify(operation))
    if (!row) throw new Error('A git operation could not be recorded.')
    return { id: row.id, startedAt, operation }
  }

  end({ id }: OperationRecord): void {
    this.db.run('DELETE FROM gitOperations WHERE id = ?', id)
  }

  /** Oldest first. */
  unsettled(): OperationRecord[] {
    return this.db
      .all<{ id: number; startedAt: number; body: string }>('SELECT * FROM gitOperations ORDER BY id')
      .map(({ body, ...row }) => ({ ...row, operation: JSON.parse(body) as Operation }))
  }

  #owners(field: 'path' | 'mainCheckout', value: string): Owner[] {
    const sql = `SELECT id, sessionId, worktree FROM agents WHERE worktree != 'null' AND worktree ->> '${field}' = ?`
    return this.db
      .all<{ id: AgentId; sessionId: SessionId; worktree: string }>(sql, value)
      .map((row) => ({ ...row, worktree: JSON.parse(row.worktree) as Worktree }))
  }
}
