import { randomUUID } from 'node:crypto'
import type { Provenance, Agent } from '#shared/sessions'
import type { ItemId, SessionId, AgentId } from '#shared/ids'
import type { ItemOf } from '#shared/inbox'
import { coded, verbatim, word, type Coded } from '#shared/language/coded'
import type { Entry, EntryBody } from '#shared/transcript'
import { NO_USAGE } from '#shared/usage'
import type { AgentRecord } from './agents'
import type { ImportedRequest } from './requests'
import type { Indexable } from './search'
import { searchTerms } from './search-terms'
import { Table } from './table'

const WORKTREE = /[\\/]\.claude[\\/]worktrees[\\/].*/

/** How far a session's files have been copied. It is committed with what was copied. */
export interface Cursor {
  /** Changes with every batch, so that a reader notices when another reader has written to the session. */
  token: string
  /** Lines read, by the file's key. */
  lines: Record<string, number>
  /** The files' sizes and times when they were last read to their ends. */
  fingerprint: string | null
  /** The files' total size. It and `opening` are absent before format 5. */
  bytes?: number
  /** The `opening` of the lead's file. */
  opening?: string
  /** Its requests come from an export's list of them. */
  isItemized?: boolean
  /** The title in the files. If the session's title differs, the user renamed it. */
  title: string
}

export interface ImportedAgent
  extends
    Pick<
      Agent,
      'id' | 'parentId' | 'callId' | 'retryOf' | 'depth' | 'kind' | 'type' | 'name' | 'description'
    >,
    Pick<AgentRecord, 'color' | 'model' | 'background' | 'cwd' | 'result' | 'why' | 'contextTokens'>,
    Pick<AgentRecord, 'createdAt' | 'updatedAt' | 'endedAt'> {
  /** Never `active`, which would make the dispatcher run it. An agent that seems to be working is `waiting`. */
  phase: Exclude<AgentRecord['phase'], 'active'>
  task: string
}

/** Serialised and split into search terms already, which spares the supervisor that work. */
export interface ImportedEntry {
  agentId: AgentId
  at: number
  body: string
  terms: string
}

export type ImportedDenial = Pick<
  ItemOf<'denial'>,
  'agentId' | 'callId' | 'tool' | 'input' | 'reason' | 'cause' | 'status' | 'createdAt'
>

/** One transaction's worth of a session. The session is consistent after each, if not yet complete. */
export interface Batch {
  sessionId: SessionId
  sourceId: string
  leadId: AgentId
  cwd: string
  provenance: Pick<Provenance, 'path' | 'forkedFrom'>
  /** The token of the cursor that it follows on from, or null if the session is new. */
  after: string | null
  cursor: Cursor
  /** Those that are new or have changed, parents first. */
  agents: ImportedAgent[]
  entries: ImportedEntry[]
  denials: ImportedDenial[]
  /** Denials that were imported before, and that a later export shows as settled. */
  settled: ImportedDenial[]
  /** These may be stored already. */
  requests: ImportedRequest[]
}

/**
 * Writes what was read from Claude Code's files into the ordinary tables. Unlike a live session's rows, these
 * keep their own times, and their calls need not pair up.
 */
export class ImportTable extends Table {
  cursor(id: SessionId): Cursor | undefined {
    return this.db.json('SELECT body FROM importCursors WHERE sessionId = ?', id)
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
    return this.db.value('SELECT bytes FROM deletedImports WHERE sessionId = ?', id)
  }

  watchedFolder(): string | null {
    return this.db.value('SELECT watchedFolder FROM archiveState') ?? null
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
      // An export's list has other keys for the same requests. Without their keys, the stored ones get replaced.
      this.db.run(
        'UPDATE requests SET key = NULL WHERE agentId IN (SELECT id FROM agents WHERE sessionId = ?)',
        id,
      )
    }
    this.db.run('REPLACE INTO importCursors VALUES (?, ?)', id, JSON.stringify(cursor))
    this.announce({ sessionId: id })
  }

  /** Returns the agents that are new. */
  writeAgents({ sessionId, agents }: Batch): ImportedAgent[] {
    const added = agents.filter(({ id }) => !this.db.exists('SELECT 1 FROM agents WHERE id = ?', id))
    for (const { task, why, ...agent } of added) {
      // `retryOf` is set afterwards, since the original may come later in the list.
      const start = { sessionId, retryOf: null, worktree: 'null', usage: JSON.stringify(NO_USAGE) }
      this.db.insert('agents', { ...agent, ...start })
    }
    for (const { task, why, ...agent } of agents) {
      this.db.update('agents', agent.id, { ...agent, why: JSON.stringify(why ?? null) })
      this.db.run('REPLACE INTO briefs VALUES (?, ?)', agent.id, JSON.stringify({ definition: null, task }))
    }
    return added
  }

  writeEntries({ sessionId, entries }: Batch): Indexable[] {
    const { secrets } = this.db
    let id = this.db.value<number>('SELECT max(id) FROM entries') ?? 0
    return [...Map.groupBy(entries, ({ agentId }) => agentId)].flatMap(([agentId, own]) => {
      const first = this.db.value<number>('SELECT max(seq) + 1 FROM entries WHERE agentId = ?', agentId) ?? 1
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
      for (const id of this.db.column<ItemId>(sql, status, agentId, callId)) {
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

  /** Stops the agents that seemed to be working, once their files are no longer watched. */
  abandon(sessionId: SessionId, why: Coded): void {
    const sql = `UPDATE agents SET phase = 'stopped', result = ?, why = ?, endedAt = updatedAt
      WHERE sessionId = ? AND phase = 'waiting'`
    this.db.run(sql, word(why), JSON.stringify(why), sessionId)
    this.announce({ sessionId })
  }
}
