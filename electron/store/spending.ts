import type { Usage } from '#shared/usage'
import { Table } from './table'

/** What was spent, and the user's standing word on spending more. */
export class SpendingTable extends Table {
  /** Imported sessions were paid for elsewhere, and are left out. CROSS JOIN has SQLite skip them first. */
  since(time: number): Usage[] {
    const sql = `SELECT requests.* FROM sessions
      CROSS JOIN agents ON agents.sessionId = sessions.id CROSS JOIN requests ON requests.agentId = agents.id
      WHERE source = 'treeline' AND updatedAt >= @time AND requests.endedAt >= @time`
    return this.db.all(sql, { time })
  }

  get isPaused(): boolean {
    return this.db.all('SELECT 1 FROM spendingState WHERE paused').length > 0
  }

  setPaused(paused: boolean): void {
    this.db.run('UPDATE spendingState SET paused = ?', Number(paused))
  }

  raisedBudget(day: number): number | undefined {
    return this.db.all<{ usd: number }>(
      'SELECT raisedDailyUsd usd FROM spendingState WHERE raisedDay = ?',
      day,
    )[0]?.usd
  }

  raiseBudget(day: number, usd: number): void {
    this.db.run('UPDATE spendingState SET raisedDay = ?, raisedDailyUsd = ?', day, usd)
  }
}
