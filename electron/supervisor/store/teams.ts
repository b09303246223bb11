import type { AgentId, SessionId } from '#shared/ids'
import type { Task, Team, TeamMessage, TeamReply } from '#shared/teams'
import type { TeamSummary } from '#shared/sessions'
import { callsOf, textOf, type Entry } from '#shared/transcript'
import { codec, Table, type Row, type AgentRef } from './table'

type Json = 'blockedBy' | 'metadata'
const { encode, decode } = codec<Task, Json>(['blockedBy', 'metadata'])

const TASK_COLUMNS = 'id, subject, description, activeForm, status, owner, blockedBy, metadata, updatedAt'

/** A session's task list, and the messages between its agents. */
export class TeamTable extends Table {
  /** Deleted ones too, whose ids stay taken. */
  tasks(sessionId: SessionId): Task[] {
    const sql = `SELECT ${TASK_COLUMNS} FROM tasks WHERE sessionId = ? ORDER BY CAST(id AS INTEGER)`
    return this.db.all<Row<Task, Json>>(sql, sessionId).map(decode)
  }

  saveTask(sessionId: SessionId, task: Task): void {
    const values = TASK_COLUMNS.replace(/\w+/g, '@$&')
    this.db.run(`REPLACE INTO tasks (sessionId, ${TASK_COLUMNS}) VALUES (@sessionId, ${values})`, {
      ...encode({ ...task, updatedAt: Date.now() }),
      sessionId,
    })
    this.#bumpRevision(sessionId)
  }

  recordMessage(senderId: AgentId | null, recipient: AgentRef, text: string): void {
    const { id: recipientId, sessionId } = recipient
    this.db.insert('teamMessages', { sessionId, senderId, recipientId, text, at: Date.now() })
    this.#bumpRevision(sessionId)
  }

  recordReply({ id: senderId, sessionId }: AgentRef, text: string): void {
    this.db.insert('teamMessages', { sessionId, senderId, text, at: Date.now() })
    this.#bumpRevision(sessionId)
  }

  /** The latest messages, oldest first, and the replies among them. */
  feed(sessionId: SessionId, limit: number): Pick<Team, 'messages' | 'replies'> {
    const latest = `SELECT id, senderId "from", recipientId "to", text, at FROM teamMessages
      WHERE sessionId = ? AND recipientId IS NOT NULL ORDER BY id DESC LIMIT ?`
    const messages = this.db.all<TeamMessage>(latest, sessionId, limit).reverse()
    const among = `SELECT id, senderId "from", text, at FROM teamMessages
      WHERE sessionId = ? AND recipientId IS NULL AND id > ? ORDER BY id`
    const after = messages.length < limit ? 0 : messages[0]?.id
    return { messages, replies: this.db.all<TeamReply>(among, sessionId, after) }
  }

  /** If the user wrote to a member in the team's feed, copies the first and last reply of that turn there. */
  followReplies(agent: AgentRef, entries: readonly Entry[]): void {
    for (const entry of entries) {
      if (entry.kind === 'message' && entry.origin === 'user') {
        const owe = `REPLACE INTO owedReplies SELECT recipientId, 0 FROM teamMessages
          WHERE sessionId = ? AND senderId IS NULL AND recipientId = ? LIMIT 1`
        this.db.run(owe, agent.sessionId, agent.id)
      }
      if (entry.kind !== 'reply') continue
      const text = textOf(entry.content).trim()
      if (!text) continue
      const settle =
        callsOf(entry).length === 0
          ? 'DELETE FROM owedReplies WHERE agentId = ? RETURNING 1'
          : 'UPDATE owedReplies SET hasBegun = 1 WHERE agentId = ? AND NOT hasBegun RETURNING 1'
      if (this.db.exists(settle, agent.id)) this.recordReply(agent, text)
    }
  }

  /** Takes back the record of a message that the user withdrew before it was read. */
  forgetMessage({ id, sessionId }: AgentRef, text: string): void {
    const sql = `DELETE FROM teamMessages WHERE id = (SELECT max(id) FROM teamMessages
      WHERE sessionId = ? AND senderId IS NULL AND recipientId = ? AND text = ?) RETURNING id`
    if (this.db.exists(sql, sessionId, id, text)) this.#bumpRevision(sessionId)
  }

  /** Undefined for a session that has had neither a task nor a message. */
  summary(sessionId: SessionId): Omit<TeamSummary, 'teammates'> | undefined {
    const sql = `SELECT revision, count(id) tasks, count(id) FILTER (WHERE status = 'completed') completedTasks
      FROM teams LEFT JOIN tasks ON tasks.sessionId = teams.sessionId AND status != 'deleted'
      WHERE teams.sessionId = ? GROUP BY revision`
    return this.db.get(sql, sessionId)
  }

  #bumpRevision(sessionId: SessionId): void {
    const sql = 'INSERT INTO teams VALUES (?, 1) ON CONFLICT DO UPDATE SET revision = revision + 1'
    this.db.run(sql, sessionId)
    this.announce({ sessionId })
  }
}
