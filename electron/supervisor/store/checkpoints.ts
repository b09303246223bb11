import { randomUUID } from 'node:crypto'
import type { AgentId, SessionId } from '#shared/ids'
import type { Coded } from '#shared/language/coded'
import type { Checkpoint, Jump, RewindPart } from '#shared/rewind'
import type { FileChange } from '../../git/checkpoints/restore'
import type { Snapshot } from '../../git/checkpoints/vault'
import type { Brief } from './agents'
import { codec, Table, type Row } from './table'

/**
 * Who answers for what changes in a session's folders, from one moment until the next. `background` is its agents,
 * with commands that may write at any time.
 */
export type Author = 'agents' | 'background' | 'rewind' | 'others'

/** A place in a transcript that a rewind can go back to. */
export interface Anchor {
  agentId: AgentId
  /** The user's message, or the rewind that this undoes. */
  seq: number
  /** The last entry that is kept. */
  through: number
  /** Set where it undoes a rewind. */
  undoes?: { only: RewindPart | null; jump: Jump | null }
  /** An outside agent's own session, and what that had reported. */
  outside?: { id: string; reportedTotal: Brief['reportedTotal'] }
  /** What the agent had become, if it had been handed off. */
  setup?: Brief['beforeHandoffs']
}

/** A moment at which a session's folders were read. One with an anchor is a checkpoint. */
export interface Moment {
  id: string
  sessionId: SessionId
  at: number
  author: Author
  anchor: Anchor | null
}

/** One folder, or one file that is covered by itself, at one moment: its snapshot, or why there is none. */
export interface FolderState {
  momentId: string
  folder: string
  snapshot: Snapshot | null
  fault: Coded | null
}

/** The changes to files that a rewind has set out to make. */
export interface Restoration {
  /** The moment before. */
  momentId: string
  sessionId: SessionId
  folders: { folder: string; changes: FileChange[] }[]
}

/** Something that an agent did. It changed `path`, or with no path may have changed anything. */
export interface Deed {
  name: string
  path: string | null
  cwd: string
  start: number
  /** Null while it runs, and if it was interrupted, since its process then outlives its result. */
  end: number | null
  /** When the file that it changed had last been written before. */
  priorWriteAt: number | null
}

/** A hook's entry is timed when it is stored, which may be this long after it ended. */
const HOOK_STORING_MS = 5000
const PROMPTS =
  "items.agentId = reply.agentId AND items.callId = value ->> 'id' AND items.kind = 'permission'"

const FROM_MOMENT = 'sessionId = @sessionId AND moments.rowid >= (SELECT rowid FROM moments WHERE id = @id)'

const moments = codec<Moment, 'anchor'>(['anchor'])
const states = codec<FolderState, 'snapshot' | 'fault'>(['snapshot', 'fault'])

export class CheckpointTable extends Table {
  addMoment(sessionId: SessionId, author: Author): Moment {
    const moment = { id: randomUUID(), sessionId, at: Date.now(), author, anchor: null }
    this.db.insert('moments', moments.encode(moment))
    return moment
  }

  updateMoment(id: string, fields: Partial<Pick<Moment, 'author' | 'anchor'>>): void {
    this.db.update('moments', id, moments.encode(fields))
  }

  /** Sets the author of a moment and of its session's later ones. */
  setAuthorFrom({ id, sessionId }: Moment, author: Author): void {
    this.db.run(`UPDATE moments SET author = @author WHERE ${FROM_MOMENT}`, { id, sessionId, author })
  }

  /** Oldest first. */
  moments(sessionId: SessionId): Moment[] {
    const sql = 'SELECT * FROM moments WHERE sessionId = ? ORDER BY rowid'
    return this.db.all<Row<Moment, 'anchor'>>(sql, sessionId).map(moments.decode)
  }

  /** False for a session that has no moment, or that was at work before its first, as under an earlier release. */
  coversStart(sessionId: SessionId): boolean {
    const sql = `SELECT min(at) <= coalesce((SELECT at FROM sessions JOIN entries ON agentId = leadId
        WHERE sessions.id = @sessionId AND at >= createdAt AND body ->> 'kind' = 'reply' ORDER BY seq LIMIT 1), min(at))
      FROM moments WHERE sessionId = @sessionId`
    return this.db.value(sql, { sessionId }) === 1
  }

  /** Those before the user's messages, oldest first, each with the start of its message as it was typed. */
  list(sessionId: SessionId): Checkpoint[] {
    const sql = `SELECT moments.id, moments.at, agentId, seq,
        substr(coalesce(body ->> 'display', body ->> '$.content[0].text', ''), 1, 1000) label
      FROM moments JOIN entries ON agentId = anchor ->> 'agentId' AND seq = anchor ->> 'seq'
      WHERE sessionId = ? AND anchor ->> 'undoes' IS NULL ORDER BY moments.rowid`
    return this.db.all(sql, sessionId)
  }

  /** The rewinds of an agent's conversation, oldest first. */
  jumps(agentId: AgentId): Jump[] {
    const sql = `SELECT anchor ->> '$.undoes.jump' jump FROM moments
      WHERE sessionId = (SELECT sessionId FROM agents WHERE id = @agentId)
        AND anchor ->> 'agentId' = @agentId AND jump IS NOT NULL ORDER BY rowid`
    return this.db.column<string>(sql, { agentId }).map((jump) => JSON.parse(jump) as Jump)
  }

  addState(vault: string, state: FolderState): void {
    this.db.insert('folderStates', { vault, ...states.encode(state) })
  }

  /** Oldest first. */
  states(sessionId: SessionId, folder: string): FolderState[] {
    const sql = `SELECT momentId, folder, snapshot, fault FROM moments JOIN folderStates ON momentId = id
      WHERE sessionId = ? AND folder = ? ORDER BY moments.rowid`
    return this.db.all<Row<FolderState, 'snapshot' | 'fault'>>(sql, sessionId, folder).map(states.decode)
  }

  /** Those of a moment and of its session's later ones, oldest first. */
  statesFrom({ id, sessionId }: Moment): FolderState[] {
    const sql = `SELECT momentId, folder, snapshot, fault FROM moments JOIN folderStates ON momentId = id
      WHERE ${FROM_MOMENT} ORDER BY moments.rowid`
    return this.db.all<Row<FolderState, 'snapshot' | 'fault'>>(sql, { id, sessionId }).map(states.decode)
  }

  /** The folders and single files that a session has read, in the order of their first readings. */
  areas(sessionId: SessionId): { path: string; isFile: 1 | null }[] {
    const sql = `SELECT folder path, max(snapshot ->> 'isOfFile') isFile FROM moments JOIN folderStates ON momentId = id
      WHERE sessionId = ? GROUP BY folder ORDER BY min(moments.rowid)`
    return this.db.all(sql, sessionId)
  }

  /** Whether a rewind has changed files while the folder was covered, so that undoing it may need the folder. */
  wasRewound(sessionId: SessionId, folder: string): boolean {
    const sql = `SELECT 1 FROM moments JOIN folderStates ON momentId = id
      WHERE sessionId = ? AND folder = ? AND author = 'rewind'`
    return this.db.value(sql, sessionId, folder) !== undefined
  }

  vaultOf(sessionId: SessionId): string | undefined {
    const sql = 'SELECT vault FROM moments JOIN folderStates ON momentId = id WHERE sessionId = ? LIMIT 1'
    return this.db.value(sql, sessionId)
  }

  snapshotsIn(vault: string): Snapshot[] {
    const sql = "SELECT DISTINCT snapshot FROM folderStates WHERE vault = ? AND snapshot != 'null'"
    return this.db.column<string>(sql, vault).map((snapshot) => JSON.parse(snapshot) as Snapshot)
  }

  /** The vaults that may still hold the files of a deleted session. */
  unpruned(): { id: number; vault: string }[] {
    return this.db.all('SELECT max(id) id, vault FROM unprunedVaults GROUP BY vault')
  }

  markUnpruned(vault: string): void {
    this.db.insert('unprunedVaults', { vault })
  }

  markPruned({ id, vault }: { id: number; vault: string }): void {
    this.db.run('DELETE FROM unprunedVaults WHERE vault = ? AND id <= ?', vault, id)
  }

  /** The other sessions that have lately worked in the folder, in one above it or in one below. */
  neighbours(sessionId: SessionId, folder: string, since: number): SessionId[] {
    const sql = `SELECT DISTINCT sessionId FROM moments JOIN folderStates ON momentId = id
      WHERE sessionId != @sessionId AND (instr(folder, @folder) = 1 OR instr(@folder, folder) = 1)
        AND sessionId IN (SELECT sessionId FROM agents WHERE updatedAt >= @since OR phase = 'active')`
    return this.db.column(sql, { sessionId, folder, since })
  }

  /** The hooks that ran, and the calls that were allowed to. */
  deeds(sessionId: SessionId, since: number): Deed[] {
    const sql = `WITH steps AS MATERIALIZED (
        SELECT agentId, cwd, at, body ->> 'kind' kind, body ->> 'callId' callId, body ->> 'status' status,
          body ->> 'durationMs' durationMs, body ->> '$.seen.path' seen, body ->> 'priorWriteAt' priorWriteAt, seq
        FROM agents JOIN entries ON agentId = agents.id WHERE sessionId = @sessionId)
      SELECT value ->> 'name' name, coalesce(result.seen, value ->> '$.input.file_path') path, reply.cwd,
        coalesce((SELECT max(resolvedAt) FROM items WHERE ${PROMPTS} AND status = 'allowed'), reply.at) start,
        iif(result.status = 'interrupted', NULL, result.at) end, result.priorWriteAt
      FROM steps reply JOIN entries USING (agentId, seq) JOIN json_each(body, '$.content')
        LEFT JOIN steps result
          ON result.agentId = reply.agentId AND result.kind = 'result' AND result.callId = value ->> 'id'
      WHERE reply.kind = 'reply' AND value ->> 'type' = 'tool_use' AND result.status IS NOT 'denied'
        AND (SELECT max(status = 'allowed') FROM items WHERE ${PROMPTS}) IS NOT 0
        AND coalesce(result.at, @since) >= @since
        AND NOT (result.status IS 'error' AND value ->> 'name' IN ('Edit', 'Write'))
      UNION ALL
      SELECT 'hook', NULL, cwd, at - durationMs - ${HOOK_STORING_MS}, at, NULL FROM steps
      WHERE kind = 'hook' AND at >= @since`
    return this.db.all(sql, { sessionId, since })
  }

  /** The change that a call made, and when. */
  edit(agentId: AgentId, callId: string): { diff: string; path: string | null; at: number } | undefined {
    const sql = `SELECT body ->> 'diff' diff, body ->> '$.seen.path' path, at FROM entries
      WHERE agentId = ? AND body ->> 'callId' = ? AND body ->> 'status' = 'ok' AND diff IS NOT NULL`
    return this.db.get(sql, agentId, callId)
  }

  beginRestoring({ momentId, sessionId, folders }: Restoration): void {
    this.db.insert('restorations', { momentId, sessionId, folders: JSON.stringify(folders) })
  }

  endRestoring({ momentId }: Restoration): void {
    this.db.run('DELETE FROM restorations WHERE momentId = ?', momentId)
  }

  /** Oldest first. */
  unfinished(): Restoration[] {
    return this.db
      .all<Row<Restoration, 'folders'>>('SELECT * FROM restorations ORDER BY rowid')
      .map(codec<Restoration, 'folders'>(['folders']).decode)
  }
}
