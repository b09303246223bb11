import { setImmediate } from 'node:timers/promises'
import type { AgentId, ItemId } from '#shared/ids'
import { spanOf, type Span } from '#shared/rewind'
import {
  callsOf,
  type Entry,
  type EntryBody,
  type EntryPage,
  type ReplyEntry,
  type ResultEntry,
  type ToolCall,
} from '#shared/transcript'
import { codec, Table, type Row, type AgentRef } from './table'

/** A tool call that has no result yet, and how far it has come. */
export interface OpenCall extends Omit<ToolCall, 'type'> {
  agentId: AgentId
  startedAt: number | null
  /** The prompt or question that it waits for, or the approval that it runs under. */
  itemId: ItemId | null
  /** The foreground subagent whose report will be its result. */
  childId: AgentId | null
}

interface EntryRow {
  seq: number
  at: number
  body: string
}

const PAGE = 200
const PAGE_BYTES = 1024 * 1024
const calls = codec<OpenCall, 'input'>(['input'])

function toEntry({ seq, at, body }: EntryRow): Entry {
  return { ...(JSON.parse(body) as EntryBody), seq, at }
}

/** Transcripts only grow. A reply opens its calls, and each is closed by exactly one result. */
export class TranscriptTable extends Table {
  /** An entry that is copied from an earlier conversation brings its own time. */
  append(agent: AgentRef, bodies: readonly (EntryBody & { at?: number })[]): void {
    const now = Date.now()
    const last = this.lastSeq(agent.id)
    const entries = bodies.map(({ at = now, ...body }, index): Entry => {
      const seq = last + index + 1
      const text = JSON.stringify(body)
      this.#trackCalls(agent.id, body)
      this.db.run('INSERT INTO entries (agentId, seq, at, body) VALUES (?, ?, ?, ?)', agent.id, seq, at, text)
      // What is announced is what was stored, with its secrets blanked.
      const stored = this.db.secrets.blank(text)
      return stored === text ? { ...body, seq, at } : toEntry({ seq, at, body: stored })
    })
    this.announce({ sessionId: agent.sessionId, agentId: agent.id, entries })
  }

  lastSeq(agentId: AgentId): number {
    return this.db.value('SELECT max(seq) FROM entries WHERE agentId = ?', agentId) ?? 0
  }

  after(agentId: AgentId, seq: number): Entry[] {
    const sql = 'SELECT seq, at, body FROM entries WHERE agentId = ? AND seq > ? ORDER BY seq'
    return this.db.all<EntryRow>(sql, agentId, seq).map(toEntry)
  }

  /** As `after`, but only a few milliseconds' worth, and at least one entry if there is any. */
  pageAfter(agentId: AgentId, seq: number): EntryPage {
    const sql = `SELECT octet_length(body) FROM entries WHERE agentId = ? AND seq > ? ORDER BY seq LIMIT ${PAGE + 1}`
    const sizes = this.db.column<number>(sql, agentId, seq)
    let [count, bytes] = [0, 0]
    while (count < Math.min(PAGE, sizes.length) && bytes < PAGE_BYTES) bytes += sizes[count++] ?? 0
    return { entries: this.before(agentId, seq + count + 1, count), hasMore: count < sizes.length }
  }

  /** The last `limit` entries before `seq`, oldest first. */
  before(agentId: AgentId, seq: number, limit: number): Entry[] {
    const sql = 'SELECT seq, at, body FROM entries WHERE agentId = ? AND seq < ? ORDER BY seq DESC LIMIT ?'
    return this.db.all<EntryRow>(sql, agentId, seq, limit).map(toEntry).reverse()
  }

  /** Up to and including `last`. It yields to the event loop between pages, since a transcript can be huge. */
  async *pages(agentId: AgentId, last = this.lastSeq(agentId)): AsyncGenerator<Entry[]> {
    for (let done = 0; done < last;) {
      const entries = this.pageAfter(agentId, done).entries.slice(0, last - done)
      // Its session has been deleted.
      if (entries.length === 0) return
      done += entries.length
      yield entries
      await setImmediate()
    }
  }

  /** The last page first. Each page is oldest first. */
  async *pagesBackwards(agentId: AgentId): AsyncGenerator<Entry[]> {
    for (let last = this.lastSeq(agentId); last > 0; last -= PAGE) {
      yield this.before(agentId, last + 1, PAGE)
      await setImmediate()
    }
  }

  /** The last entry first, passing over the `skipped` spans. It reads no further than it is asked. */
  *backwards(agentId: AgentId, skipped: readonly Span[]): Generator<Entry, undefined> {
    for (let seq = this.lastSeq(agentId); seq > 0; seq--) {
      const span = spanOf(skipped, seq)
      if (span) seq = span.first
      else yield* this.before(agentId, seq + 1, 1)
    }
  }

  /** The user's last messages as they were typed, newest first. */
  typedByUser(agentId: AgentId, limit: number): string[] {
    const sql = `SELECT coalesce(body ->> 'display', body ->> '$.content[0].text', '') text FROM entries
      WHERE agentId = ? AND body ->> 'origin' = 'user' ORDER BY seq DESC LIMIT ?`
    return this.db.column(sql, agentId, limit)
  }

  hasSegment(agentId: AgentId): boolean {
    const sql = "SELECT 1 FROM entries WHERE agentId = ? AND body ->> 'kind' = 'segment' LIMIT 1"
    return this.db.exists(sql, agentId)
  }

  findResult(agentId: AgentId, callId: string): (ResultEntry & Entry) | undefined {
    const sql = `SELECT seq, at, body FROM entries
      WHERE agentId = ? AND body ->> 'kind' = 'result' AND body ->> 'callId' = ? ORDER BY seq DESC LIMIT 1`
    const [entry] = this.db.all<EntryRow>(sql, agentId, callId).map(toEntry)
    return entry?.kind === 'result' ? entry : undefined
  }

  resultOf(agentId: AgentId, callId: string): ResultEntry {
    const entry = this.findResult(agentId, callId)
    if (!entry) throw new Error(`The call ${callId} has no result.`)
    return entry
  }

  /** Returns the replies that no report to the parent has covered, and marks them as covered. */
  takeUnreported(agentId: AgentId): ReplyEntry[] {
    const sql = `SELECT body FROM entries WHERE agentId = @agentId AND body ->> 'kind' = 'reply'
      AND seq > coalesce((SELECT seq FROM reported WHERE agentId = @agentId), 0) ORDER BY seq`
    const replies = this.db.column<string>(sql, { agentId })
    this.db.run('REPLACE INTO reported VALUES (?, ?)', agentId, this.lastSeq(agentId))
    return replies.map((body) => JSON.parse(body) as ReplyEntry)
  }

  openCalls(agentId: AgentId): OpenCall[] {
    return this.#selectCalls('agentId = ?', agentId)
  }

  openCall(agentId: AgentId, callId: string): OpenCall | undefined {
    return this.#selectCalls('agentId = ? AND id = ?', agentId, callId)[0]
  }

  /** The parent's call that is blocked on this agent, if any is. */
  callAwaiting(childId: AgentId): OpenCall | undefined {
    return this.#selectCalls('childId = ?', childId)[0]
  }

  updateCall(agent: AgentRef, callId: string, fields: Partial<Omit<OpenCall, 'input'>>): void {
    const assignments = Object.keys(fields).map((key) => `${key} = @${key}`)
    this.db.run(`UPDATE openCalls SET ${assignments.join()} WHERE agentId = @agentId AND id = @callId`, {
      ...fields,
      agentId: agent.id,
      callId,
    })
    this.announce({ sessionId: agent.sessionId, agentId: agent.id })
  }

  #trackCalls(agentId: AgentId, body: EntryBody): void {
    if (body.kind === 'reply') {
      for (const { id, name, input } of callsOf(body)) {
        this.db.insert('openCalls', calls.encode({ agentId, id, name, input }))
      }
    } else if (body.kind === 'result') {
      const sql = 'DELETE FROM openCalls WHERE agentId = ? AND id = ? RETURNING id'
      const wasOpen = this.db.exists(sql, agentId, body.callId)
      if (!wasOpen) throw new Error(`The call ${body.callId} is not waiting for a result.`)
    }
  }

  #selectCalls(condition: string, ...params: unknown[]): OpenCall[] {
    return this.db
      .all<Row<OpenCall, 'input'>>(`SELECT * FROM openCalls WHERE ${condition} ORDER BY rowid`, ...params)
      .map(calls.decode)
  }
}
