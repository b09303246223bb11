import type { AgentId, SessionId } from '#shared/ids'
import type { PullRequest } from '#shared/pulls'
import type { PushedHead } from '../../git/remotes'
import { Table, type AgentRef } from './table'

interface PullRecord {
  head: PushedHead
  pull: PullRequest | null
  /** The last of the worktree's own commits that the pull request was seen to hold while it was open. */
  offered?: string
}

/** Agents' published branches, and their pull requests as last seen. */
export class PullTable extends Table {
  get(id: AgentId): PullRecord | undefined {
    return this.db.json('SELECT body FROM pulls WHERE agentId = ?', id)
  }

  set({ id, sessionId }: AgentRef, record: PullRecord): void {
    const sql = `INSERT INTO pulls VALUES (?, ?, ?)
      ON CONFLICT DO UPDATE SET body = excluded.body WHERE body != excluded.body RETURNING 1`
    if (this.db.exists(sql, id, sessionId, JSON.stringify(record))) this.announce({ sessionId, agentId: id })
  }

  inSession(id: SessionId): Map<AgentId, { pull: PullRequest }> {
    const sql = `SELECT agentId, body ->> 'pull' pull FROM pulls WHERE sessionId = ? AND body ->> 'pull' IS NOT NULL`
    const rows = this.db.all<{ agentId: AgentId; pull: string }>(sql, id)
    return new Map(rows.map(({ agentId, pull }) => [agentId, { pull: JSON.parse(pull) as PullRequest }]))
  }

  /** The agents of live sessions whose published branch is not done with, or that have a worktree from which anyone may have. */
  candidates(): AgentId[] {
    return this.db.column(`SELECT id FROM (
        SELECT id, sessionId FROM agents INDEXED BY worktreesOnDisk WHERE NOT worktree ->> 'removed'
        UNION SELECT agentId, sessionId FROM pulls WHERE coalesce(body ->> '$.pull.state', 'open') = 'open')
      CROSS JOIN filings USING (sessionId) WHERE NOT archived`)
  }

  /** Whether a call after this entry and time looks like a push, or like the opening of a pull request. */
  hasPublished(id: AgentId, seq: number, since: number): boolean {
    const sql = `SELECT 1 FROM entries, json_each(body, '$.content') block
      WHERE agentId = ? AND seq > ? AND at >= ? AND body GLOB '*"tool_use"*' AND block.type = 'object'
        AND (block.value ->> '$.input.command' GLOB '*git*push*' OR block.value ->> '$.input.command' GLOB '*gh*pr*create*'
          OR block.value ->> 'name' LIKE '%create%pull%request%') LIMIT 1`
    return this.db.exists(sql, id, seq, since)
  }
}
