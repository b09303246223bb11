import type { AgentId, SessionId } from '#shared/ids'
import type { Task, TeamMessage, TeamSummary } from '#shared/teams'
import { codec, type Row } from './rows'
import { Table, type AgentRef } from './table'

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
    this.#revise(sessionId)
  }

  recordMessage(senderId: AgentId | null, recipient: AgentRef, text: string): void {
    const { id: recipientId, sessionId } = recipient
    this.db.insert('teamMessages', { sessionId, senderId, recipientId, text, at: Date.now() })
    this.#revise(sessionId)
  }

  /** The latest, oldest first. */
  messages(sessionId: SessionId, limit: number): TeamMessage[] {
    const sql = `SELECT id, senderId "from", recipientId "to", text, at FROM teamMessages
      WHERE sessionId = ? ORDER BY id DESC LIMIT ?`
    return this.db.all<TeamMessage>(sql, sessionId, limit).reverse()
  }

  /** Undefined for a session that has had neither a task nor a message. */
  summary(sessionId: SessionId): Omit<TeamSummary, 'teammates'> | undefined {
    const sql = `SELECT revision, count(id) tasks, count(id) FILTER (WHERE status = 'completed') completedTasks
      FROM teams LEFT JOIN tasks ON tasks.sessionId = teams.sessionId AND status != 'deleted'
      WHERE teams.sessionId = ? GROUP BY revision`
    return this.db.all<Omit<TeamSummary, 'teammates'>>(sql, sessionId)[0]
  }

  #revise(sessionId: SessionId): void {
    this.db.run(
      'INSERT INTO teams VALUES (?, 1) ON CONFLICT DO UPDATE SET revision = revision + 1',
      sessionId,
    )
    this.announce({ sessionId })
  }
}
