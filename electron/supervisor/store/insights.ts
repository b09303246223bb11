import type { AgentId, SessionId } from '#shared/ids'
import type { Span } from '#shared/rewind'
import type { Item } from '#shared/inbox'
import type { Chooser } from '#shared/provenance'
import type { EntryBody } from '#shared/transcript'
import type { Cost } from '#shared/usage'
import { withoutNullPlan } from './spending'
import { Table } from './table'

/** How many bytes of text an image counts as. */
const IMAGE_BYTES = 6000

export interface Choosers {
  model: Chooser
  effort: Chooser
}

/** An entry without its contents. */
export interface EntryOutline {
  seq: number
  at: number
  kind: EntryBody['kind']
  callId: string | null
  /** For a result: the agent whose report it is. */
  from: AgentId | null
  /** For a hook. */
  durationMs: number | null
}

export interface HeldTime {
  activity: 'api' | 'user'
  start: number
  end: number
}

export type ItemOutline = Pick<
  Item,
  'kind' | 'status' | 'agentId' | 'callId' | 'tool' | 'createdAt' | 'resolvedAt'
>

/** What the timeline and the inspector read: when things happened and how large they were, not what they say. */
export class InsightTable extends Table {
  /** Whether a session's transcripts are no larger than this. It reads no entry. */
  isWithin(sessionId: SessionId, { entries, bytes }: { entries: number; bytes: number }): boolean {
    const sql = `SELECT count(*) <= @entries AND total(size) <= @bytes FROM (
      SELECT octet_length(body) size FROM agents JOIN entries ON agentId = agents.id
      WHERE sessionId = @sessionId LIMIT @entries + 1)`
    return this.db.value(sql, { sessionId, entries, bytes }) === 1
  }

  outline(agentId: AgentId, after: number): EntryOutline[] {
    const sql = `SELECT seq, at, body ->> 'kind' kind, body ->> 'callId' callId, body ->> 'from' "from",
        body ->> 'durationMs' durationMs
      FROM entries WHERE agentId = ? AND seq > ? ORDER BY seq`
    return this.db.all(sql, agentId, after)
  }

  requestTimes(agentId: AgentId): { start: number; end: number }[] {
    return this.db.all(
      "SELECT startedAt start, endedAt end FROM requests WHERE agentId = ? AND part = 0 AND share IS NOT 'compactionUsage'",
      agentId,
    )
  }

  holds(agentId: AgentId): HeldTime[] {
    return this.db.all('SELECT activity, start, end FROM holds WHERE agentId = ?', agentId)
  }

  addHold(agentId: AgentId, hold: HeldTime): void {
    this.db.insert('holds', { agentId, ...hold })
  }

  /** Summed from requests, since `spend` is only exact to a quarter hour. */
  costSince(at: number): Cost {
    const sql = `SELECT iif(count(costUsd) = count(*), total(costUsd), NULL) costUsd,
        total(costUsd) knownCostUsd, sum(costUsd) FILTER (WHERE billing = 'plan') notBilledUsd
      FROM requests
      WHERE endedAt >= @at AND agentId IN (
        SELECT agents.id FROM sessions JOIN agents ON sessionId = sessions.id
        WHERE source = 'treeline' AND updatedAt >= @at)`
    return withoutNullPlan(this.db.get<Cost>(sql, { at }) ?? { costUsd: 0 })
  }

  items(sessionId: SessionId): ItemOutline[] {
    const sql = `SELECT kind, status, agentId, callId, tool, createdAt, resolvedAt
      FROM items WHERE sessionId = ? ORDER BY createdAt`
    return this.db.all(sql, sessionId)
  }

  firstPromptTokens(agentId: AgentId): number {
    const sql = `SELECT inputTokens + cacheReadTokens + cacheWriteTokens tokens
      FROM requests WHERE agentId = ? ORDER BY id LIMIT 1`
    return this.db.value(sql, agentId) ?? 0
  }

  /** The size of what the model reads in a run of entries. A compaction's summary is a message to it. */
  contentBytes(
    agentId: AgentId,
    from: number,
    through: number,
    abandoned: Span[],
  ): { kind: 'message' | 'reply' | 'result'; bytes: number }[] {
    const sql = `SELECT replace(body ->> 'kind', 'compaction', 'message') kind, sum(coalesce(
        octet_length(body ->> 'summary') * (body ->> 'kind' = 'compaction'), 0) + (
        SELECT total(iif(value ->> 'type' = 'image', ${IMAGE_BYTES}, octet_length(json_remove(value, '$.signature'))))
        FROM json_each(body, '$.content'))) bytes
      FROM entries
      WHERE agentId = ? AND seq BETWEEN ? AND ? AND body ->> 'kind' IN ('message', 'reply', 'result', 'compaction')
        AND NOT EXISTS (SELECT 1 FROM json_each(?) WHERE seq BETWEEN value ->> 'first' AND value ->> 'last')
      GROUP BY 1`
    return this.db.all(sql, agentId, from, through, JSON.stringify(abandoned))
  }

  setChoosers(agentId: AgentId, choosers: Choosers): void {
    this.db.insert('choosers', { agentId, ...choosers })
  }

  choosers(agentId: AgentId): Choosers | undefined {
    return this.db.get('SELECT model, effort FROM choosers WHERE agentId = ?', agentId)
  }
}
