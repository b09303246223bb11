import type { AgentId } from '#shared/ids'
import type { Letter, Mail } from '../engine/host'
import { Table, type AgentRef } from './table'

interface MailRow {
  id: number
  body: string
}

/** What agents have yet to read. A letter with a due time is held back until it is released. */
export class MailTable extends Table {
  post(agent: AgentRef, letter: Letter, dueAt: number | null = null): void {
    this.db.insert('mail', { agentId: agent.id, body: JSON.stringify(letter), dueAt })
    this.#changed(agent)
  }

  /** Oldest first. */
  unread(agentId: AgentId, limit = -1): Mail[] {
    // With a bare parameter as its limit, SQLite would plan the query again at every turn.
    const sql = 'SELECT id, body FROM mail WHERE agentId = ? AND dueAt IS NULL ORDER BY id LIMIT +?'
    return this.db
      .all<MailRow>(sql, agentId, limit)
      .map(({ id, body }) => ({ id, letter: JSON.parse(body) as Letter }))
  }

  remove(agent: AgentRef, id: number): void {
    this.db.run('DELETE FROM mail WHERE agentId = ? AND id = ?', agent.id, id)
    this.#changed(agent)
  }

  /** When the next held letter falls due, for one agent or for any. */
  nextDue(agentId?: AgentId): number | undefined {
    const [row] = this.db.all<{ dueAt: number | null }>(
      'SELECT min(dueAt) dueAt FROM mail WHERE agentId = coalesce(?, agentId)',
      agentId ?? null,
    )
    return row?.dueAt ?? undefined
  }

  /** Makes the letters that are due readable, and says whose they are. */
  releaseDue(now: number): AgentId[] {
    return this.db
      .all<{ agentId: AgentId }>('UPDATE mail SET dueAt = NULL WHERE dueAt <= ? RETURNING agentId', now)
      .map(({ agentId }) => agentId)
  }

  dropHeld(agent: AgentRef): void {
    this.db.run('DELETE FROM mail WHERE agentId = ? AND dueAt IS NOT NULL', agent.id)
    this.#changed(agent)
  }

  #changed(agent: AgentRef): void {
    this.announce({ sessionId: agent.sessionId, agentId: agent.id, entries: [] })
  }
}
