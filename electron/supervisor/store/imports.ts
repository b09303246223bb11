import { randomUUID } from 'node:crypto'
import type { ItemId, SessionId } from '#shared/ids'
import { coded, verbatim } from '#shared/language/coded'
import type { Entry, EntryBody } from '#shared/transcript'
import { NO_USAGE } from '#shared/usage'
import type { Batch, Cursor, ImportedAgent } from '../archive/import/batch'
import { searchTerms } from './search/terms'
import type { Indexable } from './search/search'
import { Table } from './table'

const WORKTREE = /[\\/]\.claude[\\/]worktrees[\\/].*/

/**
 * Writes what was read from Claude Code's files into the ordinary tables. Unlike a live session's rows, these
 * keep their own times, and their calls need not pair up.
 */
export class ImportTable extends Table {
  cursor(id: SessionId): Cursor | undefined {
    const [row] = this.db.all<{ body: string }>('SELECT body FROM importCursors WHERE sessionId = ?', id)
    return row && (JSON.parse(row.body) as Cursor)
  }

  /** How many lines each agent's entries take in an export. */
  exportedLines(id: SessionId): Record<string, number> {
    const counts = this.db.all<{ agentId: string; lines: number }>(
      `SELECT agentId, count(*) + sum(body ->> 'kind' = 'compaction') lines FROM entries
      WHERE agentId IN (SELECT id FROM agents WHERE sessionId = ?) GROUP BY agentId`,
      id,
    )
    return Object.fromEntries(counts.map(({ agentId, lines }) => [agentId, lines]))
  }

  deletedSize(id: SessionId): number | undefined {
    return this.db.all<{ bytes: number }>('SELECT bytes FROM deletedImports WHERE sessionId = ?', id)[0]
      ?.bytes
  }

  watchedFolder(): string | null {
    return (
      this.db.all<{ path: string | null }>('SELECT watchedFolder path FROM archiveState')[0]?.path ?? null
    )
  }

  setWatchedFolder(path: string | null): void {
    this.db.run('UPDATE archiveState SET watchedFolder = ?', path)
  }

  /** Makes the session if it is new, and moves its cursor. */
  writeSession(batch: Batch, previous: Cursor | undefined): void {
    const { sessionId: id, leadId, sourceId, cwd, cursor, provenance, agents } = batch
    if (!previous) {
      this.db.insert('sessions', {
        id,
        leadId,
        sourceId,
        cwd,
        title: cursor.title,
        source: 'claude-code',
        runtime: 'imported',
        capabilities: '{}',
        options: JSON.stringify({ cwd }),
        env: '{}',
        grants: '[]',
        createdAt: agents[0]?.createdAt,
      })
      const sql =
        'UPDATE filings SET project = ?, imported = ?, archived = 1, filedAt = ? WHERE sessionId = ?'
      const shares = { forkedFrom: null, inheritedUsage: NO_USAGE, compactionUsage: NO_USAGE }
      this.db.run(sql, cwd.replace(WORKTREE, ''), JSON.stringify(shares), Date.now(), id)
      this.db.run('DELETE FROM deletedImports WHERE sessionId = ?', id)
    }
    this.db.run(
      'UPDATE sessions SET title = ? WHERE id = ? AND title = ?',
      cursor.title,
      id,
      previous?.title ?? '',
    )
    this.db.run(
      "UPDATE filings SET imported = json_set(imported, '$.path', ?, '$.forkedFrom', ?) WHERE sessionId = ?",
      provenance.path,
      provenance.forkedFrom,
      id,
    )
    if (cursor.isItemized && previous && !previous.isItemized) {
      // The list names the same requests differently, and replaces those that have no key.
      this.db.run(
        'UPDATE requests SET key = NULL WHERE agentId IN (SELECT id FROM agents WHERE sessionId = ?)',
        id,
      )
    }
    this.db.run('REPLACE INTO importCursors VALUES (?, ?)', id, JSON.stringify(cursor))
    this.announce({ sessionId: id })
  }

  /** Gives those that are new. */
  writeAgents({ sessionId, agents }: Batch): ImportedAgent[] {
    const added = agents.filter(({ id }) => this.db.all('SELECT 1 FROM agents WHERE id = ?', id).length === 0)
    const columns = ({ task, ...agent }: ImportedAgent): Record<string, unknown> => ({
      ...agent,
      background: Number(agent.background),
    })
    for (const agent of added) {
      // What it retries may be further down the list.
      const start = { sessionId, retryOf: null, worktree: 'null', usage: JSON.stringify(NO_USAGE) }
      this.db.insert('agents', { ...columns(agent), ...start })
    }
    for (const agent of agents) {
      this.db.update('agents', agent.id, columns(agent))
      this.db.run(
        'REPLACE INTO briefs VALUES (?, ?)',
        agent.id,
        JSON.stringify({ definition: null, task: agent.task }),
      )
    }
    return added
  }

  writeEntries({ sessionId, entries }: Batch): Indexable[] {
    const { secrets } = this.db
    let id = this.#max('SELECT max(id) max FROM entries')
    return [...Map.groupBy(entries, ({ agentId }) => agentId)].flatMap(([agentId, own]) => {
      const first = this.#max('SELECT max(seq) max FROM entries WHERE agentId = ?', agentId) + 1
      this.announce({
        sessionId,
        agentId,
        // Parsed only if a client is showing this transcript.
        get entries(): Entry[] {
          return own.map(({ body, at }, index) => ({
            ...(JSON.parse(secrets.blank(body)) as EntryBody),
            seq: first + index,
            at,
          }))
        },
      })
      return own.map(({ at, body, terms }, index) => {
        const sql = 'INSERT INTO entries (id, agentId, seq, at, body) VALUES (?, ?, ?, ?, ?)'
        this.db.run(sql, ++id, agentId, first + index, at, body)
        // Split into terms, a secret would no longer be recognised.
        const stored = secrets.blank(body)
        return { id, terms: stored === body ? terms : searchTerms(JSON.parse(stored) as EntryBody) }
      })
    })
  }

  writeDenials({ sessionId, denials, settled }: Batch): void {
    for (const { agentId, callId, status } of settled) {
      const sql = `UPDATE items SET status = ?, resolvedAt = createdAt
        WHERE agentId = ? AND callId = ? AND status = 'open' RETURNING id`
      for (const { id } of this.db.all<{ id: ItemId }>(sql, status, agentId, callId)) {
        this.announce({ sessionId, agentId, itemId: id })
      }
    }
    for (const denial of denials) {
      const id = randomUUID() as ItemId
      const resolvedAt = denial.status === 'open' ? null : denial.createdAt
      const input = JSON.stringify(denial.input)
      const why = JSON.stringify(denial.cause === 'user' ? coded('verdict.user') : verbatim(denial.reason))
      this.db.insert('items', {
        ...denial,
        id,
        sessionId,
        type: 'denial',
        kind: 'denial',
        input,
        why,
        grants: '[]',
        resolvedAt,
      })
      this.announce({ sessionId, agentId: denial.agentId, itemId: id })
    }
  }

  /** Ends the agents that seemed to be at work, once nothing follows their files any more. */
  abandon(sessionId: SessionId, why: string): void {
    const sql = `UPDATE agents SET phase = 'stopped', result = ?, endedAt = updatedAt
      WHERE sessionId = ? AND phase = 'waiting'`
    this.db.run(sql, why, sessionId)
    this.announce({ sessionId })
  }

  #max(sql: string, ...params: unknown[]): number {
    return this.db.all<{ max: number | null }>(sql, ...params)[0]?.max ?? 0
  }
}
