import type { PendingMessage } from '#shared/protocol'
import type { AgentId } from '#shared/ids'
import type { MessageEntry } from '#shared/transcript'
import type { QueuedMessage, Mail } from '../../runtimes/host'
import { Table, type AgentRef } from './table'

interface MailRow {
  id: number
  body: string
}

export interface UserMail extends Pick<PendingMessage, 'id' | 'status'> {
  message: MessageEntry
}

/** The values of the column `unsent`. An agent has been handed `offered` mail, and has yet to say that it takes it. */
const STATE = { queued: 0, unsent: 1, offered: 2 } as const

/** What agents have yet to read. A message with a due time is held back until it is released. */
export class MailTable extends Table {
  post(agent: AgentRef, message: QueuedMessage, dueAt: number | null = null): void {
    this.db.insert('mail', { agentId: agent.id, body: JSON.stringify(message), dueAt })
    this.#changed(agent)
  }

  /** Oldest first. */
  unread(agentId: AgentId, limit = -1): Mail[] {
    const sql =
      'SELECT id, body FROM mail WHERE agentId = ? AND dueAt IS NULL AND NOT unsent ORDER BY id LIMIT ?'
    return this.db
      .all<MailRow>(sql, agentId, limit)
      .map(({ id, body }) => ({ id, message: JSON.parse(body) as QueuedMessage }))
  }

  /** The user's own messages, unsent ones too. Oldest first. */
  fromUser(agentId: AgentId): UserMail[] {
    const sql = `SELECT id, body,
      CASE unsent WHEN ${STATE.unsent} THEN 'unsent' WHEN ${STATE.offered} THEN 'offered' ELSE 'queued' END status
      FROM mail WHERE agentId = ? AND body ->> 'origin' = 'user' ORDER BY id`
    return this.db
      .all<MailRow & Pick<UserMail, 'status'>>(sql, agentId)
      .map(({ id, body, status }) => ({ id, status, message: JSON.parse(body) as MessageEntry }))
  }

  /** Makes it the user's own message, if it is one in which Treeline passes on their note. */
  attributeNote(id: number): void {
    const sql = `UPDATE mail SET body = json_remove(json_set(body, '$.origin', 'user'), '$.coded')
      WHERE id = ? AND body ->> '$.coded.values.note' IS NOT NULL`
    this.db.run(sql, id)
  }

  markUnsent(agent: AgentRef, id: number): void {
    this.#mark(agent, id, 'unsent')
  }

  /** False if it is gone. */
  markOffered(agent: AgentRef, id: number): boolean {
    return this.#mark(agent, id, 'offered')
  }

  requeue(agent: AgentRef, id: number): void {
    this.#mark(agent, id, 'queued')
  }

  offered(agentId: AgentId): number[] {
    return this.db.column('SELECT id FROM mail WHERE agentId = ? AND unsent = ?', agentId, STATE.offered)
  }

  /** False if it was gone already. */
  remove(agent: AgentRef, id: number): boolean {
    const removed = this.db.exists('DELETE FROM mail WHERE agentId = ? AND id = ? RETURNING id', agent.id, id)
    this.#changed(agent)
    return removed
  }

  /** When the next held message is due, for one agent or for any. */
  nextDue(agentId?: AgentId): number | undefined {
    return this.db.value('SELECT min(dueAt) FROM mail WHERE agentId = coalesce(?, agentId)', agentId ?? null)
  }

  /** Makes the messages that are due readable, and returns their recipients. */
  releaseDue(now: number): AgentId[] {
    return this.db.column('UPDATE mail SET dueAt = NULL WHERE dueAt <= ? RETURNING agentId', now)
  }

  dropHeld(agent: AgentRef): void {
    this.db.run('DELETE FROM mail WHERE agentId = ? AND dueAt IS NOT NULL', agent.id)
    this.#changed(agent)
  }

  #mark(agent: AgentRef, id: number, state: keyof typeof STATE): boolean {
    const isThere = this.db.exists('UPDATE mail SET unsent = ? WHERE id = ? RETURNING id', STATE[state], id)
    this.#changed(agent)
    return isThere
  }

  #changed(agent: AgentRef): void {
    this.announce({ sessionId: agent.sessionId, agentId: agent.id, entries: [] })
  }
}
